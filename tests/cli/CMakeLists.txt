kfcheck_test(cli kfcheck_triage)
add_dependencies(cli_tests kfcheck fuzzers)
target_compile_definitions(cli_tests PRIVATE KFCHECK_PROGRAM="$<TARGET_FILE:kfcheck>" KFCHECK_CLANG="${KFCHECK_CLANG}")
