// What the oracle expects of a request.
#include <cmath>

#include "harness/reference/copies.h"
#include "harness/reference/matrix_view.h"
#include "harness/reference/oracle.h"
#include "model/matmul/l1_inputs.h"

namespace kfcheck {
namespace {

/// How far two inputs rounded to HF32 can move their product.
constexpr double kHf32Error = 0x1p-9;

/// Consecutive pieces of one product. Computing them as one reads each input once instead of once for each tile.
struct PieceGroup {
  Piece whole;
  int64_t pieces = 0;
  int64_t area = 0;

  [[nodiscard]] bool continuesWith(const Piece& piece) const {
    const auto sameMatrix = [&](Role role) {
      return whole[role] ? piece[role] && whole[role]->placement.origin == piece[role]->placement.origin : !piece[role];
    };
    const bool startsAgain = piece.tile.row == 0 && piece.tile.column == 0;
    return !startsAgain && sameMatrix(Role::A) && sameMatrix(Role::B) && sameMatrix(Role::Bias);
  }

  void add(const Piece& piece) {
    const auto cover = [](Tile& all, Tile part) {
      const int64_t top = std::min(all.row, part.row);
      const int64_t left = std::min(all.column, part.column);
      all = {top, left, std::max(all.row + all.height, part.row + part.height) - top,
             std::max(all.column + all.width, part.column + part.width) - left};
    };
    cover(whole.tile, piece.tile);
    for (const Role role : kL1InputRoles) {
      if (piece[role]) {
        cover(whole.regions[ordinal(role)]->window, piece[role]->window);
        cover(whole.regions[ordinal(role)]->touched, piece[role]->touched);
      }
    }
    ++pieces;
    area += piece.tile.height * piece.tile.width;
  }

  [[nodiscard]] bool isWorthJoining() const {
    return pieces > 1 && area == capped(whole.tile.height, whole.tile.width) && area <= int64_t{1} << 26;
  }
};

std::vector<PieceGroup> groupsOf(const Request& request) {
  std::vector<PieceGroup> groups;
  const bool computesMany = request.function != Function::GetTensorC && !request.partialSum &&
                            !request.signature->config.isPartialOutput && request.output && request.tiles &&
                            request.tiles->size() > 1;
  for (int64_t result = 0; computesMany && result < request.results; ++result) {
    forEachPiece(request, result, [&](const Piece& piece) {
      if (groups.empty() || !groups.back().continuesWith(piece)) {
        groups.push_back({piece});
      }
      groups.back().add(piece);
    });
  }
  return groups;
}

}  // namespace

void Oracle::predict(CoreId core, const RequestPtr& request) {
  Unfinished claim{.number = request->number, .request = request};
  const std::vector<PieceGroup> groups = groupsOf(*request);
  auto group = groups.begin();
  int64_t piecesLeft = 0;
  std::optional<Tile> joined;
  for (int64_t result = 0; result < request->results; ++result) {
    bool writes = false;
    bool known = true;
    forEachPiece(*request, result, [&](const Piece& piece) {
      if (piecesLeft-- == 0 && group != groups.end()) {
        joined.reset();
        if (group->isWorthJoining()) {
          compute(core, *request, group->whole);
          joined = stateOf(core, request->object).accumulator ? std::optional(group->whole.tile) : std::nullopt;
        }
        piecesLeft = group++->pieces - 1;
      }
      if (piece.computes && !joined) {
        compute(core, *request, piece);
      }
      if (piece[Role::C]) {
        writes = true;
        known = emit(core, *request, piece, joined.value_or(piece.tile)) && known;
        lastWriter_[plan_.indexOf(piece[Role::C]->tensor(), core)] = request;
      }
    });
    if (!writes || !known) {
      claim.resultsNotFollowed.push_back(result);
    }
  }
  if (request->function == Function::IterateAll && request->signature->sharesBothInputs()) {
    cores_[ordinal(core)].sharedTurns.push_back(request);
  }
  claimInputs(core, *request, claim);
  cores_[ordinal(core)].unfinished.push_back(std::move(claim));
}

// The outputs are claimed by now, so a request that overwrites its own input races with itself.
void Oracle::claimInputs(CoreId core, const Request& request, Unfinished& claim) {
  for (const Role role : kInputRoles) {
    const std::optional<TensorRef> tensor = request.asked.tensor(role);
    if (!tensor || request.fake || plan_.position(*tensor) == Position::Ub ||
        (!request.computes() && role != Role::Quant)) {
      continue;
    }
    const size_t instance = plan_.indexOf(tensor->id, core);
    TensorClaims& claims = claims_[instance];
    claims.read(1);
    claim.inputs.push_back(instance);
    bool races = claims.isCopiedBy(sibling(core));
    for (int64_t result = 0; claims.hasWriters() && result < request.results; ++result) {
      forEachPiece(request, result, [&](const Piece& piece) {
        if (piece[role]) {
          forEachRunInside(instance, piece[role]->placement, piece[role]->window,
                           [&](int64_t, int64_t, int64_t first, int64_t count) {
                             races = races || claims.isWrittenBy(core, first, count) ||
                                     claims.isWrittenBy(sibling(core), first, count);
                           });
        }
      });
    }
    if (races) {
      raced({Race::Kind::ReadsUnfinishedOutput, instance, core});
    }
  }
}

/// The bytes of an input. None if the region does not lie inside them.
std::span<const std::byte> Oracle::inputBytes(CoreId core, const Request& request, Role role, const Region& region) {
  const ExpectedTensor& tensor = expected_[plan_.indexOf(region.tensor(), core)];
  const std::vector<std::byte>& staged = stateOf(core, request.object).staged[ordinal(role)];
  const std::span<const std::byte> bytes = staged.empty() ? tensor.bytes() : staged;
  const bool inside = region.end() <= tensor.elements() && bytes.size() == tensor.bytes().size() &&
                      bytesOf(request.signature->operand(role).element, region.end()) <= bytes.size();
  return inside ? bytes : std::span<const std::byte>();
}

/// Returns false if the operand does not lie inside its tensor.
bool Oracle::gather(CoreId core, const Request& request, const Piece& piece, Role role, Dense& into) {
  const ElementType type = request.signature->operand(role).element;
  const std::optional<Region>& region = piece[role];
  into.rows = role == Role::A ? piece.tile.height : piece.depth;
  into.columns = role == Role::A ? piece.depth : piece.tile.width;
  into.columnMajor = request.isStoredTransposed(role);
  if (!region) {
    const double scalar = request.asked.input(role).scalar.value_or(0);
    into.values.assign(static_cast<size_t>(into.rows * into.columns), static_cast<float>(rounded(type, scalar)));
    return true;
  }
  const std::span<const std::byte> bytes = inputBytes(core, request, role, *region);
  if (bytes.empty()) {
    return false;
  }
  into.values.resize(static_cast<size_t>(into.rows * into.columns));
  region->placement.forEachRun(region->window, [&](int64_t row, int64_t column, int64_t first, int64_t count) {
    decodeRun(bytes, type, first,
              {into.values.data() + row * region->window.width + column, static_cast<size_t>(count)});
  });
  return true;
}

/// Returns false if an MX operand has no scales that lie inside their tensor.
bool Oracle::applyScales(CoreId core, const Request& request, const Piece& piece, Role scale, Dense& input) {
  if (!request.signature->isScaled) {
    return true;
  }
  const std::optional<Region>& region = piece[scale];
  const std::span<const std::byte> bytes =
      region ? inputBytes(core, request, scale, *region) : std::span<const std::byte>();
  if (bytes.empty()) {
    return false;
  }
  const auto values = input.columnMajor ? MatrixView<float>::columnMajor(input.values.data(), input.rows, input.columns)
                                        : MatrixView<float>::rowMajor(input.values.data(), input.rows, input.columns);
  const MatrixView<float> byK = scale == Role::ScaleA ? values : values.transposed();
  const bool kOutermost = hasKOutermost(request, scale);
  const Tile window = region->window;
  for (int64_t x = 0; x < byK.rows; ++x) {
    for (int64_t group = 0; group * kScaleDepth < byK.columns; ++group) {
      const int64_t at = kOutermost ? region->placement.at(window.row + group / 2, window.column + 2 * x + group % 2)
                                    : region->placement.at(window.row + x, window.column + group);
      const auto factor = static_cast<float>(valueOf(ElementType::Fp8E8m0, loadBits(bytes, ElementType::Fp8E8m0, at)));
      for (int64_t k = group * kScaleDepth; k < std::min(byK.columns, (group + 1) * kScaleDepth); ++k) {
        byK(x, k) *= factor;
      }
    }
  }
  return true;
}

void Oracle::compute(CoreId core, const Request& request, const Piece& piece) {
  std::optional<Accumulator>& accumulator = stateOf(core, request.object).accumulator;
  // They keep their room from one case to the next.
  static thread_local std::array<Dense, 2> inputs;
  auto& [a, b] = inputs;
  const std::optional<Region>& biasRow = piece[Role::Bias];
  const auto biasBytes = biasRow ? inputBytes(core, request, Role::Bias, *biasRow) : std::span<const std::byte>();
  const bool continues = request.partialSum && !request.isBatch();
  if ((continues && !(accumulator && accumulator->hasShape(piece.tile.height, piece.tile.width))) ||
      !gather(core, request, piece, Role::A, a) || !gather(core, request, piece, Role::B, b) ||
      !applyScales(core, request, piece, Role::ScaleA, a) || !applyScales(core, request, piece, Role::ScaleB, b) ||
      (biasRow && biasBytes.empty())) {
    accumulator.reset();
    return;
  }
  std::vector<double> bias(biasRow ? static_cast<size_t>(piece.tile.width) : 0);
  for (int64_t column = 0; column < std::ssize(bias); ++column) {
    const ElementType type = request.signature->bias.element;
    bias[static_cast<size_t>(column)] =
        valueOf(type, loadBits(biasBytes, type, biasRow->placement.at(0, piece.tile.column + column)));
  }
  if (!continues) {
    (accumulator ? *accumulator : accumulator.emplace())
        .begin(piece.tile.height, piece.tile.width, bias, !isFloating(request.signature->a.element));
  }

  // The switch is a register of the cube core. If the other core uses it too, either setting may be in force.
  const bool floats = request.signature->a.element == ElementType::Float;
  const bool contested = floats && plan_.setsHf32[ordinal(sibling(core))];
  if (const Hf32 hf32 = cores_[ordinal(core)].hf32; floats && hf32.enabled && !contested) {
    for (Dense* input : {&a, &b}) {
      for (float& value : input->values) {
        value = static_cast<float>(
            roundToFraction(value, static_cast<int>(profile(chip_).hf32FractionBits), hf32.tiesAway));
      }
    }
  }
  accumulator->add(a, b, contested ? kHf32Error : 0);
}

bool Oracle::emit(CoreId core, const Request& request, const Piece& piece, Tile computed) {
  const Signature& types = *request.signature;
  const Region& output = *piece[Role::C];
  const size_t instance = plan_.indexOf(output.tensor(), core);
  const std::optional<Accumulator>& sums = stateOf(core, request.object).accumulator;
  const std::optional<Region>& quant = piece[Role::Quant];
  const ExpectedTensor* words = quant ? &expected_[plan_.indexOf(quant->tensor(), core)] : nullptr;
  const bool known = sums && sums->hasShape(computed.height, computed.width) &&
                     (!types.quantises() || request.asked.quantMode != QuantMode::Off) &&
                     (!quant || quant->end() <= words->elements());
  const auto wordOf = [&](int64_t column) -> std::optional<uint64_t> {
    if (quant) {
      return static_cast<uint64_t>(
          loadBits(words->bytes(), ElementType::Uint64, quant->placement.at(0, piece.tile.column + column)));
    }
    return types.quantises() ? std::optional(request.asked.quantScalar) : std::nullopt;
  };

  const bool isGm = plan_.instances[instance].position == Position::Gm;
  const Atomic atomic = isGm && piece.atomic <= Atomic::Min ? piece.atomic : Atomic::Store;
  // A sum that builds up in the staging ring starts from whatever lay there.
  const bool addsToGarbage = plan_.instances[instance].position == Position::Ub && piece.atomic != Atomic::Store;
  const bool preShifts = chip_ == Chip::Ascend2201;
  const auto quantiseRun = [&](std::span<const float> run, int64_t column) -> std::span<const float> {
    static thread_local std::vector<float> values;
    values.resize(run.size());
    const bool mayShift = preShifts && types.accumulator() == ElementType::Int32;
    std::transform(run.begin(), run.end(), values.begin(), [&](float sum) {
      return static_cast<float>(quantised(sum, types.c.element, {wordOf(column++).value_or(0), mayShift}));
    });
    return values;
  };
  // With A and B both shared, the two cores' IterateAll calls of one turn ask for the same product.
  const bool oneProduct = types.sharesBothInputs();
  TensorClaims& claims = claims_[instance];
  forEachRunInside(
      instance, output.placement, output.touched, [&](int64_t row, int64_t column, int64_t first, int64_t count) {
        if (!oneProduct && claims.isWrittenBy(sibling(core), first, count) &&
            !claims.commutesWithSibling(core, atomic)) {
          raced({Race::Kind::OverwritesOutput, instance, core});
        }
        claims.write(core, first, count, 1);
        const int64_t sumRow = piece.tile.row - computed.row + row;
        const int64_t sumColumn = piece.tile.column - computed.column + column;
        int64_t i = 0;
        if (const float* whole = known && !addsToGarbage ? sums->wholeSums(sumRow, sumColumn) : nullptr) {
          const std::span run(whole, static_cast<size_t>(std::min(count, piece.tile.width - column)));
          const bool isWritten =
              expected_[instance].writeRun(first, quant || types.quantises() ? quantiseRun(run, column) : run, atomic);
          i = isWritten ? std::ssize(run) : 0;
        }
        for (; i < count; ++i) {
          const bool defined = known && !addsToGarbage && column + i < piece.tile.width;
          expected_[instance].write(first + i,
                                    defined ? outputOf(sums->at(sumRow, sumColumn + i), types.accumulator(),
                                                       types.c.element, wordOf(column + i), preShifts)
                                            : kAnything,
                                    atomic);
        }
      });
  claims.noteAtomic(core, atomic);
  return known && !addsToGarbage;
}

void Oracle::predictCopy(CoreId core, const Call& call, CallNumber number) {
  const TensorRef to = call.tensors[0];
  const TensorRef from = call.tensors[1];
  const size_t destination = plan_.indexOf(to.id, core);
  const size_t source = plan_.indexOf(from.id, core);
  const ElementType type = plan_.type(to);
  const CopyShape shape(call, type, plan_.copiedElements(call, core));
  read(core, from, std::min(shape.sourceElements(), plan_.length(from, core)));
  const bool isQueued = plan_.position(to) == Position::Tscm && !(usesSsbuf_ && plan_.position(from) == Position::Ub);
  if (!isQueued) {
    prepareToOverwrite(core, to, std::min(shape.destinationElements(), plan_.length(to, core)));
  }

  constexpr std::array<std::byte, kCopyBlockBytes> kZeros{};
  const std::span<const std::byte> bytes = store_.bytes(source);
  for (int64_t i = 0; i < shape.bursts(); ++i) {
    const Burst burst = shape.burst(i);
    const uint64_t readAt = bytesOf(type, from.offset) + burst.from;
    const uint64_t writeAt = bytesOf(type, to.offset) + burst.to;
    if (readAt + burst.bytes <= bytes.size() &&
        writeAt + burst.bytes + burst.zeros <= expected_[destination].bytes().size()) {
      expected_[destination].overwrite(writeAt, bytes.subspan(readAt, burst.bytes));
      expected_[destination].overwrite(writeAt + burst.bytes, std::span(kZeros).first(burst.zeros));
    }
  }

  if (isSetWithCopy(call.op)) {
    stateOf(core, call.object).staged[ordinal(call.inputRole())].clear();
  } else if (!isQueued) {
    return;
  }
  Unfinished claim{.number = number,
                   .copiedTo = destination,
                   .firstCopied = from.offset,
                   .endCopied = from.offset + shape.sourceElements()};
  claims_[destination].copy(core, 1);
  if (plan_.position(from) == Position::Gm) {
    claims_[source].read(1);
    claim.inputs.push_back(source);
  }
  cores_[ordinal(core)].unfinished.push_back(std::move(claim));
}

}  // namespace kfcheck
