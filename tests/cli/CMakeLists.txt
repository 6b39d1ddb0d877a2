kfcheck_test(cli kfcheck_report)
add_dependencies(cli_tests kfcheck fuzzers)
target_compile_definitions(cli_tests PRIVATE KFCHECK_PROGRAM="$<TARGET_FILE:kfcheck>")
