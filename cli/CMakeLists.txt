file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kfcheck ${sources})
target_link_libraries(kfcheck PRIVATE kfcheck_campaign kfcheck_corpus kfcheck_explore kfcheck_proofs kfcheck_rapid CLI11::CLI11)
target_compile_definitions(kfcheck PRIVATE KFCHECK_VERSION="${PROJECT_VERSION}")
