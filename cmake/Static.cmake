# Stands in for the shared libraries, for fuzzers that run where nothing is installed.
set(Boost_USE_STATIC_LIBS ON)

add_library(fmt::fmt INTERFACE IMPORTED)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)

pkg_check_modules(libxxhash REQUIRED libxxhash)
list(TRANSFORM libxxhash_STATIC_LIBRARIES REPLACE "(.+)" "-l:lib\\1.a")
add_library(PkgConfig::xxhash INTERFACE IMPORTED)
target_link_libraries(PkgConfig::xxhash INTERFACE ${libxxhash_STATIC_LIBRARIES})
