# Each library may use those above it.
kfcheck_library(kfcheck_instruction instruction kfcheck_checks)
add_subdirectory(copies)
add_subdirectory(cube)
add_subdirectory(vector)
add_subdirectory(matmul)
add_subdirectory(scenario)

kfcheck_library(kfcheck_races races kfcheck_checks)
kfcheck_library(kfcheck_launch launch kfcheck_races kfcheck_foreign kfcheck_report kfcheck_kernel_cube kfcheck_kernel_vector
                kfcheck_kernel_matmul)

kfcheck_library(kfcheck_kernel_source source kfcheck_foreign)
target_compile_definitions(kfcheck_kernel_source PRIVATE KFCHECK_LLVM_RELEASE=${KFCHECK_LLVM_RELEASE})
file(GLOB_RECURSE support CONFIGURE_DEPENDS device/*.h)
kfcheck_embed(kfcheck_kernel_source harness/kernel/source/kernel_build.h kernelSupportFiles ${support})

kfcheck_library(kfcheck_kernel_host host kfcheck_launch kfcheck_kernel_source)
target_link_libraries(kfcheck_kernel_host PRIVATE cereal::cereal)
add_subdirectory(operator)
