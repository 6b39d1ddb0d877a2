#include "properties/generate/tilings.h"

namespace kfcheck {
namespace {

constexpr auto kSide = static_cast<int32_t>(kFractalSide);

bool isOneRow(const Signature& types) { return types.a.format == Format::Vector || types.a.format == Format::Scalar; }

class TilingDrawer {
 public:
  TilingDrawer(Choices& choices, const Features& features, const Signature& types, const TransportLimits& limits)
      : choices_(choices), features_(features), types_(types), limits_(limits), unit_(shapeUnit(types, features)) {}

  DrawnTiling draw() {
    if (types_.config.isStatic) {
      return fixedTiling();
    }
    bases();
    shapes();
    set(&Tiling::isBias, features_.bias && types_.config.enableSetBias ? 1 : 0);
    if (types_.config.base == ConfigTemplate::Norm) {
      set(&Tiling::stepM, choices_.pick({1, 1, 2, 3}));
      set(&Tiling::stepN, choices_.pick({1, 1, 2, 3}));
    }
    set(&Tiling::iterateOrder, choices_.below(2));
    if (types_.isBatch()) {
      types_.a.layout == Layout::Normal ? normalAxes() : fiveAxes();
      set(&Tiling::BatchNum, drawn_.counts.products());
    }
    drawn_.tiling = drawn_.spec.complete(types_);
    return drawn_;
  }

 private:
  void set(TilingField field, int64_t value) { drawn_.spec[field] = static_cast<int32_t>(value); }
  [[nodiscard]] int64_t get(TilingField field) const { return *drawn_.spec[field]; }

  DrawnTiling fixedTiling() {
    const ConfigOptions& options = types_.config.options;
    set(&Tiling::M, options[ConfigOption::SingleCoreM]);
    set(&Tiling::N, options[ConfigOption::SingleCoreN]);
    set(&Tiling::Ka, options[ConfigOption::SingleCoreK]);
    set(&Tiling::isBias, types_.config.enableSetBias ? 1 : 0);
    drawn_.tiling = drawn_.spec.complete(types_);
    return drawn_;
  }

  /// The tiles or loops of a run that is meant to reach a boundary, or else nothing.
  std::optional<int64_t> boundaryCount() {
    if (features_.manyTiles) {
      return choices_.around(int64_t{32} << choices_.below(5));
    }
    const int64_t window = std::min<int64_t>(limits_.eventWindow, 64);
    return features_.eventWindow ? std::optional(choices_.around(window + choices_.pick({0, 2}))) : std::nullopt;
  }

  void bases() {
    if (types_.isScaled) {
      const Shape least = leastBase(types_);
      set(&Tiling::baseM, int64_t{least.m} * choices_.pick({1, 1, 1, 2}));
      set(&Tiling::baseN, int64_t{least.n} * choices_.pick({1, 1, 1, 2}));
      return;
    }
    const int64_t fractals = types_.config.baseMN / (kSide * kSide);
    const int64_t down = fractals != 0 ? choices_.pick<int64_t>({1, fractals}) : choices_.pick({1, 1, 1, 2});
    set(&Tiling::baseM, kSide * down);
    set(&Tiling::baseN, kSide * (fractals != 0 ? fractals / down : choices_.pick({1, 1, 1, 2})));
  }

  /// An extent of this many tiles, of which the last is usually short.
  int64_t extent(int64_t tiles, int64_t base, int64_t unit) {
    return roundUp((tiles - 1) * base + (choices_.oneIn(4) ? base : choices_.between(1, tiles == 1 ? 6 : base)), unit);
  }

  int64_t depth(bool isLongRun) {
    if (types_.isScaled) {
      return choices_.between(1, isLongRun ? kScalePairDepth : 3 * kScalePairDepth);
    }
    return choices_.between(1, (choices_.oneIn(4) && !isLongRun) || types_.config.isPartialOutput ? 40 : 6);
  }

  void shapes() {
    // L1 has no room for a long run.
    const bool inL1 = types_.a.position == Position::Tscm || types_.b.position == Position::Tscm ||
                      types_.c.position == Position::Tscm;
    const bool small = types_.config.base == ConfigTemplate::IbShareNorm || inL1 || types_.stages();
    const std::optional<int64_t> count = types_.isBatch() ? std::nullopt : boundaryCount();
    const int64_t across = count ? std::min<int64_t>(*count, small ? 33 : *count) : choices_.pick({1, 1, 2, 3});
    int64_t m = isOneRow(types_) ? 1 : extent(count ? 1 : choices_.pick({1, 1, 2}), get(&Tiling::baseM), unit_.m);
    int64_t n = extent(across, get(&Tiling::baseN), unit_.n);
    if (types_.config.singleCoreMN != 0) {
      m = choices_.pick({16, 24, 32, 6});
      n = types_.config.singleCoreMN / m;
    }
    const int64_t k = roundUp<int64_t>(depth(count.has_value()), unit_.k);
    set(&Tiling::singleCoreM, m);
    set(&Tiling::singleCoreN, n);
    set(&Tiling::singleCoreK, k);
    const auto whole = [&](int64_t single, int64_t unit) {
      return single + (types_.isBatch() ? 0 : unit * choices_.pick({0, 0, 1, 3}));
    };
    set(&Tiling::M, isOneRow(types_) ? 1 : whole(m, unit_.m));
    set(&Tiling::N, whole(n, unit_.n));
    set(&Tiling::Ka, whole(k, unit_.k));
    set(&Tiling::Kb, whole(k, unit_.k));
  }

  int64_t loops() {
    const bool fits = !types_.stages() && types_.a.position == Position::Gm && types_.b.position == Position::Gm;
    const std::optional<int64_t> count = boundaryCount();
    return drawn_.loops = static_cast<int32_t>(count && (fits || *count < 32) ? *count : choices_.between(1, 4));
  }

  void normalAxes() {
    const auto fewer = static_cast<int32_t>(choices_.between(1, 2));
    const auto more = static_cast<int32_t>(fewer * (features_.broadcast ? choices_.between(1, 3) : 1));
    drawn_.counts = choices_.oneIn(2) ? BatchCounts{fewer, more} : BatchCounts{more, fewer};
    loops();
    set(&Tiling::ALayoutInfoB, drawn_.counts.a);
    set(&Tiling::BLayoutInfoB, drawn_.counts.b);
    set(&Tiling::CLayoutInfoB, more);
  }

  void fiveAxes() {
    const int64_t groups = choices_.between(1, 3);
    const int64_t narrow = features_.broadcast ? choices_.below(3) : 0;
    const bool sums = features_.broadcast && types_.c.position == Position::Gm && choices_.oneIn(3);
    int64_t heads = choices_.between(1, 2);
    int64_t count = loops();
    // A long batch in one call, in place of many loops.
    if (count >= 32 && count <= 257 && groups == 1 && choices_.oneIn(4)) {
      heads = std::min(count, int64_t{48} * 1024 / (roundUp<int64_t>(get(&Tiling::singleCoreK), 32) * 16));
      count = drawn_.loops = 1;
    }
    const int64_t loopsPerBatch = features_.splitLoops ? 2 : 1;
    const std::array<int64_t, 3> groupsOf{narrow == 1 ? 1 : groups, narrow == 2 ? 1 : groups, sums ? 1 : groups};
    const std::array<std::array<TilingField, 3>, 3> fields{
        {{&Tiling::ALayoutInfoB, &Tiling::ALayoutInfoN, &Tiling::ALayoutInfoG},
         {&Tiling::BLayoutInfoB, &Tiling::BLayoutInfoN, &Tiling::BLayoutInfoG},
         {&Tiling::CLayoutInfoB, &Tiling::CLayoutInfoN, &Tiling::CLayoutInfoG}}};
    for (size_t operand = 0; operand < fields.size(); ++operand) {
      set(fields[operand][0], ceilDiv(count, loopsPerBatch));
      set(fields[operand][1], heads * loopsPerBatch);
      set(fields[operand][2], groupsOf[operand]);
    }
    drawn_.counts = {static_cast<int32_t>(heads * groupsOf[0]), static_cast<int32_t>(heads * groupsOf[1])};
    if (features_.broadcast && narrow == 0 && types_.a.layout != Layout::Bsngd && choices_.oneIn(2)) {
      set(fields[static_cast<size_t>(choices_.below(2))][static_cast<size_t>(choices_.below(2))], 1);
    }
  }

  Choices& choices_;
  const Features& features_;
  const Signature& types_;
  const TransportLimits& limits_;
  Shape unit_;
  DrawnTiling drawn_;
};

Shape scaledShapeUnit(const Signature& types, const Features& features, Shape unit) {
  const bool inGm = types.a.position == Position::Gm && types.b.position == Position::Gm;
  const auto lines = [&](Role scale, int32_t least) {
    const OperandType input = types.operand(inputScaledBy(scale));
    const bool runAlongRows = input.isTrans == (scale == Role::ScaleA);
    const bool isLocal = input.position != Position::Gm || types.operand(scale).position != Position::Gm;
    if (types.operand(scale).format == Format::Nz || (isLocal && !features.raggedRows)) {
      least = std::max(least, runAlongRows ? static_cast<int32_t>(elementsPerBlock(input.element)) : kSide);
    }
    return std::max(least, bitsOf(input.element) == 4 ? 2 : 1);
  };
  return {lines(Role::ScaleA, unit.m), lines(Role::ScaleB, unit.n), inGm ? unit.k : int32_t{kScalePairDepth}};
}

}  // namespace

Shape shapeUnit(const Signature& types, const Features& features) {
  const auto block = static_cast<int32_t>(std::max(kFractalSide, elementsPerBlock(types.a.element)));
  // A batch operand in UB keeps its rows to whole blocks, or its step would be padded and its pitch not.
  const auto inBlocks = [&](OperandType type) {
    return type.format == Format::Nz || (types.isBatch() && type.position == Position::Ub);
  };
  const int32_t pair = bitsOf(types.a.element) == 4 ? 2 : 1;
  const bool ofA = inBlocks(types.a);
  const bool ofB = inBlocks(types.b);
  const bool ofC = inBlocks(types.c);
  Shape unit{ofA ? block : (types.c.format == Format::Nz ? kSide : 1), ofB || ofC ? block : pair,
             ofA || ofB ? block : pair};
  if (types.isScaled) {
    return scaledShapeUnit(types, features, unit);
  }
  // The stored rows of an input in UB are then whole blocks, whether a run transposes it or not.
  const bool wholeRows = features.ssbuf && !features.raggedRows;
  if (wholeRows && types.a.position == Position::Ub && types.a.format == Format::Nd) {
    unit = {types.a.isTrans ? block : unit.m, unit.n, block};
  }
  if (wholeRows && types.b.position == Position::Ub) {
    unit = {unit.m, block, types.b.isTrans ? block : unit.k};
  }
  return unit;
}

DrawnTiling drawTiling(Choices& choices, const Features& features, const Signature& types,
                       const TransportLimits& limits) {
  return TilingDrawer(choices, features, types, limits).draw();
}

}  // namespace kfcheck
