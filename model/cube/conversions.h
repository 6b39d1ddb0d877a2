// Conversions of many elements at once.
#pragma once

#include "model/cube/data_type.h"

namespace kfcheck {

/// Decodes consecutive 32-byte blocks of an Mmad input. The values of each start `pitch` floats after the last's.
void decodeBlocks(DataType type, const std::byte* from, int64_t blocks, float* to, int64_t pitch);

/// The value of an 8-bit or 4-bit float.
float minifloatValue(DataType type, uint8_t bits);

/// Rounds floats to half or bfloat16.
void narrowFloats(DataType type, const float* from, int64_t count, std::byte* to);

/// Scales sums by their quantisation words, and stores them as floats of any width or as bytes.
void quantise(DataType type, const float* from, const uint64_t* words, int64_t count, std::byte* to);

/// Chip 2201 can shift an integer sum right, and saturate it to 16 bits, before it is scaled.
int32_t preShift(int32_t sum, uint64_t word);

}  // namespace kfcheck
