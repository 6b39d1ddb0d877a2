// Calls a release's MatmulService as its dispatcher does.
#pragma once

#include "harness/foreign/device/tables.h"

namespace kfcheck_adapter {

using namespace AscendC;

inline KfcCommServer endpoints[2];

template <class Service>
struct Calls {
  static void setUp(Service* service, kfcheck::Tiling* tiling, uint8_t subBlock, int32_t instance, uint64_t workspace) {
    auto* start = reinterpret_cast<uint8_t*>(workspace);
    for (int core = 0; core < MIX_NUM; ++core) {
      endpoints[core].Init(start, core);
    }
    service->InitKfc(nullptr, reinterpret_cast<TCubeTiling*>(tiling), &endpoints[subBlock], instance, start);
  }

  static bool process(Service* service, uint64_t slot, uint32_t function, uint8_t subBlock) {
    service->SetSubBlockIdx(subBlock);
    return service->Process(reinterpret_cast<KfcMsg*>(slot), static_cast<KFC_Enum>(function));
  }
};

}  // namespace kfcheck_adapter
