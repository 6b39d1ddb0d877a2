kfcheck_library(kfcheck_rapid . kfcheck_generate rapidcheck)
