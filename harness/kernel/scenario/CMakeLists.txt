kfcheck_library(kfcheck_kernel_scenario . kfcheck_foreign kfcheck_kernel_cube kfcheck_kernel_vector)
set(support argument_types.h intrinsic.h registers.h scenario_intrinsic.h)
list(TRANSFORM support PREPEND ${PROJECT_SOURCE_DIR}/harness/kernel/device/)
kfcheck_embed(kfcheck_kernel_scenario harness/kernel/scenario/hardware.h hardwareSupportFiles ${support})
