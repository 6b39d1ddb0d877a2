// What is fixed at compile time about a matmul object: the types of its operands and its configuration.
#pragma once

#include "model/cube/data_type.h"

namespace kfcheck {

/// Uint64 is the type of quantisation vectors, and Fp8E8m0 that of MX scales. Each has the value of the cube's DataType
/// of that name.
enum class ElementType : uint8_t {
  Half,
  Bfloat16,
  Float,
  Int8,
  Uint8,
  Int4,
  Int32,
  Uint64,
  Fp8E4m3 = 11,
  Fp8E5m2,
  Hifloat8,
  Fp4E2m1,
  Fp4E1m2,
  Fp8E8m0,
};

constexpr DataType dataTypeOf(ElementType type) { return static_cast<DataType>(type); }
static_assert(dataTypeOf(ElementType::Uint64) == DataType::Uint64 &&
              dataTypeOf(ElementType::Fp8E4m3) == DataType::Fp8E4m3 &&
              dataTypeOf(ElementType::Fp8E8m0) == DataType::Fp8E8m0);

constexpr bool isMinifloat(ElementType type) { return isMinifloat(dataTypeOf(type)); }
constexpr int64_t bitsOf(ElementType type) { return bitsOf(dataTypeOf(type)); }
constexpr uint64_t bytesOf(ElementType type, int64_t elements) {
  return ceilDiv<uint64_t>(static_cast<uint64_t>(elements) * static_cast<uint64_t>(bitsOf(type)), 8);
}
/// C0: the elements in 32 bytes.
constexpr int64_t elementsPerBlock(ElementType type) { return elementsPerBlock(dataTypeOf(type)); }
constexpr bool isFloating(ElementType type) { return isFloating(dataTypeOf(type)); }
constexpr bool isEightBit(ElementType type) { return bitsOf(type) == 8; }
/// A and B have one type, except that the two kinds of fp8 may be mixed, and so may those of fp4.
constexpr bool multiplies(ElementType a, ElementType b) {
  return a == b || (isFp8(dataTypeOf(a)) && isFp8(dataTypeOf(b))) || (isFp4(dataTypeOf(a)) && isFp4(dataTypeOf(b)));
}

/// Tscm is L1 space that a vector core can name but not touch.
enum class Position : uint8_t { Gm, Ub, Tscm };
enum class Format : uint8_t { Nd, Nz, Zn, Zz, Nn, NdAlign, Scalar, Vector, ColumnMajor };
enum class Layout : uint8_t { None, Bsngd, Sbngd, Bngs1s2, Normal };
enum class Role : uint8_t { A, B, C, Bias, Quant, ScaleA, ScaleB };
constexpr size_t kRoleCount = ordinal(Role::ScaleB) + 1;

constexpr std::array kScaleRoles{Role::ScaleA, Role::ScaleB};
constexpr bool isScale(Role role) { return role >= Role::ScaleA; }
constexpr Role inputScaledBy(Role scale) { return scale == Role::ScaleA ? Role::A : Role::B; }

/// The vendor's MatmulType.
struct OperandType {
  ElementType element = ElementType::Half;
  Position position = Position::Gm;
  Format format = Format::Nd;
  bool isTrans = false;
  Layout layout = Layout::None;
  bool ibShare = false;
  /// srcPos: where the data was before it came to `position`. Only the SSBuffer transport reads it.
  Position source = Position::Gm;

  constexpr auto operator<=>(const OperandType&) const = default;
  /// The engine converts nothing that is in L1 already, so it reads an input there as NZ even if it is declared ND.
  [[nodiscard]] constexpr bool isNzInput() const {
    return format == Format::Nz || (format == Format::Nd && position == Position::Tscm);
  }
  /// Whether an input's rows lie in memory as columns, given the flag of SetTensorA or SetTensorB.
  [[nodiscard]] constexpr bool isStoredTransposed(bool isTranspose) const {
    return isTranspose != (format == Format::ColumnMajor);
  }
  /// The columns of an output fractal. The way out of L0C merges two fractals of 8-bit elements into one.
  [[nodiscard]] constexpr int64_t outputFractalWidth() const {
    return isEightBit(element) ? 2 * kFractalSide : kFractalSide;
  }
};

enum class ConfigTemplate : uint8_t { Norm, Mdl, IbShareNorm, SpecialMdl, BasicBlock, SpecialBasicBlock };
enum class IterateOrder : uint8_t { OrderM, OrderN, FromTiling };
enum class BatchMode : uint8_t { None, LessThanL1, LargerThanL1, SingleLargerThanL1 };
/// Bits of MatmulConfig::iterateMode.
enum class IterateMode : uint8_t { Normal = 1, All = 2, Batch = 4, NBatch = 8, Any = 0xFF };

/// The fields of MatmulConfig that change no result of a kernel that keeps the rules.
enum class ConfigOption : uint8_t {
  BasicM,
  BasicN,
  BasicK,
  SingleCoreM,
  SingleCoreN,
  SingleCoreK,
  StepM,
  StepN,
  VecNd2Nz,
  Mte2Preload,
  UnitFlag,
  PerTensor,
  AntiQuantOffset,
  Reuse,
  UbReuse,
  L1CacheUb,
  ScheduleType,
  DoubleCache,
  StaticPadZeros,
  A2B2Shared,
  KdimReorderLoad,
  Co1Shared,
  SharedCo1BufferSize,
  BatchOutMode,
  L1BankConflictOptimise,
  Count,
};

/// An option that is not given has the value of its template, which differs between releases.
struct ConfigOptions {
  /// A bit for each option.
  uint32_t given = 0;
  std::array<uint32_t, ordinal(ConfigOption::Count)> values{};

  constexpr auto operator<=>(const ConfigOptions&) const = default;
  [[nodiscard]] constexpr bool has(ConfigOption option) const { return (given >> ordinal(option) & 1U) != 0; }
  /// 0 if it is not given.
  constexpr uint32_t operator[](ConfigOption option) const { return values[ordinal(option)]; }
  constexpr void set(ConfigOption option, uint32_t value) {
    given |= 1U << ordinal(option);
    values[ordinal(option)] = value;
  }
};

/// An `enable` switch that is off promises that the call is never made.
struct MatmulConfig {
  ConfigTemplate base = ConfigTemplate::Norm;
  /// Off: one service and one engine serve both vector cores, and there is no Init.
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
  /// There are no messages: the cube core makes the kernel's calls itself.
  bool enableMixDualMaster = false;
  /// Each Iterate gives a tile's product over one baseK alone.
  bool isPartialOutput = false;
  /// The configuration has been through GetMatmulApiTiling, so the object knows its tiling at compile time.
  bool isStatic = false;
  /// If not 0: baseM * baseN and singleCoreM * singleCoreN, known at compile time.
  uint32_t baseMN = 0;
  uint32_t singleCoreMN = 0;
  uint8_t iterateMode = ordinal(IterateMode::Any);
  IterateOrder iterateOrder = IterateOrder::FromTiling;
  BatchMode batchMode = BatchMode::LessThanL1;
  ConfigOptions options{};

  constexpr auto operator<=>(const MatmulConfig&) const = default;
  [[nodiscard]] constexpr bool allows(IterateMode mode) const { return (iterateMode & ordinal(mode)) != 0; }
  [[nodiscard]] constexpr bool isMdl() const {
    return base == ConfigTemplate::Mdl || base == ConfigTemplate::SpecialMdl;
  }
  [[nodiscard]] constexpr bool isBasicBlock() const {
    return base == ConfigTemplate::BasicBlock || base == ConfigTemplate::SpecialBasicBlock;
  }
  [[nodiscard]] constexpr bool usesUnitFlag() const {
    const bool byDefault = base == ConfigTemplate::Norm || base == ConfigTemplate::IbShareNorm;
    return options.has(ConfigOption::UnitFlag) ? options[ConfigOption::UnitFlag] != 0 : byDefault;
  }
  [[nodiscard]] constexpr bool isOuterProduct() const { return options[ConfigOption::ScheduleType] != 0; }
};

struct Signature {
  OperandType a;
  OperandType b;
  OperandType c{.element = ElementType::Float};
  OperandType bias{.element = ElementType::Float};
  MatmulConfig config;
  /// An MX product: each 32 values of k in a row of A, and in a column of B, have a factor of their own.
  bool isScaled = false;
  OperandType scaleA{.element = ElementType::Fp8E8m0};
  OperandType scaleB{.element = ElementType::Fp8E8m0};

  constexpr auto operator<=>(const Signature&) const = default;

  [[nodiscard]] constexpr OperandType operand(Role role) const {
    constexpr OperandType kQuantisation{.element = ElementType::Uint64};
    return *std::array{&a, &b, &c, &bias, &kQuantisation, &scaleA, &scaleB}[ordinal(role)];
  }
  [[nodiscard]] constexpr ElementType accumulator() const {
    return isFloating(a.element) ? ElementType::Float : ElementType::Int32;
  }
  [[nodiscard]] constexpr bool quantises() const {
    return isEightBit(c.element) || (!isFloating(a.element) && isFloating(c.element));
  }
  [[nodiscard]] constexpr bool isShared() const { return !config.enableInit; }
  [[nodiscard]] constexpr bool isBatch() const { return a.layout != Layout::None; }
  [[nodiscard]] constexpr bool sharesInput() const { return a.ibShare || b.ibShare; }
  [[nodiscard]] constexpr bool sharesOneInput() const { return a.ibShare != b.ibShare; }
  [[nodiscard]] constexpr bool sharesBothInputs() const { return a.ibShare && b.ibShare; }
  [[nodiscard]] constexpr bool stagesInputs() const {
    return a.position == Position::Ub || b.position == Position::Ub || bias.position == Position::Ub ||
           scaleA.position == Position::Ub || scaleB.position == Position::Ub;
  }
  [[nodiscard]] constexpr bool stages() const { return stagesInputs() || c.position == Position::Ub; }
};

}  // namespace kfcheck
