#include "harness/reference/pieces.h"

#include <algorithm>

namespace kfcheck {
namespace {

using Visit = std::function<void(const Piece&)>;

bool sharesRows(Layout layout) { return layout == Layout::Bsngd || layout == Layout::Sbngd; }

/// The layout table: the offset of element (s, 0) of a matrix.
int64_t tableOffset(Layout layout, Axes axes, int64_t matrix, int64_t s) {
  const int64_t g = matrix % axes.g;
  const int64_t n = matrix / axes.g % axes.n;
  const int64_t b = matrix / axes.g / axes.n;
  switch (layout) {
    case Layout::Bsngd:
      return capped(capped(capped(capped(b, axes.s) + s, axes.n) + n, axes.g) + g, axes.d);
    case Layout::Sbngd:
      return capped(capped(capped(capped(s, axes.b) + b, axes.n) + n, axes.g) + g, axes.d);
    default:
      return capped(capped(matrix, axes.s) + s, axes.d);
  }
}

/// Of an output in NZ.
int64_t fractalWidth(OperandType c) { return std::max(kFractalSide, elementsPerBlock(c.element)); }

/// A row of an output matrix with its padding.
int64_t outputRow(OperandType c, int64_t columns) {
  if (c.format == Format::Nz) {
    return roundUp(columns, fractalWidth(c));
  }
  const bool inBlocks = c.format == Format::NdAlign || (c.position != Position::Gm && !sharesRows(c.layout));
  return inBlocks ? roundUp(columns, elementsPerBlock(c.element)) : columns;
}

Axes axesOf(const Request& request, Role role) {
  Axes axes = Axes::of(*request.asked.tiling, role);
  axes.d = role == Role::C ? outputRow(request.signature->c, axes.d) : axes.d;
  return axes;
}

Placement plainPlacement(TensorRef origin, OperandType type, int64_t rows, int64_t columns) {
  if (type.isNzInput()) {
    return {origin, 0, elementsPerBlock(type.element), roundUp(rows, kFractalSide)};
  }
  return {origin, columns};
}

/// The matrices of one product, before any tile is chosen.
struct Matrices {
  std::optional<Placement> a, b, c;
  std::optional<TensorRef> bias;
};

class Layouter {
 public:
  explicit Layouter(const Request& request) : request_(request), asked_(request.asked), types_(*request.signature) {}

  void plain(int64_t result, const Visit& visit) const {
    Matrices matrices{input(Role::A, asked_.org), input(Role::B, asked_.org), std::nullopt, asked_.bias};
    if (request_.output) {
      matrices.c = output(*request_.output);
    }
    const std::vector<Tile>& tiles = *request_.tiles;
    if (request_.tile) {
      visit(piece(matrices, tiles[*request_.tile], request_.write, static_cast<int64_t>(*request_.tile)));
    } else if (request_.answer == Request::Answer::AfterEachResult) {
      visit(packedPiece(matrices, result));
    } else if (request_.function == Function::IterateAll && request_.write.sequential) {
      for (int64_t index = 0; index < std::ssize(tiles); ++index) {
        visit(packedPiece(matrices, index));
      }
    } else if (request_.function == Function::IterateAll) {
      visit(piece(matrices, {0, 0, asked_.shape.m, asked_.shape.n}, request_.write));
    }
  }

  void batch(int64_t loop, const Visit& visit) const {
    const int64_t summed = summedProducts(*asked_.tiling);
    const WriteMode write{summed > 1 ? Atomic::Add : request_.write.atomic, request_.write.sequential};
    for (int64_t p = 0; p < request_.counts.products(); ++p) {
      Matrices matrices{batchInput(Role::A, loop, p), batchInput(Role::B, loop, p), batchOutput(loop, p / summed), {}};
      if (asked_.bias && p % summed == 0) {
        const int64_t own = types_.config.isBiasBatch ? p / summed * asked_.tiling->singleCoreN : 0;
        matrices.bias = *asked_.bias + loopOffset(request_, Role::Bias, loop) + own;
      }
      if (!write.sequential) {
        visit(piece(matrices, {0, 0, asked_.shape.m, asked_.shape.n}, write));
        continue;
      }
      for (const Tile& tile : *request_.tiles) {
        visit(piece(matrices, tile, write));
      }
    }
  }

 private:
  [[nodiscard]] std::pair<int64_t, int64_t> stored(Role role, int64_t m, int64_t n, int64_t k) const {
    const std::pair<int64_t, int64_t> logical = role == Role::A ? std::pair(m, k) : std::pair(k, n);
    return request_.isStoredTransposed(role) ? std::pair(logical.second, logical.first) : logical;
  }

  [[nodiscard]] std::optional<Placement> input(Role role, OrgShape org) const {
    if (!asked_.input(role).tensor) {
      return std::nullopt;
    }
    const OperandType type = types_.operand(role);
    const auto [rows, columns] = type.position == Position::Gm
                                     ? stored(role, org.m, org.n, role == Role::A ? org.ka : org.kb)
                                     : stored(role, asked_.shape.m, asked_.shape.n, asked_.shape.k);
    const bool padded = type.position == Position::Ub && request_.padsInputsInUb;
    return plainPlacement(*asked_.input(role).tensor, type, rows,
                          padded ? roundUp(columns, elementsPerBlock(type.element)) : columns);
  }

  /// `first` and `count` are rows of A, or columns of B.
  [[nodiscard]] std::optional<Region> scaleRegion(Role role, int64_t first, int64_t count, int64_t firstK,
                                                  int64_t depth) const {
    const std::optional<TensorRef> origin = asked_.input(role).tensor;
    if (!origin || !types_.isScaled) {
      return std::nullopt;
    }
    const OperandType type = types_.operand(role);
    const OrgShape org = asked_.org;
    const Shape whole =
        type.position == Position::Gm ? Shape{org.m, org.n, role == Role::ScaleA ? org.ka : org.kb} : asked_.shape;
    const auto halves = [](int64_t k) { return ceilDiv(k, kScalePairDepth); };
    // The manual's shapes are [M, K / 64, 2] and [K / 64, M, 2], and the same with N.
    const bool kOutermost = hasKOutermost(request_, role);
    const Tile window = kOutermost ? Tile{firstK / kScalePairDepth, 2 * first, halves(depth), 2 * count}
                                   : Tile{first, firstK / kScalePairDepth * 2, count, 2 * halves(depth)};
    const int64_t columns = 2 * (kOutermost ? (role == Role::ScaleA ? whole.m : whole.n) : halves(whole.k));
    const Placement placement =
        type.isNzInput() ? Placement{*origin, 0, 2 * kFractalSide, halves(whole.k)}
                         : Placement{*origin, type.position == Position::Ub ? roundUp(columns, kBlockBytes) : columns};
    Tile touched = window;
    if (type.format != Format::Nd || type.position != Position::Gm) {
      touched.width = roundUp(window.column + window.width, kBlockBytes) - window.column;
    }
    return Region{placement, window, touched};
  }

  [[nodiscard]] Placement output(TensorRef origin) const {
    const int64_t ldc = asked_.org.kc != 0 ? asked_.org.kc : asked_.org.n;
    if (types_.c.format == Format::Nz) {
      return {origin, 0, fractalWidth(types_.c), asked_.org.m};
    }
    if (types_.c.format == Format::ColumnMajor) {
      return {origin, 0, 1, asked_.org.m};
    }
    return {origin, types_.c.format == Format::NdAlign ? roundUp(ldc, elementsPerBlock(types_.c.element)) : ldc};
  }

  /// An axis of extent 1 is stretched to the other operand's.
  [[nodiscard]] int64_t matrixOfProduct(Role role, int64_t p) const {
    const int64_t count = role == Role::A ? request_.counts.a : request_.counts.b;
    if (types_.operand(role).layout == Layout::Normal) {
      return p / std::max<int64_t>(1, request_.counts.products() / count);
    }
    const Axes own = axesOf(request_, role);
    const Axes other = axesOf(request_, role == Role::A ? Role::B : Role::A);
    const int64_t g = p % other.g;
    const int64_t n = p / other.g % other.n;
    const int64_t b = p / other.g / other.n;
    if (own.g == 1 && other.g != 1) {
      return b * other.n + n;
    }
    if (own.n == 1 && other.n != 1) {
      return b * other.g + g;
    }
    return own.b == 1 && other.b != 1 ? n * other.g + g : p;
  }

  [[nodiscard]] std::optional<Placement> batchInput(Role role, int64_t loop, int64_t p) const {
    const Shape shape = asked_.shape;
    const OperandType type = types_.operand(role);
    const bool nz = type.isNzInput();
    const bool strided = !nz && types_.config.batchMode != BatchMode::SingleLargerThanL1;
    std::optional<Placement> placement =
        input(role, nz || strided ? OrgShape{shape.m, shape.n, shape.k, shape.k, 0} : asked_.org);
    if (!placement) {
      return std::nullopt;
    }
    const auto [rows, columns] = stored(role, shape.m, shape.n, shape.k);
    const int64_t x = matrixOfProduct(role, p);
    int64_t offset = capped(x, nz ? placement->blockRows * roundUp(columns, placement->blockWidth) : rows * columns);
    if (strided && sharesRows(type.layout)) {
      const Axes axes = axesOf(request_, role);
      placement->pitch = tableOffset(type.layout, axes, 0, 1);
      offset =
          withinCall(type.layout, axes, loop * (role == Role::A ? request_.counts.a : request_.counts.b), x, columns);
    }
    if (const int64_t stride = role == Role::A ? request_.batch.strides.a : request_.batch.strides.b;
        strided && stride != 0) {
      offset = capped(x, stride);
    }
    placement->origin.offset += loopOffset(request_, role, loop) + offset;
    return placement;
  }

  [[nodiscard]] std::optional<Placement> batchOutput(int64_t loop, int64_t index) const {
    if (!request_.output) {
      return std::nullopt;
    }
    const Tiling& tiling = *asked_.tiling;
    const TensorRef first = *request_.output + loopOffset(request_, Role::C, loop);
    const int64_t columns = outputRow(types_.c, tiling.singleCoreN);
    if (!sharesRows(types_.c.layout)) {
      return output(first + capped(index, tiling.singleCoreM * columns));
    }
    const Axes axes = axesOf(request_, Role::C);
    const int64_t perLoop = request_.counts.products() / summedProducts(tiling);
    return Placement{first + withinCall(types_.c.layout, axes, loop * perLoop, index, columns),
                     tableOffset(types_.c.layout, axes, 0, 1)};
  }

  /// From the first matrix of a call to its `x`-th, where rows are shared. A call spaces its matrices by their current
  /// width, which is D unless there is a tail. Anything beyond that is a jump to the next b.
  static int64_t withinCall(Layout layout, Axes axes, int64_t first, int64_t x, int64_t columns) {
    const int64_t distance = tableOffset(layout, axes, first + x, 0) - tableOffset(layout, axes, first, 0);
    return distance == capped(x, axes.d) ? capped(x, columns) : distance;
  }

  [[nodiscard]] Piece packedPiece(Matrices matrices, int64_t index) const {
    if (matrices.c) {
      matrices.c->origin.offset += capped(index, int64_t{asked_.tiling->baseM} * asked_.tiling->baseN);
    }
    return piece(matrices, (*request_.tiles)[static_cast<size_t>(index)], request_.write, index);
  }

  /// `index` is the tile's place in its run.
  [[nodiscard]] Piece piece(const Matrices& matrices, Tile tile, WriteMode write, int64_t index = 0) const {
    const int64_t steps = stepsAlongK(asked_, types_.config);
    const int64_t firstK = index % steps * asked_.tiling->baseK;
    const int64_t depth = index % steps + 1 == steps ? asked_.shape.k - firstK : asked_.tiling->baseK;
    Piece result{.tile = tile, .depth = depth, .computes = request_.computes(), .atomic = write.atomic};
    const auto row = [&](TensorRef origin) {
      const Tile window{0, tile.column, 1, tile.width};
      return Region{{origin}, window, window};
    };
    if (result.computes) {
      result.regions[ordinal(Role::A)] = inputRegion(Role::A, matrices.a, {tile.row, firstK, tile.height, depth});
      result.regions[ordinal(Role::B)] = inputRegion(Role::B, matrices.b, {firstK, tile.column, depth, tile.width});
      result.regions[ordinal(Role::ScaleA)] = scaleRegion(Role::ScaleA, tile.row, tile.height, firstK, depth);
      result.regions[ordinal(Role::ScaleB)] = scaleRegion(Role::ScaleB, tile.column, tile.width, firstK, depth);
      result.regions[ordinal(Role::Bias)] = matrices.bias ? std::optional(row(*matrices.bias)) : std::nullopt;
    }
    if (matrices.c) {
      result.regions[ordinal(Role::C)] = outputRegion(*matrices.c, tile, write.sequential);
      if (types_.quantises() && asked_.quantMode == QuantMode::Vector) {
        result.regions[ordinal(Role::Quant)] = row(asked_.quantVector);
      }
    }
    return result;
  }

  [[nodiscard]] std::optional<Region> inputRegion(Role role, const std::optional<Placement>& placement,
                                                  Tile logical) const {
    if (!placement) {
      return std::nullopt;
    }
    const OperandType type = types_.operand(role);
    const Tile window =
        request_.isStoredTransposed(role) ? Tile{logical.column, logical.row, logical.width, logical.height} : logical;
    Tile touched = window;
    if (type.isNzInput() || type.format == Format::Vector) {
      touched.width = roundUp(window.column + window.width, elementsPerBlock(type.element)) - window.column;
    }
    if (type.isNzInput()) {
      touched.height = roundUp(window.row + window.height, kFractalSide) - window.row;
    }
    return Region{*placement, window, touched};
  }

  [[nodiscard]] Region outputRegion(Placement placement, Tile window, bool sequential) const {
    const bool nz = types_.c.format == Format::Nz;
    if (sequential && types_.c.format == Format::ColumnMajor) {
      window.row = window.column = 0;
      placement.blockRows = window.height;
    } else if (sequential) {
      const bool padded = request_.padsRows && types_.c.format == Format::NdAlign;
      window.row = window.column = 0;
      placement = nz ? Placement{placement.origin, 0, fractalWidth(types_.c), roundUp(window.height, kFractalSide)}
                     : Placement{placement.origin, padded ? outputRow(types_.c, window.width) : window.width};
    }
    Tile touched = window;
    touched.width = nz ? roundUp(window.width, fractalWidth(types_.c)) : window.width;
    return {placement, window, touched};
  }

  const Request& request_;
  const Asked& asked_;
  const Signature& types_;
};

bool describesBatch(const Request& request) {
  const auto positive = [&](Role role) { return Axes::of(*request.asked.tiling, role).positive(); };
  return request.counts.a > 0 && request.counts.b > 0 && Shape::of(*request.asked.tiling).positive() &&
         positive(Role::A) && positive(Role::B) && positive(Role::C);
}

}  // namespace

bool hasKOutermost(const Request& request, Role scale) {
  return request.signature->operand(scale).isNzInput() ||
         request.asked.input(scale).transposed == (scale == Role::ScaleA);
}

int64_t stepsAlongK(const Asked& asked, const MatmulConfig& config) {
  const bool hasSteps = config.isPartialOutput && asked.tiling && asked.tiling->baseK > 0 && asked.shape.k > 0;
  return hasSteps ? (asked.shape.k - 1) / asked.tiling->baseK + 1 : 1;
}

std::vector<Tile> tilesInOrder(const Asked& asked, const MatmulConfig& config) {
  std::vector<Tile> tiles;
  if (!asked.hasTiles()) {
    return tiles;
  }
  const Tiling& tiling = *asked.tiling;
  const int64_t rows = ceilDiv<int64_t>(asked.shape.m, tiling.baseM);
  const int64_t columns = ceilDiv<int64_t>(asked.shape.n, tiling.baseN);
  const bool groupsRows = config.iterateOrder == IterateOrder::OrderN ||
                          (config.iterateOrder == IterateOrder::FromTiling && tiling.iterateOrder == 1);
  const int64_t group = std::max(1, groupsRows ? tiling.stepM : tiling.stepN);
  const int64_t groupedCount = groupsRows ? rows : columns;
  tiles.reserve(static_cast<size_t>(rows * columns));
  for (int64_t first = 0; first < groupedCount; first += group) {
    for (int64_t other = 0; other < (groupsRows ? columns : rows); ++other) {
      for (int64_t member = first; member < std::min(first + group, groupedCount); ++member) {
        const int64_t top = (groupsRows ? member : other) * tiling.baseM;
        const int64_t left = (groupsRows ? other : member) * tiling.baseN;
        tiles.insert(tiles.end(), static_cast<size_t>(stepsAlongK(asked, config)),
                     {top, left, std::min<int64_t>(tiling.baseM, asked.shape.m - top),
                      std::min<int64_t>(tiling.baseN, asked.shape.n - left)});
      }
    }
  }
  return tiles;
}

void forEachPiece(const Request& request, int64_t result, const Visit& visit) {
  if (request.fake || !request.asked.isComplete() || !request.tiles) {
    return;
  }
  if (!request.isBatch()) {
    Layouter(request).plain(result, visit);
  } else if (describesBatch(request)) {
    Layouter(request).batch(result, visit);
  }
}

int64_t loopOffset(const Request& request, Role role, int64_t loop) {
  if (loop == 0 || role > Role::Bias || !request.asked.tiling || !describesBatch(request)) {
    return 0;
  }
  const Tiling& tiling = *request.asked.tiling;
  const int64_t outputs = request.counts.products() / summedProducts(tiling);
  if (role == Role::Bias) {
    return capped(loop * outputs, tiling.CLayoutInfoS2);
  }
  const int64_t perLoop = std::array<int64_t, 3>{request.counts.a, request.counts.b, outputs}[ordinal(role)];
  return tableOffset(request.signature->operand(role).layout, axesOf(request, role), loop * perLoop, 0);
}

int64_t summedProducts(const Tiling& tiling) {
  const bool inputsHaveGroups = tiling.ALayoutInfoG > 1 || tiling.BLayoutInfoG > 1;
  return inputsHaveGroups && tiling.CLayoutInfoG == 1 ? std::max(tiling.ALayoutInfoG, tiling.BLayoutInfoG) : 1;
}

}  // namespace kfcheck
