# Parsing the standard library and GoogleTest again for each library and test program is a good part of a build.
set(KFCHECK_STANDARD_HEADERS
    <algorithm> <array> <chrono> <cmath> <deque> <filesystem> <functional> <map> <memory> <optional> <set> <span>
    <sstream> <stdexcept> <string> <unordered_map> <variant> <vector>)

# clang takes a precompiled header only if both it and its user are optimised, or neither is.
function(kfcheck_precompiled name level)
  if(KFCHECK_PRECOMPILE)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
    target_compile_options(${name} PRIVATE ${level})
    target_precompile_headers(${name} PRIVATE ${KFCHECK_STANDARD_HEADERS} ${ARGN})
  endif()
endfunction()

function(kfcheck_use_precompiled target name)
  if(KFCHECK_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endif()
endfunction()
