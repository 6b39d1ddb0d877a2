kfcheck_library(kfcheck_generate . kfcheck_foreign)
