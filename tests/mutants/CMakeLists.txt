add_library(kfcheck_mutators STATIC mutators.cpp)
target_link_libraries(kfcheck_mutators PUBLIC fmt::fmt)

add_executable(mutants EXCLUDE_FROM_ALL benchmark.cpp harmless_edits.cpp pull_requests.cpp)
target_link_libraries(mutants PRIVATE kfcheck_mutators kfcheck_test_support kfcheck_triage kfcheck_kernel_scenario CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(empty_fuzzer EXCLUDE_FROM_ALL empty_fuzzer.cpp)
target_link_libraries(empty_fuzzer PRIVATE -fsanitize=fuzzer)
