# The vector unit and the device of many blocks serve kernels alone, and are libraries of their own.
set(folders client cube machine matmul queue service)
kfcheck_library(kfcheck_model "${folders}")
kfcheck_library(kfcheck_vector vector kfcheck_model)
