find_package(GTest REQUIRED)
set(KFCHECK_TEST_CACHE ${PROJECT_BINARY_DIR}/cache CACHE PATH "Where the tests keep compiled headers")

kfcheck_precompiled(test_headers -O0 <fmt/format.h> <gmock/gmock.h>)
if(KFCHECK_PRECOMPILE)
  target_link_libraries(test_headers PRIVATE fmt::fmt GTest::gmock)
endif()

kfcheck_library(kfcheck_test_support support GTest::gmock kfcheck_scenario)
target_compile_definitions(kfcheck_test_support PRIVATE KFCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One test program from the sources of the current folder.
function(kfcheck_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # The time goes into what a test calls, and into compiling it.
  target_compile_options(${name}_tests PRIVATE -O0)
  kfcheck_use_precompiled(${name}_tests test_headers)
  target_link_libraries(${name}_tests PRIVATE kfcheck_test_support GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${KFCHECK_TEST_CACHE} TIMEOUT 1200)
endfunction()

kfcheck_add_folders()
