# Each library may use those above it.
kfcheck_library(kfcheck_instruction instruction kfcheck_checks)
add_subdirectory(copies)
add_subdirectory(cube)
add_subdirectory(vector)
add_subdirectory(matmul)
