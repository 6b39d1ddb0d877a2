kfcheck_test(cube kfcheck_reference)
