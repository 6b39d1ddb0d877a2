kfcheck_library(kfcheck_cube_properties . kfcheck_cube rapidcheck)
