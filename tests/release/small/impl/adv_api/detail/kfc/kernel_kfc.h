#pragma once

#include "kernel_operator.h"

namespace AscendC {

inline void clearWorkspace(GM_ADDR workspace) {
#ifdef __DAV_CUBE__
  ClearWorkspaceImpl(workspace);
  NotifyEvent(PIPE_MTE3, KFC_SYNC_ID);
#endif
}

template <class Visit, class Object>
void ForEachObject(Visit visit, int id, Object& object) {
  visit(object, static_cast<void*>(nullptr), id);
}

template <class Visit, class Object, class... Rest>
void ForEachObject(Visit visit, int id, Object& object, TCubeTiling* tiling, Rest&&... rest) {
  visit(object, tiling, id);
  if constexpr (sizeof...(rest) != 0) {
    ForEachObject(visit, id + 1, rest...);
  }
}

template <class Object>
auto& ServiceFor(Object& object, int core) {
  return object.cubeObj.cubeObj[object.cubeObj.cubeObj[0].IsSharedObj() ? 0 : core];
}

template <class... Registered>
void Dispatch(TPipe* pipe, GM_ADDR workspace, Registered&&... registered) {
  KfcCommServer endpoints[MIX_NUM];
  for (int core = 0; core < MIX_NUM; ++core) {
    endpoints[core].Init(workspace, core);
    ForEachObject(
        [&](auto& object, auto* tiling, int id) {
          if (core == 0 || !object.cubeObj.cubeObj[0].IsSharedObj()) {
            ServiceFor(object, core).InitKfc(pipe, tiling, &endpoints[core], id, workspace);
          }
        },
        0, registered...);
  }
  int lastServed = 1;
  bool movesOn = true;
  for (int core = 0, quits = 0; quits < MIX_NUM; core = movesOn ? (core + 1) % MIX_NUM : core) {
    KfcMsg* message = endpoints[core].RcvMessage();
    if (message == nullptr) {
      continue;
    }
    const KFC_Enum function = KfcMsgGetFunID(message->head);
    bool frees = true;
    movesOn = true;
    if (function == KFC_Enum::SERVICE_QUIT) {
      ++quits;
    } else if (function == KFC_Enum::SCMFUN_GM2L1 || function == KFC_Enum::SCMFUN_GM2L1ND2NZ) {
      ServeCopy(message, function);
    } else {
      ForEachObject(
          [&](auto& object, auto* /*tiling*/, int /*id*/) {
            auto& service = ServiceFor(object, core);
            if (service.GetInstID() == KfcMsgGetInstID(message->head) &&
                !service.SkipMsg(function, frees, lastServed, core)) {
              service.SetSubBlockIdx(core);
              movesOn = service.Process(message, function);
            }
          },
          0, registered...);
    }
    if (frees) {
      FreeMessageImpl(message);
    } else {
      endpoints[core].RollBackMsg();
    }
  }
}

}  // namespace AscendC
