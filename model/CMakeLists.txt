kfcheck_library(kfcheck_model .)
