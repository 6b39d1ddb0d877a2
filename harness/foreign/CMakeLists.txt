kfcheck_library(kfcheck_foreign . kfcheck_sim PkgConfig::xxhash ${CMAKE_DL_LIBS})
target_link_libraries(kfcheck_foreign PRIVATE kfcheck::llvm)
target_compile_definitions(kfcheck_foreign PRIVATE KFCHECK_VERSION="${PROJECT_VERSION}"
                           KFCHECK_BUILT_WITH="${KFCHECK_CLANG}" KFCHECK_LLVM_RELEASE=${KFCHECK_LLVM_RELEASE})

file(GLOB shim CONFIGURE_DEPENDS device/*.h headers/shim/*.h release/adapters/*.h)
set(freestanding matmul/tiling.h queue/scm_messages.h queue/wire_format.h queue/wire_structs.h)
list(TRANSFORM freestanding PREPEND ${PROJECT_SOURCE_DIR}/model/)
kfcheck_embed(kfcheck_foreign harness/foreign/compile_cache.h shimFiles ${shim} ${freestanding})
file(GLOB rewrite CONFIGURE_DEPENDS rewrite/*)
kfcheck_embed(kfcheck_foreign harness/foreign/compile_cache.h rewriteSources ${rewrite})
# LLVM's headers are slow to compile, and these files seldom change.
list(FILTER rewrite INCLUDE REGEX "\\.cpp$")
file(GLOB_RECURSE rest *.cpp)
set_target_properties(kfcheck_foreign PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${rest} PROPERTIES UNITY_GROUP rest)
set_source_files_properties(${rewrite} PROPERTIES UNITY_GROUP rewrite)

# Modules find the runtime and the hooks in the program that loads them, which calls none of them itself.
target_link_options(
  kfcheck_foreign INTERFACE "LINKER:--undefined=kfcheckRtFrame" "LINKER:--undefined=_ZN7kfcheck4hook3endEv"
  "LINKER:--export-dynamic-symbol=_ZN7kfcheck4hook*" "LINKER:--export-dynamic-symbol=kfcheckRt*")
