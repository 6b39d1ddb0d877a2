cmake_minimum_required(VERSION 3.22)

# The environment of environment.yml. Any other that happens to be active must not hide the system's libraries.
if(DEFINED ENV{CONDA_PREFIX} AND EXISTS "$ENV{CONDA_PREFIX}/bin/llvm-config")
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
  set(CMAKE_INSTALL_RPATH "$ENV{CONDA_PREFIX}/lib")
endif()

# kfcheck links clang's libFuzzer.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(KFCHECK_DEFAULT_CXX NAMES clang++ clang++-19 clang++-18 clang++-17 clang++-16 clang++-15 clang++-14)
  if(KFCHECK_DEFAULT_CXX)
    set(CMAKE_CXX_COMPILER ${KFCHECK_DEFAULT_CXX})
  endif()
endif()

project(kfcheck VERSION 0.1.0 LANGUAGES CXX)

option(KFCHECK_WERROR "Treat warnings as errors" OFF)
option(KFCHECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KFCHECK_STATIC "Build only the stand-alone fuzzers, and link their libraries statically" OFF)
option(KFCHECK_PRECOMPILE "Precompile the standard headers" OFF)
option(CMAKE_UNITY_BUILD "Compile each library as one unit" ON)
option(BUILD_TESTING "Build the tests" ON)

include(cmake/Precompile.cmake)
include(cmake/Settings.cmake)
include(cmake/Embed.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(model)
add_subdirectory(harness)
add_subdirectory(corpus)
add_subdirectory(properties)
add_subdirectory(fuzz)
if(KFCHECK_STATIC)
  return()
endif()
add_subdirectory(cli)
include(cmake/Install.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
