# A team's own project, which knows kfcheck only as an installed package.
cmake_minimum_required(VERSION 3.16)
project(kernels LANGUAGES CXX)

find_package(GTest REQUIRED)
find_package(kfcheck 0.1 REQUIRED)

add_executable(kernel_tests kernel_test.cpp)
target_link_libraries(kernel_tests PRIVATE kfcheck::kfcheck GTest::gtest_main)

enable_testing()
add_test(NAME kernels COMMAND kernel_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME product COMMAND kfcheck::program run ${PROJECT_SOURCE_DIR}/product.toml)
