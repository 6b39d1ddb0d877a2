file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kfcheck ${sources})
target_link_libraries(kfcheck PRIVATE kfcheck_headers kfcheck_report CLI11::CLI11)
target_compile_definitions(kfcheck PRIVATE KFCHECK_VERSION="${PROJECT_VERSION}")
