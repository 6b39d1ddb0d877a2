kfcheck_test(proofs kfcheck_proofs PkgConfig::z3)
