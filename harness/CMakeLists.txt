# Each library may use those above it, and no other.
kfcheck_library(kfcheck_support support fmt::fmt)
kfcheck_library(kfcheck_scenario scenario kfcheck_model kfcheck_support PkgConfig::tomlplusplus)
kfcheck_library(kfcheck_reference reference kfcheck_scenario)
kfcheck_library(kfcheck_observe observe kfcheck_model)
kfcheck_library(kfcheck_checks checks kfcheck_reference kfcheck_observe)
kfcheck_library(kfcheck_cube cube kfcheck_checks)
kfcheck_library(kfcheck_sim sim kfcheck_cube Boost::context)

add_subdirectory(foreign)
kfcheck_library(kfcheck_report report kfcheck_sim nlohmann_json::nlohmann_json)
file(GLOB page CONFIGURE_DEPENDS report/page/*)
kfcheck_embed(kfcheck_report harness/report/html_report.h pageFiles ${page})
target_compile_definitions(kfcheck_report PRIVATE KFCHECK_VERSION="${PROJECT_VERSION}")
kfcheck_library(kfcheck_triage triage kfcheck_report)
# The stand-alone fuzzers run no kernels.
if(NOT KFCHECK_STATIC)
  add_subdirectory(kernel)
endif()

# The installed library. It uses none of the others, since it runs the program.
kfcheck_library(kfcheck_api api $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
