cmake_minimum_required(VERSION 3.25)

# kfcheck instruments headers with clang, and links clang's libFuzzer.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(KFCHECK_DEFAULT_CXX NAMES clang++ clang++-14 clang++-19)
  if(KFCHECK_DEFAULT_CXX)
    set(CMAKE_CXX_COMPILER ${KFCHECK_DEFAULT_CXX})
  endif()
endif()

project(kfcheck VERSION 0.1.0 LANGUAGES CXX)

option(KFCHECK_WERROR "Treat warnings as errors" OFF)
option(KFCHECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BUILD_TESTING "Build the tests" ON)

include(cmake/Settings.cmake)
include(cmake/Embed.cmake)

find_package(Boost REQUIRED COMPONENTS context)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_subdirectory(model)
add_subdirectory(harness)
add_subdirectory(corpus)
add_subdirectory(properties)
add_subdirectory(fuzz)
add_subdirectory(harness/cli)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
