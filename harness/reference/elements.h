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
/// Decodes consecutive elements. Those of 32 bits are rounded to floats.
void decodeRun(std::span<const std::byte> tensor, ElementType type, int64_t first, std::span<float> into);
/// Stores finite numbers as consecutive elements, as encode() would. For an integer type they are below 2^31.
void encodeRun(std::span<std::byte> tensor, ElementType type, int64_t first, std::span<const float> values);
/// Floats round to nearest even. Integers wrap.
Bits encode(ElementType type, double value);
inline double rounded(ElementType type, double value) { return valueOf(type, encode(type, value)); }

/// For a value below 2^51, with ties to even. The library's function is a call, which costs more than the rest.
inline double nearestInteger(double value) { return value + 0x1.8p52 - 0x1.8p52; }

/// The bits after the binary point of a floating type.
int fractionBits(ElementType type);
/// Rounds to a float with this many fraction bits and no bound on the exponent.
double roundToFraction(double value, int bits, bool tiesAway);

}  // namespace kfcheck
