#pragma once

#include "kernel_operator.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };

struct MatmulConfig {
  bool doNorm, doMultiDataLoad, doIBShareNorm, doSpecialMDL, doBasicBlock, doSpecialBasicBlock;
  bool isNBatch, intrinsicsCheck, isBiasBatch, enUnitFlag;
  bool enableInit = true, enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true;
  bool enableSetBias = true, enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
  uint32_t baseMN, singleCoreMN;
  uint8_t iterateMode;
  IterateOrder iterateOrder;
  BatchMode batchMode;
};
constexpr MatmulConfig CFG_NORM{};

#define MATMUL_POLICY_DEFAULT_OF(policy) \
  template <const auto&, class...>       \
  class MATMUL_POLICY = Impl::Detail::policy

namespace AscendC {

template <TPosition Position, CubeFormat Format, class Element, bool IsTrans, LayoutMode Layout, bool IbShare>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = Position;
  static constexpr CubeFormat format = Format;
  static constexpr bool isTrans = IsTrans;
  static constexpr LayoutMode layout = Layout;
  static constexpr bool ibShare = IbShare;
};

template <TPosition Position, TPosition ScalePosition, CubeFormat Format, class Element, bool IsTrans, auto... Unused>
struct MatmulTypeWithScale : MatmulType<Position, Format, Element, IsTrans, LayoutMode::NONE, false> {
  static constexpr TPosition scalePosition = ScalePosition;
};

template <class Operand>
constexpr bool kHasScales = requires {
  Operand::scalePosition;
};

template <auto CopyOut, auto CopyA, auto CopyB>
struct MatmulCallBackFunc {};

template <class Client, class Tiling>
void InitKfcClient(Client& client, Tiling* tiling, TPipe* /*pipe*/, KfcCommClient* endpoint, int id,
                   GM_ADDR /*workspace*/) {
  client.Connect(static_cast<TCubeTiling*>(tiling), endpoint, id);
}

}  // namespace AscendC
