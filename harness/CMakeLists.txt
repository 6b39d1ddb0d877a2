# Each library may use those above it, and no other.
kfcheck_library(kfcheck_scenario scenario kfcheck_model fmt::fmt PkgConfig::tomlplusplus)
kfcheck_library(kfcheck_reference reference kfcheck_scenario)
kfcheck_library(kfcheck_checks checks kfcheck_reference)
kfcheck_library(kfcheck_cube cube kfcheck_checks)
kfcheck_library(kfcheck_sim sim kfcheck_cube Boost::context)

kfcheck_library(kfcheck_headers headers kfcheck_sim PkgConfig::libdw PkgConfig::xxhash ${CMAKE_DL_LIBS})
file(GLOB shim CONFIGURE_DEPENDS headers/shim/*.h)
kfcheck_embed(kfcheck_headers harness/headers/compile_cache.h shimFiles ${shim}
              ${PROJECT_SOURCE_DIR}/model/matmul/tiling.h ${PROJECT_SOURCE_DIR}/model/queue/wire_format.h
              ${PROJECT_SOURCE_DIR}/model/queue/wire_structs.h)
target_compile_definitions(kfcheck_headers PRIVATE KFCHECK_VERSION="${PROJECT_VERSION}"
                                                   KFCHECK_BUILT_WITH="${CMAKE_CXX_COMPILER}")
# Compiled headers find the hooks in the program that loads them.
target_link_options(
  kfcheck_headers INTERFACE "LINKER:--undefined=_ZN7kfcheck4hook3endEv" "LINKER:--export-dynamic-symbol=_ZN7kfcheck4hook*"
  "LINKER:--export-dynamic-symbol=__wrap_*")
kfcheck_library(kfcheck_report report kfcheck_sim nlohmann_json::nlohmann_json)
file(GLOB page CONFIGURE_DEPENDS report/page/*)
kfcheck_embed(kfcheck_report harness/report/html_report.h pageFiles ${page})
target_compile_definitions(kfcheck_report PRIVATE KFCHECK_VERSION="${PROJECT_VERSION}")
kfcheck_library(kfcheck_triage triage kfcheck_report)

# The installed library. It uses none of the others, since it runs the program.
kfcheck_library(kfcheck_api api $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
