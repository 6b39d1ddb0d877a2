# Defines kfcheck::llvm, its major version KFCHECK_LLVM_RELEASE, and KFCHECK_CLANG, the clang whose output it can read.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
  message(FATAL_ERROR "kfcheck needs clang 14 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}. Unset CXX or set it to clang++, and delete the build folder.")
endif()

function(kfcheck_ask_llvm result)
  execute_process(COMMAND ${KFCHECK_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

string(REGEX MATCH "^[0-9]+" compiler_release ${CMAKE_CXX_COMPILER_VERSION})
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
find_program(KFCHECK_LLVM_CONFIG NAMES llvm-config-${compiler_release} llvm-config llvm-config-19 llvm-config-18
             llvm-config-17 llvm-config-16 llvm-config-15 llvm-config-14 NAMES_PER_DIR HINTS ${compiler_folder} REQUIRED)
kfcheck_ask_llvm(llvm_version --version)
kfcheck_ask_llvm(llvm_programs --bindir)
kfcheck_ask_llvm(llvm_includes --includedir)
string(REGEX MATCH "^[0-9]+" KFCHECK_LLVM_RELEASE ${llvm_version})

# It need not be the compiler that builds kfcheck, or the `clang++` on the path.
find_program(KFCHECK_CLANG NAMES clang++-${KFCHECK_LLVM_RELEASE} clang++ NAMES_PER_DIR PATHS ${llvm_programs}
             NO_DEFAULT_PATH)
if(NOT KFCHECK_CLANG)
  message(FATAL_ERROR "LLVM ${llvm_version} has no clang++ in ${llvm_programs}. Install clang ${KFCHECK_LLVM_RELEASE}, "
                      "or name another LLVM with -DKFCHECK_LLVM_CONFIG=PROGRAM.")
endif()

set(llvm_components core analysis bitreader bitwriter irreader linker transformutils passes object symbolize demangle)
execute_process(COMMAND ${KFCHECK_LLVM_CONFIG} --link-shared --libfiles ${llvm_components} OUTPUT_VARIABLE llvm_libraries
                RESULT_VARIABLE lacks_shared_llvm OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(KFCHECK_STATIC OR lacks_shared_llvm)
  kfcheck_ask_llvm(llvm_libraries --link-static --libfiles --system-libs ${llvm_components})
endif()
separate_arguments(llvm_libraries UNIX_COMMAND "${llvm_libraries}")
# llvm-config names these for parts of LLVM that kfcheck does not use.
list(FILTER llvm_libraries EXCLUDE REGEX "(-l|/lib)(z3|xml2)(\\.so.*|\\.a)?$")
if(KFCHECK_STATIC)
  list(TRANSFORM llvm_libraries REPLACE "^(-l|.*/lib)(z|zstd|tinfo)(\\.so.*)?$" "-l:lib\\2.a")
endif()

add_library(kfcheck::llvm INTERFACE IMPORTED GLOBAL)
target_include_directories(kfcheck::llvm INTERFACE ${llvm_includes})
# Its headers include <ciso646>, of which a recent libstdc++ warns.
target_compile_options(kfcheck::llvm INTERFACE "-Wno-error=#warnings")
target_link_libraries(kfcheck::llvm INTERFACE ${llvm_libraries})
