# The stand-alone fuzzers need no prover.
if(KFCHECK_STATIC)
  return()
endif()

pkg_check_modules(z3 REQUIRED IMPORTED_TARGET GLOBAL z3)

# The obligations are compiled when kfcheck runs, together with the code that they are about.
file(GLOB sources CONFIGURE_DEPENDS *.cpp terms/*.cpp ir/*.cpp execution/*.cpp solver/*.cpp)
add_library(kfcheck_proofs STATIC ${sources})
kfcheck_optimise(kfcheck_proofs)
target_link_libraries(kfcheck_proofs PUBLIC kfcheck_foreign PRIVATE kfcheck::llvm PkgConfig::z3
                                                                    nlohmann_json::nlohmann_json)

file(GLOB_RECURSE obligations CONFIGURE_DEPENDS obligations/*.cpp obligations/*.h)
file(GLOB_RECURSE model_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/model/*.h)
kfcheck_embed(kfcheck_proofs properties/proofs/program.h obligationFiles ${obligations} ${model_headers}
              ${PROJECT_SOURCE_DIR}/harness/checks/check.h)

# For editors and the linter: the obligations on the model.
add_library(kfcheck_obligations OBJECT EXCLUDE_FROM_ALL ${obligations})
target_compile_definitions(kfcheck_obligations PRIVATE MAX_MSG_COUNT=64 KFCHECK_RATIO=2 KFCHECK_UB_BYTES=253952
                                                       KFCHECK_SWEEP=1)
