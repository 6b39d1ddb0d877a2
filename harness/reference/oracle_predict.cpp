// What the oracle expects of a request.
#include <cmath>

#include "harness/reference/copies.h"
#include "harness/reference/oracle.h"

namespace kfcheck {
namespace {

/// How far two inputs rounded to HF32 can move their product.
constexpr double kHf32Error = 0x1p-9;

}  // namespace

void Oracle::predict(CoreId core, const RequestPtr& request) {
  Unfinished claim{.number = request->number, .request = request};
  for (int64_t result = 0; result < request->results; ++result) {
    forEachPiece(*request, result, [&](const Piece& piece) {
      if (piece.computes) {
        compute(core, *request, piece);
      }
      if (piece[Role::C]) {
        emit(core, *request, piece);
        lastWriter_[plan_.indexOf(piece[Role::C]->tensor(), core)] = request;
      }
    });
  }
  claimInputs(core, *request, claim);
  cores_[ordinal(core)].unfinished.push_back(std::move(claim));
}

// The outputs are claimed by now, so a request that overwrites its own input races with itself.
void Oracle::claimInputs(CoreId core, const Request& request, Unfinished& claim) {
  for (const Role role : kInputRoles) {
    const std::optional<TensorRef> tensor = request.asked.tensor(role);
    if (!tensor || request.fake || plan_.position(*tensor) == Position::Ub ||
        (request.function == Function::GetTensorC && role != Role::Quant)) {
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

/// Returns false if the operand does not lie inside its tensor, or is of no use as a number.
bool Oracle::gather(CoreId core, const Request& request, const Piece& piece, Role role, Dense& into) {
  const ElementType type = request.signature->operand(role).element;
  const std::optional<Region>& region = piece[role];
  if (!region) {
    into.rows = role == Role::A ? piece.tile.height : request.asked.shape.k;
    into.columns = role == Role::A ? request.asked.shape.k : piece.tile.width;
    const double scalar = request.asked.input(role).scalar.value_or(0);
    into.values.assign(static_cast<size_t>(into.rows * into.columns), rounded(type, scalar));
    return true;
  }
  const size_t instance = plan_.indexOf(region->tensor(), core);
  const std::vector<std::byte>& staged = stateOf(core, request.object).staged[ordinal(role)];
  const std::span<const std::byte> bytes = staged.empty() ? expected_[instance].bytes() : staged;
  if (region->end() > expected_[instance].elements() || bytes.size() != expected_[instance].bytes().size()) {
    return false;
  }
  const bool transposed = role != Role::Bias && request.asked.input(role).transposed;
  into.rows = transposed ? region->window.width : region->window.height;
  into.columns = transposed ? region->window.height : region->window.width;
  into.values.resize(static_cast<size_t>(into.rows * into.columns));
  region->placement.forEachRun(region->window, [&](int64_t row, int64_t column, int64_t first, int64_t count) {
    double* to = into.values.data() + (transposed ? column * into.columns + row : row * into.columns + column);
    decodeRun(bytes, type, first, count, to, transposed ? into.columns : 1);
  });
  return true;
}

void Oracle::compute(CoreId core, const Request& request, const Piece& piece) {
  std::optional<Accumulator>& accumulator = stateOf(core, request.object).accumulator;
  auto& [a, b, bias] = scratch_;
  bias.values.clear();
  const bool continues = request.partialSum && !request.isBatch();
  if ((continues && !(accumulator && accumulator->hasShape(piece.tile.height, piece.tile.width))) ||
      !gather(core, request, piece, Role::A, a) || !gather(core, request, piece, Role::B, b) ||
      (piece[Role::Bias] && !gather(core, request, piece, Role::Bias, bias))) {
    accumulator.reset();
    return;
  }
  if (!continues) {
    (accumulator ? *accumulator : accumulator.emplace())
        .begin(piece.tile.height, piece.tile.width, bias.values, !isFloating(request.signature->a.element));
  }

  // The switch is a register of the cube core. If the other core uses it too, either setting may be in force.
  const bool floats = request.signature->a.element == ElementType::Float;
  const bool contested = floats && plan_.setsHf32[ordinal(sibling(core))];
  if (const Hf32 hf32 = cores_[ordinal(core)].hf32; floats && hf32.enabled && !contested) {
    for (Dense* input : {&a, &b}) {
      for (double& value : input->values) {
        value = roundToFraction(value, static_cast<int>(profile(chip_).hf32FractionBits), hf32.tiesAway);
      }
    }
  }
  accumulator->add(a, b, contested ? kHf32Error : 0);
}

void Oracle::emit(CoreId core, const Request& request, const Piece& piece) {
  const Signature& types = *request.signature;
  const Region& output = *piece[Role::C];
  const size_t instance = plan_.indexOf(output.tensor(), core);
  const std::optional<Accumulator>& sums = stateOf(core, request.object).accumulator;
  const std::optional<Region>& quant = piece[Role::Quant];
  const ExpectedTensor* words = quant ? &expected_[plan_.indexOf(quant->tensor(), core)] : nullptr;
  const bool known = sums && sums->hasShape(piece.tile.height, piece.tile.width) &&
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
  TensorClaims& claims = claims_[instance];
  forEachRunInside(
      instance, output.placement, output.touched, [&](int64_t row, int64_t column, int64_t first, int64_t count) {
        if (claims.isWrittenBy(sibling(core), first, count) && !claims.commutesWithSibling(core, atomic)) {
          raced({Race::Kind::OverwritesOutput, instance, core});
        }
        claims.write(core, first, count, 1);
        for (int64_t i = 0; i < count; ++i) {
          const bool defined = known && !addsToGarbage && column + i < piece.tile.width;
          expected_[instance].write(first + i,
                                    defined ? outputOf(sums->at(row, column + i), types.accumulator(), types.c.element,
                                                       wordOf(column + i), chip_ == Chip::Ascend2201)
                                            : kAnything,
                                    atomic);
        }
      });
  claims.noteAtomic(core, atomic);
}

void Oracle::predictCopy(CoreId core, const Call& call, CallNumber number) {
  const TensorRef to = call.tensors[0];
  const TensorRef from = call.tensors[1];
  const size_t destination = plan_.indexOf(to.id, core);
  const size_t source = plan_.indexOf(from.id, core);
  const ElementType type = plan_.type(to);
  const CopyShape shape(call, type, plan_.copiedElements(call, core));
  read(core, from, std::min(shape.sourceElements(), plan_.length(from, core)));
  if (plan_.position(to) != Position::Tscm) {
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
  } else if (plan_.position(to) != Position::Tscm) {
    return;
  }
  Unfinished claim{.number = number, .copiedTo = destination};
  claims_[destination].copy(core, 1);
  if (plan_.position(from) == Position::Gm) {
    claims_[source].read(1);
    claim.inputs.push_back(source);
  }
  cores_[ordinal(core)].unfinished.push_back(std::move(claim));
}

}  // namespace kfcheck
