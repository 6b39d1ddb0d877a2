// What a service header needs of the queue header, when the model stands in for that.
#pragma once

#include "harness/foreign/headers/shim/basics.h"
#include "model/queue/wire_structs.h"

namespace AscendC {

using KfcMsg = kfcheck::wire::Message;
using KFC_Enum = kfcheck::wire::FunctionId;

constexpr uint64_t INC_PROCESS_CHECK = kfcheck::wire::kEventWindow;
#ifdef __MIX_CORE_AIC_RATION__
constexpr int32_t MIX_NUM = __MIX_CORE_AIC_RATION__;
#else
constexpr int32_t MIX_NUM = 2;
#endif

inline void Barrier() {}

}  // namespace AscendC

#define MSG_POS __gm__
