#pragma once

#ifdef __DAV_CUBE__
#define REGIST_CUBE_OBJ(pipe, workspace, ...) \
  AscendC::Dispatch(pipe, __VA_ARGS__);       \
  return
#else
#define REGIST_CUBE_OBJ(pipe, workspace, ...)     \
  wait_intra_block(PIPE_S, AscendC::KFC_SYNC_ID); \
  AscendC::KfcCommClient endpoint;                \
  AscendC::Connect(pipe, &endpoint, __VA_ARGS__)
#endif
