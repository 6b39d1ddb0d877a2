find_package(benchmark REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(matmul_bench EXCLUDE_FROM_ALL matmul_bench.cpp eigen_product.cpp)
target_link_libraries(matmul_bench PRIVATE kfcheck_sim benchmark::benchmark Eigen3::Eigen)
# Eigen is built for this very machine. kfcheck is built as always, and picks its instructions when it runs.
set_source_files_properties(eigen_product.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast;-DNDEBUG")
