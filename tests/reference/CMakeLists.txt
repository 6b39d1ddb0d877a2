find_package(Eigen3 REQUIRED NO_MODULE)
kfcheck_test(reference kfcheck_reference Eigen3::Eigen)
