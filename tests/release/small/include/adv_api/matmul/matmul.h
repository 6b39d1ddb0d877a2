#pragma once

#include "../../../impl/adv_api/detail/matmul/matmul_impl.h"
#include "../../../impl/adv_api/detail/matmul/policy/matmul_policy.h"
