kfcheck_library(kfcheck_fuzzers fuzzers kfcheck_generate kfcheck_cube_properties)
file(GLOB dictionaries CONFIGURE_DEPENDS dictionaries/*.dict)
kfcheck_embed(kfcheck_fuzzers fuzz/fuzzers/fuzzer.h dictionaryFiles ${dictionaries})

# libFuzzer without its main(), which kfcheck calls in each worker.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-runtime-dir OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(KFCHECK_LIBFUZZER NAMES clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer_no_main
             HINTS ${runtime} ${runtime}/../linux REQUIRED)
kfcheck_library(kfcheck_campaign campaign kfcheck_fuzzers kfcheck_triage kfcheck_foreign ${KFCHECK_LIBFUZZER})

# Each fuzzer as a program of its own, for any engine that drives LLVMFuzzerTestOneInput.
set(KFCHECK_FUZZING_ENGINE -fsanitize=fuzzer CACHE STRING "What to link the stand-alone fuzzers with")
add_library(kfcheck_standalone STATIC entry/standalone.cpp)
target_link_libraries(kfcheck_standalone PUBLIC kfcheck_fuzzers kfcheck_triage kfcheck_foreign)
add_custom_target(fuzzers)
file(GLOB entries CONFIGURE_DEPENDS entry/*_fuzzer.cpp)
foreach(entry IN LISTS entries)
  cmake_path(GET entry STEM name)
  add_executable(${name} ${entry})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
  if(name MATCHES _reader_)
    target_link_libraries(${name} PRIVATE kfcheck_scenario ${KFCHECK_FUZZING_ENGINE})
  else()
    target_link_libraries(${name} PRIVATE kfcheck_standalone ${KFCHECK_FUZZING_ENGINE})
  endif()
  add_dependencies(fuzzers ${name})
endforeach()
