// How the engine moves one tile through the cube unit.
#include "model/matmul/engine.h"

namespace kfcheck {
namespace {

Tile transpose(Tile window) { return {window.column, window.row, window.width, window.height}; }

/// NZ is read in whole fractals, and a vector in whole blocks.
Tile roundedOut(Role role, OperandType type, Tile stored) {
  const int64_t block = role == Role::C ? type.outputFractalWidth() : elementsPerBlock(type.element);
  const bool nzInput = (role == Role::A || role == Role::B) && type.isNzInput();
  if (nzInput) {
    stored.height = roundUp(stored.row + stored.height, kFractalSide) - stored.row;
  }
  if (nzInput || type.format == Format::Nz || type.format == Format::Vector) {
    stored.width = roundUp(stored.column + stored.width, block) - stored.column;
  }
  return stored;
}

}  // namespace

Address Engine::resolve(TensorView view) const {
  return view.space == TensorView::Space::L1 ? cube_.core.machine().map().l1.begin + view.address
                                             : Address{view.address};
}

void Engine::compute(const Product& product, Tile tile, bool accumulate, int64_t slice) {
  const bool isSliced = slicesPerTile(settings_.shape, *settings_.tiling, signature_.config) > 1;
  const int64_t step = isSliced ? settings_.tiling->baseK : settings_.shape.k;
  const int64_t firstK = slice * step;
  const int64_t depth = std::min(step, settings_.shape.k - firstK);
  Source a = source(Role::A, product.a, {tile.row, firstK, tile.height, depth});
  Source b = source(Role::B, product.b, {firstK, tile.column, depth, tile.width});
  if (signature_.isScaled) {
    a.scales = scaleSource(Role::ScaleA, {tile.row, tile.height, firstK, depth});
    b.scales = scaleSource(Role::ScaleB, {tile.column, tile.width, firstK, depth});
  }
  cube_.allowance -= workOf(tile, depth);
  if (cube_.allowance < 0) {
    cube_.signals.ranAway(*this);
    cube_.core.halt();
  }
  std::optional<Source> bias;
  if (product.biasOrigin) {
    bias = source(Role::Bias, {*product.biasOrigin, {}}, {0, tile.column, 1, tile.width});
  }
  cube_.unit.multiply({a, b, bias ? &*bias : nullptr, tile, depth, accumulate, firstK}, *settings_.tiling);
}

Source Engine::source(Role role, Matrix matrix, Tile window) {
  const ElementType type = signature_.operand(role).element;
  const EngineInput operand = role == Role::Bias ? EngineInput{.view = settings_.bias} : input(role);
  if (!operand.view) {
    return {.type = type, .scalar = operand.scalar};
  }
  const TensorView view = whereToRead(role, *operand.view);
  const Address start = resolve(view);
  const bool transposed = role != Role::Bias && signature_.operand(role).isStoredTransposed(operand.transposed);
  Source result{type, start + bytesOf(type, matrix.origin), matrix.storage, transposed, {}, {}};
  const Tile stored = transposed ? transpose(window) : window;
  const int64_t end =
      matrix.origin + matrix.storage.at(stored.row + stored.height - 1, stored.column + stored.width - 1);
  const std::vector<std::byte>& kept = kept_[ordinal(role)];
  if (bytesOf(type, end + 1) <= kept.size()) {
    result.copy = std::span(kept).subspan(result.origin - start);
  } else {
    touch(role, view, matrix, stored);
  }
  return result;
}

ScaleSource Engine::scaleSource(Role role, OperandPiece piece) {
  const TensorView view = whereToRead(role, *input(role).view);
  const ScaleMatrix matrix =
      scaleMatrix(role, typeAsStored(role), settings_.shape, settings_.org, input(role).transposed);
  touch(role, view, {0, matrix.storage}, matrix.windowOf(piece));
  return {resolve(view), matrix};
}

void Engine::keepStagedInputs() {
  if (!settings_.shape.positive() || !settings_.org.positive()) {
    return;
  }
  const auto keep = [&](Role role, const std::optional<TensorView>& view, Matrix matrix, StoredExtent extent) {
    if (view && signature_.operand(role).position == Position::Ub && kept_[ordinal(role)].empty()) {
      const auto bytes =
          cube_.core.machine().memory().read(touch(role, *view, matrix, {0, 0, extent.rows, extent.columns}));
      kept_[ordinal(role)].assign(bytes.begin(), bytes.end());
    }
  };
  cube_.core.yield();
  const Product product = plainProduct();
  keep(Role::A, settings_.a.view, product.a, storedExtent(Role::A, settings_.shape, settings_.a.transposed));
  keep(Role::B, settings_.b.view, product.b, storedExtent(Role::B, settings_.shape, settings_.b.transposed));
  keep(Role::Bias, settings_.bias, {}, {1, settings_.shape.n});
}

void Engine::write(TensorView destination, Matrix matrix, Tile tile, WriteMode mode) {
  Tile stored = tile;
  if (mode.sequential) {
    matrix.storage = packedStorage(signature_.c, tile);
    stored.row = stored.column = 0;
    // On the GM transport it is the client's copy into UB that pads the rows.
    if (destination.space == TensorView::Space::Ub && signature_.c.format == Format::NdAlign && !signature_.isBatch()) {
      matrix.storage.rowPitch = roundUp(tile.width, elementsPerBlock(signature_.c.element));
    }
  }
  const Range range = touch(Role::C, destination, matrix, stored);
  const Atomic atomic = destination.space == TensorView::Space::Gm ? mode.atomic : Atomic::Store;
  cube_.unit.output({signature_.c.element, range.begin, matrix.storage, atomic, quantiser(tile)},
                    signature_.accumulator(), tile);
}

std::optional<Quantiser> Engine::quantiser(Tile tile) {
  if (!signature_.quantises()) {
    return std::nullopt;
  }
  if (settings_.quantMode == QuantMode::Vector) {
    touch(Role::Quant, settings_.quantVector, {}, {0, tile.column, 1, tile.width});
    return Quantiser{.vector = resolve(settings_.quantVector)};
  }
  if (settings_.quantMode == QuantMode::Off) {
    report(Misuse::QuantNotSet);
  }
  return Quantiser{.scalar = settings_.quantScalar};
}

/// Announces an access to a window of a stored matrix. One that leaves its memory altogether halts the machine.
Range Engine::touch(Role role, TensorView view, Matrix matrix, Tile stored) {
  const OperandType type = typeAsStored(role);
  const Tile whole = roundedOut(role, type, stored);
  const int64_t first = matrix.origin + matrix.storage.at(whole.row, whole.column);
  const int64_t last = matrix.origin + matrix.storage.at(whole.row + whole.height - 1, whole.column + whole.width - 1);
  const auto skipped = static_cast<uint64_t>(first * bitsOf(type.element) / 8);
  const Range range{resolve(view) + skipped, bytesOf(type.element, last + 1) - skipped};
  cube_.signals.accessing(*this, role, view, range);

  Machine& machine = cube_.core.machine();
  const Range onChip = view.space == TensorView::Space::L1 ? machine.map().l1 : machine.map().ub;
  if (view.space == TensorView::Space::Gm ? !machine.map().isGlobal(range) : !onChip.contains(range)) {
    machine.signals().busError(cube_.core, range);
    cube_.core.halt();
  }
  if (role != Role::C) {
    machine.memory().noteRead(range);
  }
  return range;
}

}  // namespace kfcheck
