# What `make install` and the Debian package hold. The shim, the corpus and the dictionaries are inside the program.
# The copies of the last two are there for people to read.

# The programs named kfcheck* that the build makes by default, in and under a folder.
function(kfcheck_programs folder result)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  set(programs "")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(excluded ${target} EXCLUDE_FROM_ALL)
    if(type STREQUAL "EXECUTABLE" AND target MATCHES "^kfcheck" AND NOT excluded)
      list(APPEND programs ${target})
    endif()
  endforeach()
  foreach(below IN LISTS folders)
    kfcheck_programs(${below} more)
    list(APPEND programs ${more})
  endforeach()
  set(${result} ${programs} PARENT_SCOPE)
endfunction()

kfcheck_programs(${PROJECT_SOURCE_DIR} programs)
install(TARGETS ${programs} EXPORT kfcheck DESTINATION bin)

# The package has two targets: the library kfcheck::kfcheck, and the program kfcheck::program.
set_target_properties(kfcheck PROPERTIES EXPORT_NAME program)
set_target_properties(kfcheck_api PROPERTIES EXPORT_NAME kfcheck OUTPUT_NAME kfcheck POSITION_INDEPENDENT_CODE ON)
target_compile_features(kfcheck_api INTERFACE cxx_std_17)
target_compile_definitions(kfcheck_api INTERFACE [[$<INSTALL_INTERFACE:KFCHECK_PROGRAM="$<TARGET_FILE:kfcheck::program>">]])
install(TARGETS kfcheck_api EXPORT kfcheck DESTINATION lib INCLUDES DESTINATION include)
install(FILES harness/api/kfcheck.h DESTINATION include/kfcheck)
install(EXPORT kfcheck NAMESPACE kfcheck:: FILE kfcheckConfig.cmake DESTINATION lib/cmake/kfcheck)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(kfcheckConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/kfcheckConfigVersion.cmake DESTINATION lib/cmake/kfcheck)

add_custom_command(
  OUTPUT kfcheck.1.gz kfcheck.bash
  COMMAND kfcheck --man-page > kfcheck.1
  COMMAND gzip -9nf kfcheck.1
  COMMAND kfcheck --bash-completion > kfcheck.bash
  DEPENDS kfcheck)
install(FILES ${PROJECT_BINARY_DIR}/kfcheck.1.gz DESTINATION share/man/man1)
install(FILES ${PROJECT_BINARY_DIR}/kfcheck.bash DESTINATION share/bash-completion/completions RENAME kfcheck)

install(DIRECTORY corpus DESTINATION share/kfcheck PATTERN CMakeLists.txt EXCLUDE REGEX "\\.(h|cpp)$" EXCLUDE)
file(GLOB_RECURSE dictionaries CONFIGURE_DEPENDS fuzz/*.dict)
install(FILES ${dictionaries} DESTINATION share/kfcheck/dictionaries)
install(PROGRAMS scripts/merge-shards.sh scripts/new-alerts.sh scripts/verify-change.sh DESTINATION share/kfcheck/ci)
file(GLOB front_pages CONFIGURE_DEPENDS README.md LICENSE*)
install(FILES ${front_pages} DESTINATION share/doc/kfcheck)
install(DIRECTORY docs DESTINATION share/doc/kfcheck)

add_custom_target(installable ALL DEPENDS kfcheck.1.gz kfcheck.bash)
add_dependencies(installable ${programs} kfcheck_api)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "kfcheck" CACHE STRING "The Maintainer field of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "verifier and fuzzer for the KFC protocol of Ascend chips")
set(CPACK_PACKAGE_DESCRIPTION "Runs Matmul call sequences against a model or against the vendor's headers,
and explains hangs and wrong results. It needs no chip.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Headers are compiled at run time, by the release of clang whose output the prover can read.
# It replays a counterexample under that clang's sanitizers, whose runtime has another package on Ubuntu 22.04.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${KFCHECK_LLVM_RELEASE}, libclang-rt-${KFCHECK_LLVM_RELEASE}-dev | libclang-common-${KFCHECK_LLVM_RELEASE}-dev (<< 1:14.0.6)")
include(CPack)
