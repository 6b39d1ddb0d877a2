kfcheck_test(proofs kfcheck_proofs PkgConfig::z3)
# Z3 is slow under ASan's allocator, so this suite starts early too.
set_tests_properties(proofs PROPERTIES COST 1)
