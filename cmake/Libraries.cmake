# The libraries of others. The stand-alone fuzzers need fewer of them than the program.

# Where there is no shared toml++, it is compiled in from its headers.
function(kfcheck_header_only_toml)
  find_path(KFCHECK_TOML_INCLUDES toml++/toml.h REQUIRED)
  add_library(PkgConfig::tomlplusplus INTERFACE IMPORTED)
  target_include_directories(PkgConfig::tomlplusplus INTERFACE ${KFCHECK_TOML_INCLUDES})
  # toml++ 3.3 asserts on a table header such as `[#`, just before the code that refuses it properly.
  target_compile_options(PkgConfig::tomlplusplus INTERFACE "-DTOML_ASSERT(condition)=")
endfunction()

find_package(PkgConfig REQUIRED)
include(cmake/Llvm.cmake)
if(KFCHECK_STATIC)
  include(cmake/Static.cmake)
else()
  find_package(fmt REQUIRED)
  if(fmt_VERSION VERSION_GREATER_EQUAL 11)
    # It has moved format() out of core.h, and join() out of format.h.
    target_compile_options(fmt::fmt INTERFACE "SHELL:-include fmt/ranges.h")
  endif()
  find_package(cereal REQUIRED)
  find_package(CLI11 REQUIRED)
  pkg_check_modules(tomlplusplus IMPORTED_TARGET tomlplusplus)
  pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
endif()
if(NOT TARGET PkgConfig::tomlplusplus)
  kfcheck_header_only_toml()
endif()
find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
