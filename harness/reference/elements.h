// The reference's own number formats. It shares no conversion with the engine, so one mistake cannot hide in both.
#pragma once

#include <span>

#include "model/matmul/signature.h"

namespace kfcheck {

/// An element's bit pattern, in the low bits.
enum class Bits : uint64_t {};

Bits loadBits(std::span<const std::byte> tensor, ElementType type, int64_t index);
void storeBits(std::span<std::byte> tensor, ElementType type, int64_t index, Bits bits);

double valueOf(ElementType type, Bits bits);
/// Decodes `count` consecutive elements to every `step`-th place.
void decodeRun(std::span<const std::byte> tensor, ElementType type, int64_t first, int64_t count, double* into,
               int64_t step);
/// Floats round to nearest even. Integers wrap.
Bits encode(ElementType type, double value);
inline double rounded(ElementType type, double value) { return valueOf(type, encode(type, value)); }

/// The bits after the binary point of a floating type.
int fractionBits(ElementType type);
/// Rounds to a float with this many fraction bits and no bound on the exponent.
double roundToFraction(double value, int bits, bool tiesAway);

}  // namespace kfcheck
