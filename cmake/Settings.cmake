set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE -O2)

set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

find_program(KFCHECK_LLD ld.lld)
if(KFCHECK_LLD)
  add_link_options(-fuse-ld=lld)
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers)
# The engine and the reference must round alike on every machine, and header code is left by longjmp across stacks.
add_compile_options(-ffp-contract=off -U_FORTIFY_SOURCE)
if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
  # It warns of libstdc++ 12's own stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(KFCHECK_WERROR)
  add_compile_options(-Werror)
endif()
if(KFCHECK_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "")
  add_compile_options(-gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Optimising sanitized code takes longer than it saves, except for what every case runs through.
set(KFCHECK_HOT_LIBRARIES kfcheck_model kfcheck_reference kfcheck_observe kfcheck_checks kfcheck_sim kfcheck_foreign
                          kfcheck_explore kfcheck_vector kfcheck_races)
# No case spends its time in these. Most of the optimiser's time goes into what it has inlined.
set(KFCHECK_COLD_TARGETS kfcheck kfcheck_api kfcheck_campaign kfcheck_corpus kfcheck_proofs kfcheck_rapid kfcheck_report
                         kfcheck_support kfcheck_triage kfcheck_kernel_source)
kfcheck_precompiled(optimised_headers -O1)
kfcheck_precompiled(plain_headers -O0)

# Gives a library or the program its level of optimisation, and the precompiled headers that go with it.
function(kfcheck_optimise name)
  set(headers "")
  if(KFCHECK_SANITIZE AND name IN_LIST KFCHECK_HOT_LIBRARIES)
    target_compile_options(${name} PRIVATE -O1)
    set(headers optimised_headers)
  elseif(KFCHECK_SANITIZE)
    set(headers plain_headers)
  elseif(CMAKE_BUILD_TYPE STREQUAL Release)
    if(name IN_LIST KFCHECK_COLD_TARGETS)
      target_compile_options(${name} PRIVATE -O1 "SHELL:-mllvm -inline-threshold=5")
    endif()
    set(headers optimised_headers)
  endif()
  # The installed library is position-independent, and the headers are not.
  if(headers AND NOT name STREQUAL kfcheck_api)
    kfcheck_use_precompiled(${name} ${headers})
  endif()
endfunction()

# A static library of every source in and under a folder.
function(kfcheck_library name folders)
  list(TRANSFORM folders APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  kfcheck_optimise(${name})
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(kfcheck_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
