#pragma once

#include "../../impl/basic_api/kernel_operator_scm_data_copy_impl.h"
#include "kernel_tensor.h"
#include "kernel_tpipe.h"
