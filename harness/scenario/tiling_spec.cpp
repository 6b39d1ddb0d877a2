#include "harness/scenario/tiling_spec.h"

#include <algorithm>
#include <bit>

#include "model/matmul/l1_inputs.h"

namespace kfcheck {
namespace {

class Completion {
 public:
  Completion(const TilingSpec& spec, const Signature& signature) : spec_(spec), signature_(signature) {
    TilingWords words{};
    for (size_t i = 0; i < kTilingWords; ++i) {
      words[i] = spec[i].value_or(0);
    }
    t_ = std::bit_cast<Tiling>(words);
  }

  Tiling finish() {
    shapes();
    buffering();
    if (signature_.isBatch()) {
      batchAxes();
    }
    if (signature_.isScaled) {
      // L1 holds the scales of one step at a time, in each of four directions.
      fill(&Tiling::reserved, 0x01010101);
    }
    if (signature_.config.options[ConfigOption::VecNd2Nz] != 0) {
      roomForConversion();
    }
    return t_;
  }

 private:
  void fill(TilingField field, int64_t value) {
    if (!spec_[field]) {
      t_.*field = static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
    }
  }

  static int64_t pieces(int64_t whole, int64_t piece) {
    return std::clamp<int64_t>(ceilDiv(whole, std::max<int64_t>(1, piece)), 1, 1 << 20);
  }

  /// What the configuration fixes at compile time, or else the fallback.
  [[nodiscard]] int64_t fixedOr(ConfigOption option, int64_t fallback) const {
    const uint32_t fixed = signature_.config.options[option];
    return fixed != 0 ? fixed : fallback;
  }

  void shapes() {
    fill(&Tiling::Kb, t_.Ka);
    fill(&Tiling::singleCoreM, fixedOr(ConfigOption::SingleCoreM, t_.M));
    fill(&Tiling::singleCoreN, fixedOr(ConfigOption::SingleCoreN, t_.N));
    fill(&Tiling::singleCoreK, fixedOr(ConfigOption::SingleCoreK, std::min(t_.Ka, t_.Kb)));
    fill(&Tiling::usedCoreNum,
         pieces(t_.M, t_.singleCoreM) * pieces(t_.N, t_.singleCoreN) * pieces(t_.Ka, t_.singleCoreK));
    const Shape least = leastBase(signature_);
    fill(&Tiling::baseM, fixedOr(ConfigOption::BasicM, least.m));
    fill(&Tiling::baseN, fixedOr(ConfigOption::BasicN, least.n));
    fill(&Tiling::baseK, fixedOr(ConfigOption::BasicK, least.k));
  }

  void roomForConversion() {
    int64_t bytes = 0;
    for (const Role role : {Role::A, Role::B}) {
      if (const OperandType type = signature_.operand(role); type.position == Position::Ub) {
        bytes = std::max(bytes, byteCount(dataTypeOf(type.element), elementsInL1(role, type.element, Shape::of(t_))));
      }
    }
    fill(&Tiling::transLength, bytes);
  }

  void buffering() {
    // The IBShare template keeps the whole shared matrix in L1, and MDL needs all of K when it steps along M or N.
    const bool resident = signature_.config.base == ConfigTemplate::IbShareNorm;
    const bool mdl = signature_.config.base == ConfigTemplate::Mdl;
    const bool wholeA = resident && signature_.a.ibShare;
    const bool wholeB = resident && signature_.b.ibShare;
    const int64_t alongK = pieces(t_.singleCoreK, t_.baseK);
    fill(&Tiling::stepM, wholeA ? pieces(t_.singleCoreM, t_.baseM) : 1);
    fill(&Tiling::stepN, wholeB ? pieces(t_.singleCoreN, t_.baseN) : 1);
    fill(&Tiling::stepKa, wholeA || (mdl && t_.stepM > 1) ? alongK : 1);
    fill(&Tiling::stepKb, wholeB || (mdl && t_.stepN > 1) ? alongK : 1);
    fill(&Tiling::depthA1, int64_t{t_.stepM} * t_.stepKa);
    fill(&Tiling::depthB1, int64_t{t_.stepN} * t_.stepKb);
    for (const TilingField field : {&Tiling::dbL0A, &Tiling::dbL0B, &Tiling::dbL0C}) {
      fill(field, 1);
    }
  }

  // S and D are the stored rows and columns of one matrix.
  void batchAxes() {
    const bool transA = signature_.a.isTrans;
    const bool transB = signature_.b.isTrans;
    fill(&Tiling::ALayoutInfoS, transA ? t_.singleCoreK : t_.singleCoreM);
    fill(&Tiling::ALayoutInfoD, transA ? t_.singleCoreM : t_.singleCoreK);
    fill(&Tiling::BLayoutInfoS, transB ? t_.singleCoreN : t_.singleCoreK);
    fill(&Tiling::BLayoutInfoD, transB ? t_.singleCoreK : t_.singleCoreN);
    fill(&Tiling::CLayoutInfoS1, t_.singleCoreM);
    fill(&Tiling::CLayoutInfoS2, t_.singleCoreN);
    for (const TilingField field :
         {&Tiling::ALayoutInfoB, &Tiling::ALayoutInfoN, &Tiling::ALayoutInfoG, &Tiling::BLayoutInfoB,
          &Tiling::BLayoutInfoN, &Tiling::BLayoutInfoG, &Tiling::CLayoutInfoB, &Tiling::CLayoutInfoN,
          &Tiling::CLayoutInfoG, &Tiling::BatchNum}) {
      fill(field, 1);
    }
  }

  const TilingSpec& spec_;
  const Signature& signature_;
  Tiling t_{};
};

}  // namespace

Shape leastBase(const Signature& types) {
  constexpr auto kSide = static_cast<int32_t>(kFractalSide);
  const int32_t block = std::max(kSide, static_cast<int32_t>(elementsPerBlock(types.a.element)));
  const auto narrowest = types.c.format == Format::Nz ? static_cast<int32_t>(types.c.outputFractalWidth()) : kSide;
  if (types.isScaled) {
    return {types.a.isTrans ? block : kSide, types.b.isTrans ? narrowest : block, kScalePairDepth};
  }
  return {kSide, narrowest, types.b.isTrans && !types.a.isTrans ? block : kSide};
}

Tiling TilingSpec::complete(const Signature& signature) const { return Completion(*this, signature).finish(); }

}  // namespace kfcheck
