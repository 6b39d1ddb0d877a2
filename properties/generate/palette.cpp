#include "properties/generate/palette.h"

#include <algorithm>
#include <vector>

namespace kfcheck {
namespace {

class Draft {
 public:
  Draft(ElementType inputs, ElementType c) {
    types_.a.element = types_.b.element = inputs;
    types_.c.element = c;
    types_.bias.element = types_.accumulator();
  }
  operator Signature() const { return types_; }

  Draft& bias(ElementType type) {
    return change([&] { types_.bias.element = type; });
  }
  Draft& inUb(Role role) {
    return change([&] { of(role).position = Position::Ub; });
  }
  Draft& inL1(Role role) {
    of(role).position = Position::Tscm;
    return role == Role::Bias ? *this : format(role, Format::Nz);
  }
  Draft& format(Role role, Format format) {
    return change([&] { of(role).format = format; });
  }
  Draft& transposes(Role role) {
    return change([&] { of(role).isTrans = true; });
  }
  Draft& ibShare(Role role) {
    return change([&] { of(role).ibShare = true; });
  }
  Draft& batch(Layout inputs, Layout c) {
    types_.a.layout = types_.b.layout = inputs;
    types_.c.layout = c;
    return set(&MatmulConfig::isNBatch, true);
  }
  Draft& batch(Layout layout) { return batch(layout, layout); }
  Draft& only(IterateMode mode) { return set(&MatmulConfig::iterateMode, static_cast<uint8_t>(mode)); }
  Draft& without(bool MatmulConfig::*feature) { return set(feature, false); }
  Draft& fromUb(Role role) {
    return change([&] { of(role).source = Position::Ub; });
  }
  Draft& withoutBatches() {
    return set(&MatmulConfig::iterateMode,
               static_cast<uint8_t>(ordinal(IterateMode::Normal) | ordinal(IterateMode::All)));
  }
  Draft& partialOutput() {
    set(&MatmulConfig::base, ConfigTemplate::Mdl).set(&MatmulConfig::isPartialOutput, true);
    return only(IterateMode::Normal).without(&MatmulConfig::enableSetBias);
  }
  Draft& staticTiling(Shape single) {
    using enum ConfigOption;
    for (const auto& [option, value] : {std::pair(SingleCoreM, single.m),
                                        {SingleCoreN, single.n},
                                        {SingleCoreK, single.k},
                                        {BasicM, 16},
                                        {BasicN, 16},
                                        {BasicK, 16}}) {
      types_.config.options.set(option, static_cast<uint32_t>(value));
    }
    return set(&MatmulConfig::isStatic, true);
  }
  /// Each has the format and the isTrans of its input, so this comes after those.
  Draft& scaled(Position ofA, Position ofB) {
    types_.isScaled = true;
    for (const auto& [role, position] : {std::pair(Role::ScaleA, ofA), {Role::ScaleB, ofB}}) {
      const OperandType input = of(inputScaledBy(role));
      const Format format = position == Position::Tscm ? Format::Nz : input.format;
      of(role).position = position;
      of(role).format = format;
      of(role).isTrans = format == Format::Nz ? role == Role::ScaleB : input.isTrans;
    }
    return *this;
  }
  Draft& mixedWith(ElementType b) {
    return change([&] { types_.b.element = b; });
  }
  Draft& option(ConfigOption option) {
    return change([&] { types_.config.options.set(option, 1); });
  }
  Draft& shared() { return without(&MatmulConfig::enableInit); }
  template <class Value>
  Draft& set(Value MatmulConfig::*field, Value value) {
    return change([&] { types_.config.*field = value; });
  }

 private:
  OperandType& of(Role role) {
    if (isScale(role)) {
      return role == Role::ScaleA ? types_.scaleA : types_.scaleB;
    }
    return *std::array{&types_.a, &types_.b, &types_.c, &types_.bias}[ordinal(role)];
  }
  template <class Change>
  Draft& change(Change apply) {
    apply();
    return *this;
  }

  Signature types_;
};

using Config = MatmulConfig;

std::vector<Signature> plainObjects() {
  using enum ElementType;
  using enum Role;
  return {
      Draft(Half, Float),
      Draft(Half, Half).bias(Half).transposes(A).transposes(B).set(&Config::base, ConfigTemplate::Mdl),
      // Each operand alone in UB, and all together.
      Draft(Half, Float).inUb(A).transposes(A).without(&Config::enableSetBias),
      Draft(Float, Half).inUb(B).without(&Config::enableSetTail),
      Draft(Bfloat16, Bfloat16).inUb(Bias).transposes(B).without(&Config::enableQuantVector),
      Draft(Half, Float).inUb(C),
      Draft(Int8, Int32).inUb(A).inUb(B).inUb(Bias).inUb(C).without(&Config::enableSetOrgShape),
      Draft(Half, Half).inUb(C).format(C, Format::NdAlign).set(&Config::baseMN, 512U).only(IterateMode::Normal),
      // The same for L1, with element sizes that differ.
      Draft(Half, Float).inL1(A).transposes(A).format(C, Format::Nz).without(&Config::enableSetDefineData),
      Draft(Float, Float).bias(Half).inL1(B).transposes(B).without(&Config::enableEnd),
      Draft(Half, Half).inL1(Bias).format(A, Format::Vector).format(B, Format::Nz),
      Draft(Half, Float).inL1(C),
      Draft(Half, Float).format(A, Format::Scalar).without(&Config::enableGetTensorC),
      Draft(Float, Bfloat16).format(A, Format::Scalar).format(C, Format::NdAlign).only(IterateMode::All),
      Draft(Half, Float).only(IterateMode::All).set(&Config::baseMN, 512U).set(&Config::singleCoreMN, 1536U),
      Draft(Float, Float).transposes(A).set(&Config::baseMN, 768U).set(&Config::iterateOrder, IterateOrder::OrderN),
      // Every pair that quantises.
      Draft(Int8, Half),
      Draft(Int8, Int8).transposes(B).without(&Config::enableSetDefineData),
      Draft(Int8, Uint8).without(&Config::enableSetTail),
      Draft(Half, Int8).inUb(C),
      Draft(Bfloat16, Int8).without(&Config::enableSetBias),
      Draft(Half, Uint8),
      Draft(Bfloat16, Uint8),
      Draft(Int4, Half),
      Draft(Int8, Bfloat16),
      // Sharing, of the engine and of a matrix.
      Draft(Half, Float).shared().transposes(B),
      Draft(Half, Half).shared().inUb(C),
      Draft(Half, Float).ibShare(A),
      Draft(Half, Float).ibShare(B).set(&Config::base, ConfigTemplate::IbShareNorm),
      Draft(Int8, Int32).ibShare(B).inUb(A),
      Draft(Half, Float).ibShare(A).ibShare(B),
      Draft(Half, Float).ibShare(B).shared(),
  };
}

std::vector<Signature> batchObjects() {
  using enum ElementType;
  using enum Layout;
  using enum Role;
  return {
      Draft(Half, Float).bias(Half).batch(Bngs1s2).transposes(B),
      Draft(Float, Half).batch(Sbngd).transposes(A),
      Draft(Int8, Int32).batch(Bsngd),
      Draft(Half, Float).batch(Normal).without(&Config::isBiasBatch),
      Draft(Half, Half).batch(Sbngd, Bngs1s2).only(IterateMode::NBatch),
      Draft(Half, Float).batch(Bngs1s2, Sbngd).inUb(Bias),
      Draft(Half, Float).batch(Bngs1s2).inUb(A),
      Draft(Half, Float).batch(Normal).inUb(B).set(&Config::batchMode, BatchMode::LargerThanL1),
      Draft(Half, Float).batch(Bngs1s2).inUb(C),
      Draft(Half, Float).bias(Half).batch(Bngs1s2).inL1(A).inL1(Bias).transposes(A),
      Draft(Float, Half).batch(Normal).inL1(B).transposes(B),
      Draft(Half, Float).batch(Bngs1s2).inL1(C).without(&Config::isNBatch).only(IterateMode::Batch),
      Draft(Half, Float).batch(Bngs1s2).only(IterateMode::Batch).without(&Config::isNBatch),
      Draft(Half, Float).batch(Bngs1s2).format(C, Format::NdAlign),
      Draft(Half, Float).batch(Bngs1s2).shared(),
      Draft(Float, Float).batch(Normal).format(A, Format::Scalar),
  };
}

}  // namespace

std::span<const Signature> palette() {
  static const std::vector<Signature> all = [] {
    std::vector<Signature> list = plainObjects();
    const std::vector<Signature> batches = batchObjects();
    list.insert(list.end(), batches.begin(), batches.end());
    return list;
  }();
  return all;
}

std::span<const Signature> paletteSample() {
  static const std::vector<Signature> sample = [] {
    using Trait = bool (*)(const Signature&);
    constexpr std::array<Trait, 8> kTraits{
        [](const Signature&) { return true; },
        [](const Signature& types) { return types.a.position == Position::Ub && types.c.position == Position::Ub; },
        [](const Signature& types) { return types.a.position == Position::Tscm; },
        [](const Signature& types) { return types.quantises(); },
        [](const Signature& types) { return !types.config.enableInit; },
        [](const Signature& types) { return types.b.ibShare; },
        [](const Signature& types) { return types.isBatch(); },
        [](const Signature& types) { return types.isBatch() && types.a.layout == Layout::Sbngd; }};
    std::vector<Signature> list;
    list.reserve(kTraits.size());
    for (const Trait trait : kTraits) {
      list.push_back(*std::find_if(palette().begin(), palette().end(), trait));
    }
    return list;
  }();
  return sample;
}

std::span<const Signature> variantPalette() {
  using enum ElementType;
  using enum Role;
  static const std::vector<Signature> all{
      Draft(Half, Float).partialOutput().transposes(A),
      Draft(Half, Float).partialOutput().inUb(C),
      Draft(Half, Float).staticTiling({32, 48, 32}),
      Draft(Int4, Int32).inUb(A),
      Draft(Half, Float).ibShare(A).ibShare(B).set(&Config::enableMixDualMaster, true),
      Draft(Half, Half).transposes(B).set(&Config::enableMixDualMaster, true),
  };
  return all;
}

std::span<const Signature> ssbufPalette() {
  using enum ElementType;
  using enum Role;
  const auto shortened = [](Draft draft) { return draft.withoutBatches().without(&Config::enableQuantVector); };
  static const std::vector<Signature> all{
      // Each length of message.
      shortened(Draft(Half, Float)),
      shortened(Draft(Half, Float).inUb(C)).without(&Config::enableSetBias),
      shortened(Draft(Half, Float)).without(&Config::enableSetBias).without(&Config::enableSetTail),
      shortened(Draft(Half, Float))
          .without(&Config::enableSetBias)
          .without(&Config::enableSetTail)
          .without(&Config::enableSetOrgShape),
      Draft(Int8, Half).withoutBatches(),
      // Further ways from UB to L1.
      Draft(Half, Float).inUb(A).inUb(B).format(A, Format::Nz).transposes(B),
      Draft(Half, Float).inUb(B).format(B, Format::Nz).shared(),
      Draft(Half, Float).inUb(A).format(A, Format::Vector),
      Draft(Half, Float).fromUb(A),
      Draft(Half, Float).fromUb(Bias),
      Draft(Half, Float).batch(Layout::Bngs1s2).fromUb(B),
      Draft(Half, Float).inUb(A).inUb(B).format(A, Format::Nz).format(B, Format::Nz).transposes(A).transposes(B),
      Draft(Half, Float).inUb(A).option(ConfigOption::VecNd2Nz),
      Draft(Half, Float).inL1(A).inL1(B).fromUb(A).fromUb(B),
  };
  return all;
}

std::span<const Signature> scaledPalette() {
  using enum ElementType;
  using enum Position;
  using enum Role;
  static const std::vector<Signature> all{
      // Both directions in GM, once with a configuration that would otherwise shorten the message.
      Draft(Fp8E4m3, Float).transposes(B).scaled(Gm, Gm).withoutBatches().without(&Config::enableQuantVector),
      Draft(Fp8E5m2, Half).mixedWith(Fp8E4m3).transposes(A).scaled(Gm, Gm).set(&Config::base, ConfigTemplate::Mdl),
      // Each scale alone in UB and in TSCM, and both in UB.
      Draft(Fp8E4m3, Float).transposes(A).scaled(Ub, Gm),
      Draft(Fp8E4m3, Float).transposes(B).scaled(Gm, Ub).inUb(C),
      Draft(Fp8E5m2, Float).transposes(B).scaled(Tscm, Gm).fromUb(ScaleA),
      Draft(Fp8E5m2, Float).scaled(Gm, Tscm).fromUb(ScaleB),
      Draft(Fp8E4m3, Float).scaled(Ub, Ub),
      // The inputs in UB.
      Draft(Fp8E4m3, Float).inUb(A).inUb(B).format(A, Format::Nz).format(B, Format::Nz).scaled(Ub, Ub),
      Draft(Fp8E4m3, Float).inUb(A).inUb(B).transposes(A).scaled(Gm, Ub),
      Draft(Fp4E2m1, Float).mixedWith(Fp4E1m2).inUb(A).inUb(B).transposes(A).scaled(Gm, Gm),
      Draft(Fp4E1m2, Bfloat16).inUb(A).inUb(B).transposes(B).scaled(Gm, Gm),
  };
  return all;
}

bool isBasic(const Signature& signature) {
  using enum ElementType;
  static const std::vector<Signature> basic{
      Draft(Half, Float), Draft(Half, Float).inUb(Role::A).transposes(Role::A).without(&Config::enableSetBias),
      Draft(Half, Float).inUb(Role::C), Draft(Half, Float).ibShare(Role::A), Draft(Int8, Int32).batch(Layout::Bsngd)};
  return std::find(basic.begin(), basic.end(), signature) != basic.end();
}

std::optional<Chip> onlyChipFor(const Signature& signature) {
  if (signature.a.element == ElementType::Int4) {
    return Chip::Ascend2201;
  }
  const bool newerOnly = signature.a.element == ElementType::Int8 && signature.c.element == ElementType::Bfloat16;
  return newerOnly ? std::optional(Chip::Ascend3510) : std::nullopt;
}

}  // namespace kfcheck
