kfcheck_library(kfcheck_foreign . kfcheck_sim PkgConfig::libdw PkgConfig::xxhash ${CMAKE_DL_LIBS})
file(GLOB shim CONFIGURE_DEPENDS headers/shim/*.h)
kfcheck_embed(kfcheck_foreign harness/foreign/compile_cache.h shimFiles ${shim}
              ${PROJECT_SOURCE_DIR}/model/matmul/tiling.h ${PROJECT_SOURCE_DIR}/model/queue/wire_format.h
              ${PROJECT_SOURCE_DIR}/model/queue/wire_structs.h)
target_compile_definitions(kfcheck_foreign PRIVATE KFCHECK_VERSION="${PROJECT_VERSION}"
                                                   KFCHECK_BUILT_WITH="${CMAKE_CXX_COMPILER}")
# Compiled headers find the hooks in the program that loads them.
target_link_options(
  kfcheck_foreign INTERFACE "LINKER:--undefined=_ZN7kfcheck4hook3endEv" "LINKER:--export-dynamic-symbol=_ZN7kfcheck4hook*"
  "LINKER:--export-dynamic-symbol=__wrap_*")
