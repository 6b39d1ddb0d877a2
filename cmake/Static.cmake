# Stands in for the shared libraries, for fuzzers that run where nothing is installed. fmt and toml++ are compiled in
# from their headers, which also lets the fuzzing service choose the C++ library.
set(Boost_USE_STATIC_LIBS ON)

add_library(fmt::fmt INTERFACE IMPORTED)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
add_library(PkgConfig::tomlplusplus INTERFACE IMPORTED)
# toml++ 3.3 asserts on a table header such as `[#`, just before the code that refuses it properly.
target_compile_options(PkgConfig::tomlplusplus INTERFACE "-DTOML_ASSERT(condition)=")

foreach(library IN ITEMS libdw libxxhash)
  pkg_check_modules(${library} REQUIRED ${library})
  list(TRANSFORM ${library}_STATIC_LIBRARIES REPLACE "(.+)" "-l:lib\\1.a")
endforeach()
add_library(PkgConfig::libdw INTERFACE IMPORTED)
target_link_libraries(PkgConfig::libdw INTERFACE ${libdw_STATIC_LIBRARIES})
add_library(PkgConfig::xxhash INTERFACE IMPORTED)
target_link_libraries(PkgConfig::xxhash INTERFACE ${libxxhash_STATIC_LIBRARIES})

# With libc++, Boost.Context 1.74 falls back on std::result_of.
add_compile_definitions(_LIBCPP_ENABLE_CXX20_REMOVED_TYPE_TRAITS)
