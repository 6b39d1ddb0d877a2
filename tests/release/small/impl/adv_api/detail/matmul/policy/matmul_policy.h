#error "kfcheck compiles its own policy in place of this one"
