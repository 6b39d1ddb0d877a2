#pragma once

#include "matmul_server.h"

namespace AscendC {

template <class A, class B, class C, class Bias, const MatmulConfig& Config>
struct MatmulServiceAux {
  struct {
    MatmulService<A, B, C, Bias, Config> cubeObj[Config.enableInit ? MIX_NUM : 1];
  } cubeObj;
};

}  // namespace AscendC
