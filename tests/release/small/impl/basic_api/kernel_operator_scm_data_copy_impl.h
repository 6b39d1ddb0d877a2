// A vector core has the cube core copy from GM into L1.
#pragma once

#include "kernel_tensor.h"
#include "kernel_tpipe.h"

namespace AscendC {

struct DataCopyParams {
  DataCopyParams(uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap)
      : words{count, length, fromGap, toGap} {}

  uint16_t words[4];
};

struct Nd2NzParams {
  template <class... Words>
  Nd2NzParams(Words... given) : words{static_cast<uint16_t>(given)...} {}

  uint16_t words[8];
};

struct ScmRequest {
  void* to;
  const void* from;
  uint16_t elementBytes;
  uint16_t words[8];
};

template <class T, class Params>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, const Params& params) {
  KfcMsg message{
      KfcMsgMakeFlag(__is_same(Params, Nd2NzParams) ? KFC_Enum::SCMFUN_GM2L1ND2NZ : KFC_Enum::SCMFUN_GM2L1, 0), -1};
  ScmRequest request{to.GetPhyAddr(), from.GetPhyAddr(), sizeof(T)};
  __builtin_memcpy(request.words, params.words, sizeof params.words);
  __builtin_memcpy(message.buffer, &request, sizeof request);
  GetKfcClient()->Send(message);
}

template <class T, class Params>
void DataCopy(const LocalTensor<T>& /*to*/, const LocalTensor<T>& /*from*/, const Params& /*params*/) {}

inline void ServeCopy(const KfcMsg* message, KFC_Enum function) {
  const ScmRequest request = *reinterpret_cast<const ScmRequest*>(message->buffer);
  const uint16_t* word = request.words;
  if (function == KFC_Enum::SCMFUN_GM2L1) {
    copy_gm_to_cbuf(request.to, request.from, 0, word[0], word[1], word[2], word[3], 0);
  } else if (request.elementBytes == 1) {
    copy_gm_to_cbuf_multi_nd2nz_b8(request.to, request.from, 0, word[0], word[1], word[2], word[3], word[4], word[5],
                                   word[6], word[7]);
  } else if (request.elementBytes == 2) {
    copy_gm_to_cbuf_multi_nd2nz_b16(request.to, request.from, 0, word[0], word[1], word[2], word[3], word[4], word[5],
                                    word[6], word[7]);
  } else {
    copy_gm_to_cbuf_multi_nd2nz_b32s(request.to, request.from, 0, word[0], word[1], word[2], word[3], word[4], word[5],
                                     word[6], word[7]);
  }
}

}  // namespace AscendC
