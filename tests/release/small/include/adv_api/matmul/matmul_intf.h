#pragma once

#include "../../../impl/adv_api/detail/kfc/kernel_kfc.h"
#include "../../../impl/adv_api/detail/kfc/kfc_register_obj.h"
#include "../../../impl/adv_api/detail/matmul/kfc/matmul_server_aux.h"
#include "../../../impl/adv_api/detail/matmul/policy/matmul_policy.h"
#include "matmul_client.h"

namespace AscendC {

template <class A, class B, class C, class Bias, const MatmulConfig& Config, class Callbacks = void,
          MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
#ifdef __DAV_CUBE__
using Matmul = MatmulServiceAux<A, B, C, Bias, Config>;
#else
using Matmul = MatmulClient<A, B, C, Bias, Config>;
#endif

}  // namespace AscendC
