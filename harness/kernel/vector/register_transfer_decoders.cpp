// The instructions of chip 3510 that go between UB and registers.
#include <fmt/core.h>

#include <algorithm>

#include "harness/kernel/vector/decoder_groups.h"
#include "harness/kernel/vector/register_call.h"
#include "model/vector/register_transfers.h"

namespace kfcheck::kernel {
namespace {

using simd::Lanes;

/// What a pointer points to, with elements of four bits in pairs.
DataType pointeeOf(const RegisterCall& call, size_t pointer) {
  return bitsOf(call.in.type(pointer)) < 8 ? DataType::Uint8 : call.in.type(pointer);
}

int64_t elementBytes(const RegisterCall& call, size_t pointer) { return bitsOf(pointeeOf(call, pointer)) / 8; }

int64_t signedArgument(const RegisterCall& call, size_t index) {
  if (call.in.at(index).type.kind != ArgumentType::Kind::Number) {
    call.in.refuse("an address register");
  }
  return static_cast<int32_t>(call.in.word(index));
}

/// The place of an access. If the argument `update` is there and set, the pointer moves by the step afterwards.
/// Otherwise the step is added for this access alone.
int64_t steppedPlace(RegisterCall& call, size_t pointer, int64_t step, size_t update) {
  const int64_t place = call.in.offset(pointer);
  if (call.in.arguments.size() != update) {
    call.in.requireCount(update + 1);
    if (call.mode(update) != 0) {
      call.update(pointer, place + step);
      return place;
    }
  }
  return place + step;
}

simd::Distribution checkedDistribution(const RegisterCall& call, std::optional<simd::Distribution> distribution,
                                       size_t index, size_t registers) {
  if (!distribution || (distribution->kind == simd::Distribution::Kind::Alternating) != (registers == 2)) {
    call.in.refuse(fmt::format("distribution {}", call.mode(index)));
  }
  return *distribution;
}

// One or two registers, pointer, step, distribution, and perhaps whether to update the pointer.
void decodeLoad(RegisterCall& call) {
  const size_t pointer = call.isRegister(1) ? 2 : 1;
  const simd::Distribution distribution =
      checkedDistribution(call, simd::loadDistribution(call.mode(pointer + 2)), pointer + 2, pointer);
  const int64_t place =
      steppedPlace(call, pointer, signedArgument(call, pointer + 1) * elementBytes(call, pointer), pointer + 3);
  simd::LanePair loaded;
  const auto work = [&](CubeState& state) { loaded = simd::loadRegisters(state, place, distribution); };
  if (distribution.kind == simd::Distribution::Kind::Block) {
    call.access(work);
  } else {
    call.load(place, distribution.bytes(), work);
  }
  for (size_t index = 0; index < pointer; ++index) {
    call.write(index, loaded[index]);
  }
}

// The same, with a predicate after the distribution.
void decodeStore(RegisterCall& call) {
  const size_t pointer = call.isRegister(1) ? 2 : 1;
  const simd::Distribution distribution =
      checkedDistribution(call, simd::storeDistribution(call.mode(pointer + 2)), pointer + 2, pointer);
  const int64_t place =
      steppedPlace(call, pointer, signedArgument(call, pointer + 1) * elementBytes(call, pointer), pointer + 4);
  const simd::LanePair sources{call.readAsWritten(0), call.read(pointer - 1)};
  const bool isPredicated = distribution.kind == simd::Distribution::Kind::Spread;
  const Lanes predicate = isPredicated ? call.readPredicate(pointer + 3) : Lanes{};
  if (distribution.kind == simd::Distribution::Kind::Repeated) {
    call.limitTo(distribution.bytes());
  }
  call.access([&](CubeState& state) { simd::storeRegisters(state, place, distribution, sources, predicate); });
}

// Register, pointer, a word of block stride and step, predicate, and perhaps whether to update the pointer.
simd::Operand stridedBlocks(RegisterCall& call) {
  const uint64_t strides = call.in.word(2);
  const int64_t step = static_cast<int16_t>(strides) * kBlockBytes;
  return {pointeeOf(call, 1), steppedPlace(call, 1, step, 4), bitField(strides, 16, 16) * kBlockBytes};
}

void decodeBlockLoad(RegisterCall& call) {
  const simd::Operand from = stridedBlocks(call);
  const Lanes predicate = call.read(3);
  Lanes loaded;
  call.access([&](CubeState& state) { loaded = simd::loadBlocks(state, from, predicate); });
  call.write(0, loaded);
}

void decodeBlockStore(RegisterCall& call) {
  const simd::Operand to = stridedBlocks(call);
  const Lanes source = call.read(0);
  const Lanes predicate = call.readPredicate(3);
  call.access([&](CubeState& state) { simd::storeBlocks(state, to, source, predicate); });
}

// The chip passes unaligned data through a staging register. Here they go straight between UB and the register.

void decodeUnalignedLoad(RegisterCall& call) {
  const bool steps = call.in.arguments.size() > 3;
  const int64_t place =
      steppedPlace(call, 2, steps ? signedArgument(call, 3) * elementBytes(call, 2) : 0, steps ? 4 : 3);
  Lanes loaded;
  call.load(place, simd::kVectorBytes, [&](CubeState& state) {
    loaded = simd::loadBytes(state, pointeeOf(call, 2), place, simd::kVectorBytes, elementBytes(call, 2));
  });
  call.write(0, loaded);
}

void storeUnaligned(RegisterCall& call, int64_t place, const Lanes& source, size_t bytes, int64_t alignment) {
  if (bytes > simd::kVectorBytes) {
    call.in.refuse(fmt::format("{} bytes", bytes));
  }
  call.access([&](CubeState& state) { simd::storeBytes(state, place, source, bytes, alignment); });
}

void decodeUnalignedStore(RegisterCall& call) {
  call.in.requireCount(5);
  const int64_t bytes = call.in.field(1, 32) * elementBytes(call, 3);
  const Lanes source = call.read(2);
  call.limitTo(static_cast<size_t>(bytes));
  storeUnaligned(call, call.in.offset(3), source, static_cast<size_t>(bytes), elementBytes(call, 3));
  steppedPlace(call, 3, bytes, 4);
}

void decodeEndOfUnalignedStores(RegisterCall& call) {
  steppedPlace(call, 1, signedArgument(call, 2) * elementBytes(call, 1), 3);
}

void decodeSqueezedStore(RegisterCall& call) {
  call.in.requireCount(4);
  VectorUnit& unit = call.core.unit<VectorUnit>();
  storeUnaligned(call, call.in.offset(2) + static_cast<int64_t>(unit.squeezedBytes), call.read(1), unit.unstoredBytes,
                 elementBytes(call, 2));
  unit.squeezedBytes += std::exchange(unit.unstoredBytes, 0);
}

// A predicate is a bit for each flag in UB, or for each two flags, or two bits for each flag. Steps count bytes.

void decodePredicateLoad(RegisterCall& call) {
  constexpr std::array<size_t, 3> kBytes{32, 16, 64};
  const uint64_t distribution = call.mode(3);
  if (distribution >= kBytes.size()) {
    call.in.refuse(fmt::format("distribution {}", distribution));
  }
  const size_t bytes = kBytes[distribution];
  const int64_t place = steppedPlace(call, 1, signedArgument(call, 2), 4);
  Lanes bits;
  call.load(place, bytes, [&](CubeState& state) {
    bits = simd::loadBytes(state, DataType::Uint8, place, bytes, std::min(kBlockBytes, static_cast<int64_t>(bytes)));
  });
  Lanes flags = simd::unpackFlags(bits, simd::kVectorBytes);
  if (bytes < simd::kBytesPerBlock) {
    flags = simd::repeatEach(flags, 2);
  } else if (bytes > simd::kBytesPerBlock) {
    const Lanes later = simd::unpackFlags(simd::takeEvery(bits, 1, simd::kBytesPerBlock), simd::kVectorBytes);
    flags = simd::deinterleave({flags, later})[0];
  }
  call.write(0, flags);
}

Lanes bitsOfPredicate(const Lanes& predicate, size_t step) {
  return simd::packFlags(simd::takeEvery(predicate, step), simd::kVectorBytes / step);
}

void decodePredicateStore(RegisterCall& call) {
  if (call.mode(3) > 1) {
    call.in.refuse(fmt::format("distribution {}", call.mode(3)));
  }
  const size_t step = call.mode(3) + 1;
  const size_t bytes = simd::kBytesPerBlock / step;
  storeUnaligned(call, steppedPlace(call, 1, signedArgument(call, 2), 4), bitsOfPredicate(call.read(0), step), bytes,
                 static_cast<int64_t>(bytes));
}

void decodeUnalignedPredicateStore(RegisterCall& call) {
  call.in.requireCount(3);
  const size_t step = simd::laneBytes(pointeeOf(call, 2));
  const size_t bytes = simd::kBytesPerBlock / step;
  storeUnaligned(call, call.in.offset(2), bitsOfPredicate(call.read(1), step), bytes, 1);
  call.update(2, call.in.word(2) + bytes);
}

// Register, base, indices, predicate.

simd::Operand baseOf(const RegisterCall& call) {
  call.in.requireCount(4);
  if (bitsOf(call.typeOf(2)) < bitsOf(pointeeOf(call, 1))) {
    call.in.refuse("indices that are narrower than the elements");
  }
  return {pointeeOf(call, 1), call.in.offset(1)};
}

void decodeRegisterGather(RegisterCall& call) {
  const Lanes indices = call.read(2);
  const Lanes predicate = call.readPredicate(3);
  Lanes gathered;
  call.access([&, base = baseOf(call)](CubeState& state) {
    gathered = simd::gatherLanes(state, call.typeOf(0), base, indices, predicate);
  });
  call.write(0, gathered);
}

void decodeRegisterBlockGather(RegisterCall& call) {
  call.in.requireCount(4);
  const Lanes offsets = call.read(2).as(DataType::Uint32);
  const Lanes predicate = call.readPredicate(3);
  call.limitTo(simd::kVectorBlocks * sizeof(uint32_t));
  Lanes gathered;
  call.access([&](CubeState& state) {
    gathered = simd::gatherRegisterBlocks(state, {pointeeOf(call, 1), call.in.offset(1)}, offsets, predicate);
  });
  call.write(0, gathered);
}

void decodeScatter(RegisterCall& call) {
  const Lanes source = call.read(0);
  const Lanes indices = call.read(2);
  const Lanes predicate = call.readPredicate(3);
  call.access(
      [&, base = baseOf(call)](CubeState& state) { simd::scatterLanes(state, base, source, indices, predicate); });
}

/// For what prepares or orders accesses, which here take place at once and in order.
void decodeAsDone(RegisterCall& /*call*/) {}

}  // namespace

std::vector<Decoder> registerTransferDecoders() {
  return {registerDecoder("vlds", decodeLoad),
          registerDecoder("vsts", decodeStore),
          registerDecoder("vsldb", decodeBlockLoad),
          registerDecoder("vsstb", decodeBlockStore),
          registerDecoder("vldas", decodeAsDone),
          registerDecoder("vldus", decodeUnalignedLoad),
          registerDecoder("vstus", decodeUnalignedStore),
          registerDecoder("vstas", decodeEndOfUnalignedStores),
          registerDecoder("vstur", decodeSqueezedStore),
          registerDecoder("vstar", decodeAsDone),
          registerDecoder("sprclr", [](RegisterCall& call) { call.core.unit<VectorUnit>().squeezedBytes = 0; }),
          {"get_ar", [](Issuer& core, const Instruction&) { return core.unit<VectorUnit>().squeezedBytes; }},
          registerDecoder("plds", decodePredicateLoad),
          registerDecoder("psts", decodePredicateStore),
          registerDecoder("pstu", decodeUnalignedPredicateStore),
          registerDecoder("vgather2", decodeRegisterGather),
          registerDecoder("vgatherb", decodeRegisterBlockGather),
          registerDecoder("vscatter", decodeScatter),
          registerDecoder("mem_bar", decodeAsDone)};
}

}  // namespace kfcheck::kernel
