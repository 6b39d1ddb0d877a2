// The way out of L0C: conversion, quantisation and atomic writes.
#include <bit>

#include "model/cube/atomics.h"
#include "model/cube/conversions.h"
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {
namespace {

constexpr int64_t kWidestRow = 4096;

bool isQuantised(DataType sums, DataType output) {
  return bitsOf(output) == 8 || (sums == DataType::Int32 && output != DataType::Int32);
}

void requireConversion(const CubeState& state, const CubeOperand& to, const CubeOperand& from) {
  requireType(state, from, from.type == DataType::Float || from.type == DataType::Int32, "sums");
  const bool anySums = to.type == DataType::Half || to.type == DataType::Int8 || to.type == DataType::Uint8;
  const bool toBfloat16 = to.type == DataType::Bfloat16 && (from.type == DataType::Float || state.is3510());
  requireType(state, to, to.type == from.type || anySums || toBfloat16,
              from.type == DataType::Float ? "the output of float sums" : "the output of int32 sums");
}

/// One row on its way out.
struct OutputRow {
  std::array<float, kWidestRow> sums;
  std::array<uint64_t, kWidestRow> words;
  std::array<std::byte, kWidestRow * kSumBytes> converted;

  /// `sums` holds the bits of L0C. Returns the output elements.
  const std::byte* convert(const CubeState& state, DataType from, DataType to, const FixpipeParams& params) {
    const auto count = static_cast<size_t>(params.n);
    for (size_t j = 0; params.reluEn != 0 && j < count; ++j) {
      const bool negative = from == DataType::Float ? sums[j] < 0 : std::bit_cast<int32_t>(sums[j]) < 0;
      sums[j] = negative ? 0.0F : sums[j];
    }
    if (to == from) {
      return reinterpret_cast<const std::byte*>(sums.data());
    }
    for (size_t j = 0; from == DataType::Int32 && j < count; ++j) {
      const auto sum = std::bit_cast<int32_t>(sums[j]);
      sums[j] = static_cast<float>(state.is3510() ? sum : preShift(sum, words[j]));
    }
    if (isQuantised(from, to)) {
      quantise(to, sums.data(), words.data(), params.n, converted.data());
    } else {
      narrowFloats(to, sums.data(), params.n, converted.data());
    }
    return converted.data();
  }
};

void loadWords(const CubeState& state, const CubeOperand& words, int64_t count, uint64_t* into) {
  requireType(state, words, words.type == DataType::Uint64, "quantisation words");
  const int64_t bytes = byteCount(words.type, count);
  const ByteWindow window = openOperand(state, words, Footprint{0, bytes});
  requireDefined(words, window, 0, bytes);
  std::memcpy(into, window.data(0), static_cast<size_t>(bytes));
}

}  // namespace

void fixpipe(CubeState& state, const CubeOperand& to, const CubeOperand& from, const FixpipeParams& params,
             const std::optional<CubeOperand>& words) {
  requireInRange(params);
  requirePath(
      state, to, from,
      from.space() == Space::L0c && (to.space() == Space::Gm || to.space() == Space::L1 || to.space() == Space::Ub));
  requireConversion(state, to, from);
  if (params.nz != 0 && to.bits() == 8 && params.n % (2 * kFractalSide) != 0) {
    refuse(CubeFault::Kind::Unsupported, "nz", "an 8-bit output in NZ needs an n that is a multiple of 32");
  }
  const int64_t elementBytes = to.bits() / 8;
  const Route route = routeOf(params, elementBytes);
  if (route.from.empty()) {
    return;
  }
  const ByteWindow source = openOperand(state, from, route.from);
  const ByteWindow destination = openOperand(state, to, route.to);
  requireDisjoint(route.to, "dstStride");
  requireUnwatched(state, to, route.to, &WatchParams::isMteWrite);
  requireSumsDefined(from, source, route.from, params.m, params.n);

  // Too large for a fiber's stack.
  static thread_local const std::unique_ptr<OutputRow> row(new OutputRow);
  if (isQuantised(from.type, to.type)) {
    words ? loadWords(state, *words, params.n, row->words.data())
          : std::fill(row->words.data(), row->words.data() + params.n, static_cast<uint64_t>(params.deqScalar));
  }
  passUnitFlag(state, from, route.from, params.unitFlag, true);

  const Combine combine = to.space() == Space::Gm ? combinerFor(state.registers.atomic, to.type) : nullptr;
  for (int64_t i = 0; i < params.m; ++i) {
    for (int64_t block = 0; block < route.from.inner.count; ++block) {
      std::memcpy(row->sums.data() + block * kFractalSide, source.data(route.from.at(0, block) + i * kSumRowBytes),
                  kSumRowBytes);
    }
    const std::byte* output = row->convert(state, from.type, to.type, params);
    for (int64_t piece = 0; piece < route.to.inner.count; ++piece) {
      const int64_t at = route.to.at(i, piece);
      const int64_t skipped = piece * route.to.pieceBytes;
      const int64_t bytes = std::min(route.to.pieceBytes, params.n * elementBytes - skipped);
      const std::span<const std::byte> arriving(output + skipped, static_cast<size_t>(bytes));
      if (combine != nullptr) {
        combine({destination.data(at), arriving.size()}, arriving);
      } else {
        std::memcpy(destination.data(at), arriving.data(), arriving.size());
      }
      destination.mark(at, bytes, true);
    }
  }
}

}  // namespace kfcheck
