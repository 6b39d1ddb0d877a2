kfcheck_library(kfcheck_kernel_engine . kfcheck_foreign kfcheck_kernel_cube)
kfcheck_embed(kfcheck_kernel_engine harness/kernel/engine/engine_core.h engineSupportFiles
              ${PROJECT_SOURCE_DIR}/harness/kernel/device/argument_types.h
              ${PROJECT_SOURCE_DIR}/harness/kernel/device/intrinsic.h
              ${PROJECT_SOURCE_DIR}/harness/kernel/device/engine_intrinsic.h)
