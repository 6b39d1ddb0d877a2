kfcheck_test(explore kfcheck_explore kfcheck_foreign kfcheck_corpus)
set_target_properties(explore_tests PROPERTIES UNITY_BUILD ON)
# The longest suite starts first.
set_tests_properties(explore PROPERTIES COST 2)
