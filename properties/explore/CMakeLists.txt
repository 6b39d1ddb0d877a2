kfcheck_library(kfcheck_explore . kfcheck_sim PkgConfig::xxhash)
