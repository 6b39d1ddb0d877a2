// Calls matmul_server.h as the dispatcher does. Included after that header.
#pragma once

#include "harness/foreign/device/tables.h"
#include "harness/foreign/headers/shim/matmul.h"

// Releases differ in which of the two holds the service.
namespace matmul {}

namespace kfcheck_adapter {

using namespace AscendC;
using namespace matmul;

inline KfcCommServer endpoints[] = {{0}, {1}};

template <class Service>
struct Calls {
  static Service& self(void* object) { return *static_cast<Service*>(object); }

  static void construct(void* object) { new (kfcheck::table::Place{}, object) Service; }
  static bool isShared(void* object) { return self(object).IsSharedMatmul(); }
  static void setUp(void* object, TCubeTiling* tiling, uint8_t subBlock, int32_t instance, uint64_t workspace) {
    self(object).InitKfc(GetTPipePtr(), tiling, &endpoints[subBlock], instance, reinterpret_cast<uint8_t*>(workspace));
  }
  static uint32_t instance(void* object) { return self(object).GetInstID(); }
  static bool skips(void* object, uint32_t function, bool& freeMessage, int32_t& lastServed, int32_t subBlock) {
    // Header code may touch its callers' frames, and no other memory of the host.
    bool ownFree = freeMessage;
    int ownLast = lastServed;
    const bool skipped = self(object).ProcessIbShareSync(static_cast<KFC_Enum>(function), ownFree, ownLast, subBlock);
    freeMessage = ownFree;
    lastServed = ownLast;
    return skipped;
  }
  static bool process(void* object, uint64_t slot, uint32_t function, uint8_t subBlock) {
    self(object).SetSubBlockIdx(subBlock);
    return self(object).Process(reinterpret_cast<KfcMsg*>(slot), static_cast<KFC_Enum>(function));
  }
};

template <class A, class B, class C, class Bias, const MatmulConfig& Config>
kfcheck::table::Service describe() {
  using Service = MatmulService<A, B, C, Bias, Config>;
  using Own = Calls<Service>;
  return {sizeof(Service), Own::construct, Own::isShared, Own::setUp, Own::instance, Own::skips, Own::process};
}

}  // namespace kfcheck_adapter
