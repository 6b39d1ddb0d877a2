#error "kfcheck compiles its own engine in place of this one"
