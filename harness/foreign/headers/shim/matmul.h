// What matmul_server.h expects of the matmul library. Its MatmulImpl forwards to kfcheck's one engine.
#pragma once

#include "harness/foreign/headers/shim/tensors.h"

using TCubeTiling = kfcheck::Tiling;

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 0xFF,
};

struct MatmulConfig {
  bool enableInit = true;
  bool enableEnd = true;
  bool enableGetTensorC = true;
  bool enableSetOrgShape = true;
  bool enableSetBias = true;
  bool enableSetTail = true;
  bool enableQuantVector = true;
  bool enableSetDefineData = true;
  bool isNBatch = false;
  bool intrinsicsCheck = false;
  bool isBiasBatch = true;
  bool doNorm = true;
  bool doMultiDataLoad = false;
  bool doIBShareNorm = false;
  bool doSpecialMDL = false;
  bool doBasicBlock = false;
  bool doSpecialBasicBlock = false;
  uint32_t baseMN = 0;
  uint32_t singleCoreMN = 0;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
};
constexpr MatmulConfig CFG_NORM;

#include "harness/foreign/device/engine_facade.h"

namespace AscendC {

template <TPosition Position, CubeFormat Format, class Element, bool IsTrans = false,
          LayoutMode Layout = LayoutMode::NONE, bool IbShare = false>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = Position;
  static constexpr CubeFormat format = Format;
  static constexpr bool isTrans = IsTrans;
  static constexpr LayoutMode layout = Layout;
  static constexpr bool ibShare = IbShare;
};

template <auto CopyOut, auto CopyA, auto CopyB>
struct MatmulCallBackFunc {};

/// The dispatcher keeps an array of these, one for each vector core.
struct KfcCommServer {
  uint8_t subBlockID;

  void FreeUB(int32_t mark) { kfcheck::hook::release(subBlockID, mark); }
};

struct GlobalCache {
  template <class A, class B>
  void Init(const TCubeTiling* tiling, TPipe* /*pipe*/) {
    static constexpr kfcheck::hook::OperandTraits kOperands[] = {kfcheckTraits<A>, kfcheckTraits<B>};
    kfcheck::hook::instantiatedWith(kOperands, 2);
    kfcheck::hook::reserveSharedCache(tiling);
  }
};

template <class A, class B, class C, class Bias, const MatmulConfig& Config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<nullptr, nullptr, nullptr>>
class MatmulImpl : public EngineFacade {
 public:
  MatmulImpl() { kfcheck::hook::instantiatedWith(kOperands, 4); }

 private:
  static constexpr kfcheck::hook::OperandTraits kOperands[] = {kfcheckTraits<A>, kfcheckTraits<B>, kfcheckTraits<C>,
                                                               kfcheckTraits<Bias>};
};

}  // namespace AscendC
