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
  # Optimising sanitized code takes longer than it saves, except for what every case runs through.
  set(CMAKE_CXX_FLAGS_RELEASE "")
  set(KFCHECK_HOT_LIBRARIES kfcheck_model kfcheck_reference kfcheck_checks kfcheck_sim kfcheck_foreign kfcheck_explore)
  add_compile_options(-gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# A static library of every source in and under a folder.
function(kfcheck_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  if(name IN_LIST KFCHECK_HOT_LIBRARIES)
    target_compile_options(${name} PRIVATE -O1)
  endif()
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(kfcheck_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
