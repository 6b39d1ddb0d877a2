# The prover must be able to read what the compiler writes, so LLVM is of the compiler's release.
string(REGEX MATCH "^[0-9]+" clang_release ${CMAKE_CXX_COMPILER_VERSION})
find_program(KFCHECK_LLVM_CONFIG NAMES llvm-config-${clang_release} llvm-config REQUIRED)
execute_process(COMMAND ${KFCHECK_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_includes
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${KFCHECK_LLVM_CONFIG} --link-shared --libfiles OUTPUT_VARIABLE llvm_library
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
pkg_check_modules(z3 REQUIRED IMPORTED_TARGET GLOBAL z3)

# The obligations are compiled when kfcheck runs, together with the code that they are about.
file(GLOB sources CONFIGURE_DEPENDS *.cpp terms/*.cpp ir/*.cpp execution/*.cpp solver/*.cpp)
add_library(kfcheck_proofs STATIC ${sources})
target_include_directories(kfcheck_proofs SYSTEM PRIVATE ${llvm_includes})
target_link_libraries(kfcheck_proofs PUBLIC kfcheck_foreign PRIVATE ${llvm_library} PkgConfig::z3
                                                                    nlohmann_json::nlohmann_json)

file(GLOB_RECURSE obligations CONFIGURE_DEPENDS obligations/*.cpp obligations/*.h)
file(GLOB_RECURSE model_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/model/*.h)
kfcheck_embed(kfcheck_proofs properties/proofs/program.h obligationFiles ${obligations} ${model_headers})

# For editors and the linter: the obligations on the model.
add_library(kfcheck_obligations OBJECT EXCLUDE_FROM_ALL ${obligations})
target_compile_definitions(kfcheck_obligations PRIVATE MAX_MSG_COUNT=64 KFCHECK_RATIO=2 KFCHECK_UB_BYTES=253952
                                                       KFCHECK_SWEEP=1)
