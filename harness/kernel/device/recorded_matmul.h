// Included after the release's matmul_intf.h, whose Matmul has been renamed ReleaseMatmul. The Matmul and MatmulImpl
// that a kernel then sees tell kfcheck of each call, and pass it on.
#pragma once

#include <type_traits>

#include "harness/kernel/device/matmul_record.h"

namespace kfcheck::device {

using kernel::RecordedMemory;
using kernel::RecordedValue;

constexpr RecordedMemory memoryAt(AscendC::TPosition position) {
  switch (AscendC::GetPhyType(position)) {
    case AscendC::Hardware::GM:
      return RecordedMemory::Gm;
    case AscendC::Hardware::UB:
      return RecordedMemory::Ub;
    case AscendC::Hardware::L1:
      return RecordedMemory::L1;
    default:
      return RecordedMemory::Other;
  }
}

template <class Type>
constexpr kernel::RecordedOperand operandOf() {
  RecordedMemory source = RecordedMemory::Gm;
  if constexpr (requires { Type::srcPos; }) {
    source = memoryAt(Type::srcPos);
  }
  return {kElementOf<typename Type::T>,       memoryAt(Type::pos), source,       static_cast<uint8_t>(Type::format),
          static_cast<uint8_t>(Type::layout), Type::isTrans,       Type::ibShare};
}

template <class T>
RecordedValue valueOf(const T& value) {
  if constexpr (std::is_pointer_v<T>) {
    return {RecordedValue::Kind::Tensor, RecordedMemory::Gm, reinterpret_cast<uint64_t>(value)};
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, half>) {
    return {RecordedValue::Kind::Real, {}, __builtin_bit_cast(uint64_t, static_cast<double>(value))};
  } else if constexpr (std::is_convertible_v<T, uint64_t>) {
    return {RecordedValue::Kind::Integer, {}, static_cast<uint64_t>(value)};
  } else {
    return {RecordedValue::Kind::Unknown};
  }
}
template <class T>
RecordedValue valueOf(const AscendC::GlobalTensor<T>& tensor) {
  return valueOf(tensor.GetPhyAddr());
}
template <class T>
RecordedValue valueOf(const AscendC::LocalTensor<T>& tensor) {
  return {RecordedValue::Kind::Tensor, memoryAt(static_cast<AscendC::TPosition>(tensor.GetPosition())),
          (uint64_t)tensor.GetPhyAddr(), tensor.GetSize()};
}

/// A template, so that the fields which a release lacks can be left out.
template <class Config>
void recordConfig(uint64_t object, const Config& config) {
#define KFCHECK_FIELD(name)                                                   \
  if constexpr (requires { config.name; }) {                                  \
    kfcheck_matmul_config(object, +#name, static_cast<int64_t>(config.name)); \
  }
  // clang-format off
  KFCHECK_FIELD(doNorm) KFCHECK_FIELD(doMultiDataLoad) KFCHECK_FIELD(doBasicBlock) KFCHECK_FIELD(doSpecialBasicBlock)
  KFCHECK_FIELD(doIBShareNorm) KFCHECK_FIELD(doSpecialMDL) KFCHECK_FIELD(basicM) KFCHECK_FIELD(basicN)
  KFCHECK_FIELD(basicK) KFCHECK_FIELD(singleCoreM) KFCHECK_FIELD(singleCoreN) KFCHECK_FIELD(singleCoreK)
  KFCHECK_FIELD(baseMN) KFCHECK_FIELD(singleCoreMN) KFCHECK_FIELD(intrinsicsCheck) KFCHECK_FIELD(isNBatch)
  KFCHECK_FIELD(doMTE2Preload) KFCHECK_FIELD(enableInit) KFCHECK_FIELD(batchMode) KFCHECK_FIELD(enableEnd)
  KFCHECK_FIELD(enableGetTensorC) KFCHECK_FIELD(enableSetOrgShape) KFCHECK_FIELD(enableSetBias)
  KFCHECK_FIELD(enableSetTail) KFCHECK_FIELD(enableQuantVector) KFCHECK_FIELD(enableSetDefineData)
  KFCHECK_FIELD(iterateMode) KFCHECK_FIELD(iterateOrder) KFCHECK_FIELD(scheduleType) KFCHECK_FIELD(isBiasBatch)
  KFCHECK_FIELD(isPartialOutput) KFCHECK_FIELD(enableMixDualMaster) KFCHECK_FIELD(isA2B2Shared)
  KFCHECK_FIELD(enableL1BankConflictOptimise) KFCHECK_FIELD(intraBlockPartSum) KFCHECK_FIELD(isEnableChannelSplit)
  KFCHECK_FIELD(enableRelu) KFCHECK_FIELD(bmmOutMode) KFCHECK_FIELD(decompMode)
  // clang-format on
#undef KFCHECK_FIELD
}

template <template <const auto&, class...> class Policy>
struct PolicyTag;

/// Forwards a call, with the template arguments that were given, since the engine's methods lack some of them.
#define KFCHECK_RECORDED(name, Reference)                                          \
  template <bool Sync = true, bool Second = false, class... Arguments>             \
  decltype(auto) name(Reference... arguments) {                                    \
    kfcheck_matmul_call(number(), +#name, Sync, Second, valueOf(arguments)...);    \
    if constexpr (Second) {                                                        \
      return (Base::template name<Sync, true>(arguments...), Returned{}).result(); \
    } else if constexpr (!Sync) {                                                  \
      return (Base::template name<false>(arguments...), Returned{}).result();      \
    } else {                                                                       \
      return (Base::name(arguments...), Returned{}).result();                      \
    }                                                                              \
  }

// A comma has a meaning of its own after void, and so serves calls with and without a result alike.
struct Returned {
  static void result() { kfcheck_matmul_return(); }
};
template <class Value>
struct ReturnedValue {
  Value value;

  Value result() const {
    if constexpr (std::is_same_v<Value, bool>) {
      kfcheck_matmul_return(value);
    } else {
      kfcheck_matmul_return();
    }
    return value;
  }
};
template <class Value>
ReturnedValue<Value> operator,(Value value, Returned /*tag*/) {
  return {value};
}

template <class Base, bool IsClient, class A, class B, class C, class Bias, const auto& Config, class Callback,
          template <const auto&, class...> class Policy>
class Recorded : public Base {
 public:
  template <class Tiling, class... Rest>
  void Init(const Tiling& tiling, const Rest&... rest) {
    recordTiling(tiling, !IsClient);
    Base::Init(tiling, rest...);
  }

  KFCHECK_RECORDED(SetOrgShape, const Arguments&)
  KFCHECK_RECORDED(SetSingleShape, const Arguments&)
  KFCHECK_RECORDED(SetTail, const Arguments&)
  KFCHECK_RECORDED(SetTensorA, const Arguments&)
  KFCHECK_RECORDED(SetTensorB, const Arguments&)
  KFCHECK_RECORDED(SetTensorAWithCopy, const Arguments&)
  KFCHECK_RECORDED(SetTensorBWithCopy, const Arguments&)
  KFCHECK_RECORDED(SetBias, const Arguments&)
  KFCHECK_RECORDED(DisableBias, const Arguments&)
  KFCHECK_RECORDED(ClearBias, const Arguments&)
  KFCHECK_RECORDED(SetQuantScalar, const Arguments&)
  KFCHECK_RECORDED(SetQuantVector, const Arguments&)
  KFCHECK_RECORDED(SetHF32, const Arguments&)
  KFCHECK_RECORDED(SetWorkspace, Arguments&&)
  KFCHECK_RECORDED(Iterate, const Arguments&)
  KFCHECK_RECORDED(IterateAll, const Arguments&)
  KFCHECK_RECORDED(IterateBatch, const Arguments&)
  KFCHECK_RECORDED(IterateNBatch, const Arguments&)
  KFCHECK_RECORDED(WaitIterateAll, const Arguments&)
  KFCHECK_RECORDED(WaitIterateBatch, const Arguments&)
  KFCHECK_RECORDED(GetTensorC, const Arguments&)
  KFCHECK_RECORDED(AsyncGetTensorC, const Arguments&)
  KFCHECK_RECORDED(GetBatchTensorC, const Arguments&)
  KFCHECK_RECORDED(GetBatchC, const Arguments&)
  KFCHECK_RECORDED(End, const Arguments&)

  /// A constant tiling has its fields before the configuration, with -1 for those that the tiling gives.
  void recordTiling(const void* tiling, bool registers) {
    const kernel::RecordedTiling none{};
    const auto& given = tiling != nullptr ? *static_cast<const kernel::RecordedTiling*>(tiling) : none;
    if constexpr (requires { Config.cfg; }) {
      kfcheck_matmul_tiling(number(), registers, tiling != nullptr, given, Config);
    } else {
      kfcheck_matmul_tiling(number(), registers, tiling != nullptr, given);
    }
  }

 private:
  uint64_t number() {
    if (number_ == kUndeclared) {
      declare();
    }
    return number_;
  }

  void declare() {
    constexpr bool kHasSparseB = requires { B::indexPosition; };
    constexpr kernel::RecordedObject kObject{
        .a = operandOf<A>(),
        .b = operandOf<B>(),
        .c = operandOf<C>(),
        .bias = operandOf<Bias>(),
        .isClient = IsClient,
#ifdef USE_SSBUF
        .usesSsbuf = IsClient,
#endif
        .hasCallback = !std::is_same_v<Callback, AscendC::MatmulCallBackFunc<nullptr, nullptr, nullptr>>,
        .hasPolicy = !std::is_same_v<PolicyTag<Policy>, PolicyTag<AscendC::Impl::Detail::MatmulPolicy>>,
        .hasSparseB = kHasSparseB,
        .mixNum = AscendC::MIX_NUM};
    constexpr MatmulConfig kConfig = AscendC::ToMatmulConfig(Config);
    number_ = kfcheck_matmul_declare(kObject);
    recordConfig(number_, kConfig);
  }

  static constexpr uint64_t kUndeclared = ~uint64_t{0};
  uint64_t number_ = kUndeclared;
};

#undef KFCHECK_RECORDED

/// Takes the arguments of a registration: objects, each followed by its tiling, or one object alone.
template <class Object, class... Rest>
void recordRegistration(Object& object, const void* tiling = nullptr, Rest&&... rest) {
  if constexpr (requires { object.recordTiling(tiling, true); }) {
    object.recordTiling(tiling, true);
  }
  if constexpr (sizeof...(rest) != 0) {
    recordRegistration(rest...);
  }
}

}  // namespace kfcheck::device

namespace AscendC {

#define KFCHECK_MATMUL_TEMPLATE                                                       \
  template <class A, class B, class C, class Bias = C, const auto& MM_CFG = CFG_NORM, \
            class Callback = MatmulCallBackFunc<nullptr, nullptr, nullptr>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
#define KFCHECK_MATMUL_ARGUMENTS A, B, C, Bias, MM_CFG, Callback, MATMUL_POLICY

KFCHECK_MATMUL_TEMPLATE
using RecordedMatmulImpl =
    kfcheck::device::Recorded<MatmulImpl<KFCHECK_MATMUL_ARGUMENTS>, false, KFCHECK_MATMUL_ARGUMENTS>;

#if defined(__DAV_VEC__)
KFCHECK_MATMUL_TEMPLATE
using Matmul = kfcheck::device::Recorded<ReleaseMatmul<KFCHECK_MATMUL_ARGUMENTS>, true, KFCHECK_MATMUL_ARGUMENTS>;
#elif defined(ASCENDC_CUBE_ONLY)
KFCHECK_MATMUL_TEMPLATE
using Matmul = RecordedMatmulImpl<KFCHECK_MATMUL_ARGUMENTS>;
#else
// The cube core only serves this object.
KFCHECK_MATMUL_TEMPLATE
using Matmul = ReleaseMatmul<KFCHECK_MATMUL_ARGUMENTS>;
#endif

#undef KFCHECK_MATMUL_TEMPLATE
#undef KFCHECK_MATMUL_ARGUMENTS

}  // namespace AscendC

#define MatmulImpl RecordedMatmulImpl

#if defined(__DAV_VEC__) && !defined(ASCENDC_CUBE_ONLY)
#undef REGIST_MATMUL_OBJ
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)       \
  ::kfcheck::device::recordRegistration(__VA_ARGS__); \
  REGIST_CUBE_OBJ(pipe, workspace, __VA_ARGS__)
#undef REGIST_MATMUL_OBJ_STATIC
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#endif
