kfcheck_library(kfcheck_explore . kfcheck_sim PkgConfig::xxhash)
# One translation unit: the hot path crosses most of the files.
set_target_properties(kfcheck_explore PROPERTIES UNITY_BUILD ON)
