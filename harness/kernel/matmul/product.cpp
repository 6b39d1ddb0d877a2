#include "harness/kernel/matmul/product.h"

#include <fmt/core.h>

#include "harness/reference/elements.h"

namespace kfcheck::kernel {
namespace {

/// How far two inputs rounded to HF32 can move their product.
constexpr double kHf32ProductError = 0x1p-9;
constexpr std::string_view kOutsideTensor = "an operand lies outside its tensor";

/// The tensor's bytes, or none if the window does not lie inside them.
std::span<const std::byte> bytesAround(Datapath& path, const RecordedRequest& recorded, Role role,
                                       const Region& region) {
  const std::span<const std::byte> bytes = recorded.tensors[ordinal(role)]->read(path);
  const Region used{region.placement, region.window, region.window};
  const bool inside = region.placement.at(region.window.row, region.window.column) >= 0 &&
                      bytesOf(recorded.request->signature->operand(role).element, used.end()) <= bytes.size();
  return inside ? bytes : std::span<const std::byte>();
}

template <class Number>
size_t hashOf(const std::vector<Number>& values) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)});
}

bool isAllZero(const Dense& matrix) {
  return std::all_of(matrix.values.begin(), matrix.values.end(), [](float value) { return value == 0; });
}

Bounds combined(Bounds value, double old, Atomic atomic, ElementType type) {
  switch (atomic) {
    case Atomic::Add:
      return {rounded(type, old + value.low), rounded(type, old + value.high)};
    case Atomic::Max:
      return {std::max(old, value.low), std::max(old, value.high)};
    case Atomic::Min:
      return {std::min(old, value.low), std::min(old, value.high)};
    case Atomic::Store:
      break;
  }
  return value;
}

}  // namespace

std::span<const std::byte> TensorSource::read(Datapath& path) const {
  if (copy) {
    return *copy;
  }
  if (bytes == 0) {
    return {};
  }
  const CubeOperand operand = start.in(path);
  const int64_t lead = operand.offset % kBlockBytes;
  return {operand.buffer->open(operand.offset - lead, {lead, lead + bytes}).data(lead), static_cast<size_t>(bytes)};
}

size_t Product::Inputs::digest() const { return scramble(scramble(hashOf(a.values), hashOf(b.values)), hashOf(bias)); }

bool Product::gather(Datapath& path, Role role, Dense& into) const {
  const Request& request = *request_->request;
  const ElementType type = request.signature->operand(role).element;
  const std::optional<Region>& region = piece_[role];
  into.rows = role == Role::A ? piece_.tile.height : piece_.depth;
  into.columns = role == Role::A ? piece_.depth : piece_.tile.width;
  into.columnMajor = request.isStoredTransposed(role);
  const std::span<const std::byte> bytes =
      region ? bytesAround(path, *request_, role, *region) : std::span<const std::byte>();
  if (region && bytes.empty()) {
    return false;
  }
  into.values.assign(static_cast<size_t>(into.rows * into.columns),
                     static_cast<float>(rounded(type, request.asked.input(role).scalar.value_or(0))));
  if (region) {
    region->placement.forEachRun(region->window, [&](int64_t row, int64_t column, int64_t first, int64_t count) {
      decodeRun(bytes, type, first,
                {into.values.data() + row * region->window.width + column, static_cast<size_t>(count)});
    });
  }
  return true;
}

std::optional<Product::Inputs> Product::gather(Datapath& path) const {
  Inputs inputs;
  if (!gather(path, Role::A, inputs.a) || !gather(path, Role::B, inputs.b)) {
    return std::nullopt;
  }
  if (const std::optional<Region>& row = piece_[Role::Bias]) {
    const std::span<const std::byte> bytes = bytesAround(path, *request_, Role::Bias, *row);
    if (bytes.empty()) {
      return std::nullopt;
    }
    const ElementType type = request_->request->signature->bias.element;
    for (int64_t column = 0; column < piece_.tile.width; ++column) {
      inputs.bias.push_back(valueOf(type, loadBits(bytes, type, row->placement.at(0, piece_.tile.column + column))));
    }
  }
  return inputs;
}

void Product::multiply(const Inputs& inputs) {
  const ElementType type = request_->request->signature->a.element;
  hasZeroOperand_ = isAllZero(inputs.a) || isAllZero(inputs.b);
  if (!earlier_) {
    sums_.emplace().begin(piece_.tile.height, piece_.tile.width, inputs.bias, !isFloating(type));
  } else if (earlier_->sums_ && earlier_->sums_->hasShape(piece_.tile.height, piece_.tile.width)) {
    sums_ = earlier_->sums_;
    hasZeroOperand_ = hasZeroOperand_ && earlier_->hasZeroOperand_;
  } else {
    return;
  }
  digest_ = inputs.digest();
  sums_->add(inputs.a, inputs.b, request_->mayUseHf32 && type == ElementType::Float ? kHf32ProductError : 0);
}

void Product::computeAlone(Datapath& path) {
  isComputed_ = true;
  if (const std::optional<Inputs> inputs = gather(path)) {
    multiply(*inputs);
  }
  earlier_.reset();
}

void Product::compute(Datapath& path) {
  std::vector<std::shared_ptr<Product>> chain;
  for (std::shared_ptr<Product> link = earlier_; link && !link->isComputed_; link = link->earlier_) {
    chain.push_back(link);
  }
  for (; !chain.empty(); chain.pop_back()) {
    chain.back()->computeAlone(path);
  }
  if (!isComputed_) {
    computeAlone(path);
  }
}

bool Product::refresh(Datapath& path) {
  const std::optional<Inputs> inputs = gather(path);
  if (!inputs || inputs->digest() == digest_) {
    return false;
  }
  sums_.reset();
  if (!isPartialSum_) {
    multiply(*inputs);
  }
  return true;
}

bool Result::isAtomic() const {
  return std::any_of(parts_.begin(), parts_.end(), [](const Part& part) { return part.piece.atomic != Atomic::Store; });
}

void Result::keepOldValues(Datapath& path) {
  const ElementType type = request_->request->signature->c.element;
  for (Part& part : parts_) {
    const Region& output = *part.piece[Role::C];
    if (const std::span<const std::byte> bytes = bytesAround(path, *request_, Role::C, output); !bytes.empty()) {
      output.placement.forEachRun(output.window, [&](int64_t, int64_t, int64_t first, int64_t count) {
        for (int64_t i = 0; i < count; ++i) {
          part.oldValues.push_back(valueOf(type, loadBits(bytes, type, first + i)));
        }
      });
    }
  }
}

void Result::compare(Datapath& path, const Part& part, Comparison& comparison) const {
  const Request& request = *request_->request;
  const Signature& types = *request.signature;
  const Tile tile = part.piece.tile;
  const Region& output = *part.piece[Role::C];
  const std::optional<Region>& quant = part.piece[Role::Quant];
  const std::optional<Accumulator>& sums = part.product->sums();
  const std::span<const std::byte> bytes = bytesAround(path, *request_, Role::C, output);
  const std::span<const std::byte> words = quant ? bytesAround(path, *request_, Role::Quant, *quant) : bytes;
  if (!sums || !sums->hasShape(tile.height, tile.width) || bytes.empty() || words.empty()) {
    comparison.obstacle = kOutsideTensor;
    return;
  }
  const auto wordOf = [&](int64_t column) -> std::optional<uint64_t> {
    if (quant) {
      return static_cast<uint64_t>(loadBits(words, ElementType::Uint64, quant->placement.at(0, tile.column + column)));
    }
    return types.quantises() ? std::optional(request.asked.quantScalar) : std::nullopt;
  };
  output.placement.forEachRun(output.window, [&](int64_t row, int64_t left, int64_t first, int64_t count) {
    for (int64_t column = left; column < left + count; ++column) {
      Bounds expected = outputOf(sums->at(row, column), types.accumulator(), types.c.element, wordOf(column),
                                 request_->chip == Chip::Ascend2201);
      if (expected.isAnything()) {
        continue;
      }
      if (!part.oldValues.empty()) {
        expected = combined(expected, part.oldValues[static_cast<size_t>(row * tile.width + column)], part.piece.atomic,
                            types.c.element);
      }
      ++comparison.bounded;
      const double actual = valueOf(types.c.element, loadBits(bytes, types.c.element, first + column - left));
      if (!(actual >= expected.low && actual <= expected.high) && comparison.wrong++ == 0) {
        comparison.firstWrong = fmt::format("row {}, column {} is {:.6g} and should be {:.6g}", tile.row + row,
                                            tile.column + column, actual, (expected.low + expected.high) / 2);
      }
    }
  });
}

Result::Comparison Result::compareAll(Datapath& path) const {
  Comparison comparison;
  for (const Part& part : parts_) {
    part.product->compute(path);
    compare(path, part, comparison);
  }
  return comparison;
}

std::optional<Finding> Result::settle(Datapath& path) {
  isSettled_ = true;
  Comparison comparison = compareAll(path);
  if (comparison.wrong != 0) {
    // The engine reads its inputs at some time between the call and now, and they may have been on their way.
    bool hasChanged = false;
    for (const Part& part : parts_) {
      hasChanged = part.product->refresh(path) || hasChanged;
    }
    if (hasChanged) {
      castDoubt("its inputs changed while it was computed");
      comparison = compareAll(path);
    }
  }
  const bool isTrivial =
      std::all_of(parts_.begin(), parts_.end(), [](const Part& part) { return part.product->hasZeroOperand(); });
  parts_.clear();

  ProductTally& tally = path.products();
  if (!doubt_.empty() && (comparison.wrong != 0 || !comparison.obstacle.empty())) {
    ++tally.unchecked[doubt_];
  } else if (comparison.wrong != 0) {
    ++tally.compared;
    return Finding{
        .check = Check::ResultMismatch,
        .subject = "product",
        .message = fmt::format("The Matmul result is wrong in {} of {} elements: {}.", comparison.wrong,
                               comparison.bounded, comparison.firstWrong),
        .advice = "Check the tiling, the org shape and the tail against the tensors, and the order of the calls."};
  } else if (!comparison.obstacle.empty()) {
    ++tally.unchecked[std::string(comparison.obstacle)];
  } else if (isTrivial) {
    ++tally.unchecked["A or B is all zeros"];
  } else if (comparison.bounded == 0) {
    ++tally.unchecked["its inputs are not finite"];
  } else {
    ++tally.compared;
  }
  return std::nullopt;
}

}  // namespace kfcheck::kernel
