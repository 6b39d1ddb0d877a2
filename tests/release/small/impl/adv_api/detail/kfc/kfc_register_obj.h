#pragma once

#include "kernel_operator.h"

namespace AscendC {

inline void AwaitClearedRings(GM_ADDR workspace) {
#if __NPU_ARCH__ == 2201 && defined(__DAV_VEC__) || __NPU_ARCH__ != 2201 && defined(__DAV_CUBE__)
  WaitEvent(KFC_SYNC_ID);
#elif __NPU_ARCH__ != 2201
  ClearWorkspaceImpl(workspace);
  NotifyEvent(PIPE_MTE3, KFC_SYNC_ID);
#endif
}

}  // namespace AscendC

#ifdef __DAV_CUBE__
#define REGIST_CUBE_OBJ(pipe, workspace, ...)      \
  AscendC::AwaitClearedRings(workspace);           \
  AscendC::Dispatch(pipe, workspace, __VA_ARGS__); \
  return
#else
#define REGIST_CUBE_OBJ(pipe, workspace, ...)                                                                        \
  AscendC::AwaitClearedRings(workspace);                                                                             \
  AscendC::KfcCommClient endpoint(workspace, get_subblockid());                                                      \
  AscendC::g_kfcClient = &endpoint;                                                                                  \
  AscendC::ForEachObject(                                                                                            \
      [&](auto& object, auto* tiling, int id) { InitKfcClient(object, tiling, pipe, &endpoint, id, workspace); }, 0, \
      __VA_ARGS__)
#endif
