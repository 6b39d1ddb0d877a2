// The head word, as either transport's queue header makes and reads it. Included after that header.
#pragma once

#include "harness/foreign/device/tables.h"

namespace AscendC::kfcheck_adapter {

namespace table = kfcheck::table;

inline uint64_t packHead(uint32_t function, uint16_t instance) {
  return KfcMsgMakeFlag(static_cast<KFC_Enum>(function), instance);
}
inline table::Head unpackHead(uint64_t word) {
  const auto head = static_cast<decltype(KfcMsg::head)>(word);
  return {static_cast<uint32_t>(KfcMsgGetFunID(head)), static_cast<uint32_t>(KfcMsgGetInstID(head)),
          static_cast<bool>(KfcMsgGetState(head))};
}

}  // namespace AscendC::kfcheck_adapter
