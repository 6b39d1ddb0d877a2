# Each library may use those above it, and no other.
kfcheck_library(kfcheck_scenario scenario kfcheck_model fmt::fmt PkgConfig::tomlplusplus)
kfcheck_library(kfcheck_reference reference kfcheck_scenario)
