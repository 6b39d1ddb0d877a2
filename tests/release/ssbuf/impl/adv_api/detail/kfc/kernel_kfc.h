#pragma once

#include "kernel_operator.h"

namespace AscendC {

/// Serves the first object alone.
template <class Object, class Tiling = void, class... Others>
void Dispatch(TPipe* pipe, Object& object, Tiling* tiling = nullptr, Others&&... /*others*/) {
  KfcCommServer<> endpoints[MIX_NUM]{{0}, {1}};
  for (int core = 0; core < MIX_NUM; ++core) {
    ClearSsbuf(core);
  }
  for (int core = 0; core < MIX_NUM; ++core) {
    set_intra_block(PIPE_S, FlagOf(core, KFC_SYNC_ID));
  }
  for (int core = 0; core < MIX_NUM; ++core) {
    object.cubeObj.cubeObj[core].InitKfc(pipe, tiling, &endpoints[core], 0, nullptr);
  }
  for (int core = 0, quits = 0; quits < MIX_NUM; core = (core + 1) % MIX_NUM) {
    __ssbuf__ KfcMsg* message = endpoints[core].RcvMessage();
    if (message == nullptr) {
      continue;
    }
    if (const KFC_Enum function = KfcMsgGetFunID(message->head); function == KFC_Enum::SERVICE_QUIT) {
      ++quits;
    } else {
      object.cubeObj.cubeObj[core].Process(message, function);
    }
    message->head = 0;
  }
}

template <class Object, class Tiling = void, class... Others>
void Connect(TPipe* pipe, KfcCommClient* endpoint, Object& object, Tiling* tiling = nullptr, Others&&... /*others*/) {
  InitKfcClient(object, tiling, pipe, endpoint, 0, nullptr);
}

}  // namespace AscendC
