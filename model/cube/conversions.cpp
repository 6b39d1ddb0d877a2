#include "model/cube/conversions.h"

#include <cstring>

#include "model/cube/host_isa.h"
#include "model/cube/numbers.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace kfcheck {
namespace {

/// An IEEE-like magnitude: subnormals, then one binade for each value of the exponent field.
float binaryMagnitude(int magnitude, int fractionBits, int bias) {
  const int exponent = magnitude >> fractionBits;
  const int significand = (magnitude & ((1 << fractionBits) - 1)) + (exponent != 0 ? 1 << fractionBits : 0);
  return std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - bias - fractionBits);
}

// A prefix code gives the width of the exponent, which is a sign and a magnitude with a hidden leading one.
float hifloat8Magnitude(int magnitude) {
  if (magnitude < 8) {
    return magnitude == 0 ? 0 : std::ldexp(1.0F, magnitude - 23);
  }
  const int width = magnitude >= 32 ? (magnitude >> 5) + 1 : magnitude >> 4;
  const int fractionBits = std::min(3, 5 - width);
  const int field = magnitude >> fractionBits & ((1 << width) - 1);
  const int leading = (1 << width) >> 1;
  const int exponent = (field & leading) != 0 ? -field : field + leading;
  const int significand = (magnitude & ((1 << fractionBits) - 1)) + (1 << fractionBits);
  return magnitude == 0x6F ? INFINITY : std::ldexp(static_cast<float>(significand), exponent - fractionBits);
}

using ByteValues = std::array<float, 256>;

/// For the types that are decoded by table. One of four bits has its 16 values first.
const ByteValues& valuesOf(DataType type) {
  static const auto tables = [] {
    std::array<ByteValues, kDataTypeCount> all{};
    for (size_t index = ordinal(DataType::Fp8E4m3); index < kDataTypeCount; ++index) {
      for (size_t bits = 0; bits < 256; ++bits) {
        all[index][bits] = minifloatValue(static_cast<DataType>(index), static_cast<uint8_t>(bits));
      }
    }
    for (size_t bits = 0; bits < 16; ++bits) {
      all[ordinal(DataType::Int4)][bits] = static_cast<float>(static_cast<int>(bits ^ 8) - 8);
    }
    return all;
  }();
  return tables[ordinal(type)];
}

template <class Stored, class Decode>
void decodeEach(const std::byte* from, int64_t blocks, float* to, int64_t pitch, Decode decode) {
  vectorised([&](auto) KFCHECK_INLINE {
    for (int64_t block = 0; block < blocks; ++block) {
      std::array<Stored, kBlockBytes / sizeof(Stored)> stored;
      std::memcpy(stored.data(), from + block * kBlockBytes, kBlockBytes);
      float* out = to + block * pitch;
      for (size_t i = 0; i < stored.size(); ++i) {
        out[i] = decode(stored[i]);
      }
    }
  });
}

template <class Stored, class Encode>
void encodeEach(int64_t first, int64_t count, std::byte* to, Encode encode) {
  vectorised([=](auto) KFCHECK_INLINE {
    for (int64_t i = first; i < count; ++i) {
      const auto stored = static_cast<Stored>(encode(i));
      std::memcpy(to + i * int64_t{sizeof stored}, &stored, sizeof stored);
    }
  });
}

#ifdef __x86_64__
[[KFCHECK_AVX2]] void decodeHalvesWithF16c(const std::byte* from, int64_t blocks, float* to, int64_t pitch) {
  for (const auto* halves = reinterpret_cast<const __m128i_u*>(from); blocks > 0; --blocks, halves += 2, to += pitch) {
    _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm_loadu_si128(halves)));
    _mm256_storeu_ps(to + 8, _mm256_cvtph_ps(_mm_loadu_si128(halves + 1)));
  }
}

/// Returns how many it has done.
[[KFCHECK_AVX2]] int64_t encodeHalvesWithF16c(const float* from, int64_t count, std::byte* to) {
  for (int64_t i = 0; i < count / 8; ++i) {
    _mm_storeu_si128(reinterpret_cast<__m128i_u*>(to) + i,
                     _mm256_cvtps_ph(_mm256_loadu_ps(from + 8 * i), _MM_FROUND_TO_NEAREST_INT));
  }
  return count / 8 * 8;
}
#endif

// The fields of a quantisation word.
float scaleOf(uint64_t word) { return std::bit_cast<float>(static_cast<uint32_t>(word) & 0xFFFFE000U); }
int32_t offsetOf(uint64_t word) { return static_cast<int32_t>((word >> 37 & 0x1FF) ^ 0x100) - 0x100; }
int32_t lowestOf(uint64_t word) { return (word >> 46 & 1) != 0 ? -128 : 0; }

float scaledSum(float sum, uint64_t word) {
  const float product = sum * scaleOf(word);
  return std::isnan(product) ? 0.0F : product;
}

/// The nearest finite number of an 8-bit float. Ties go to even for fp8, and away from zero for hifloat8.
uint8_t nearestMinifloat(DataType type, float value) {
  const ByteValues& values = valuesOf(type);
  const double magnitude = std::min(std::fabs(value), kLargestHalf);
  size_t best = 0;
  for (size_t bits = 1; bits < 0x80; ++bits) {
    const double gain = std::fabs(values[best] - magnitude) - std::fabs(values[bits] - magnitude);
    const bool winsTie = type == DataType::Hifloat8 ? values[bits] > values[best] : bits % 2 == 0;
    best = gain > 0 || (gain == 0 && winsTie) ? bits : best;
  }
  // What would be hifloat8's negative zero is its NaN.
  const bool negative = std::signbit(value) && (best != 0 || type != DataType::Hifloat8);
  return static_cast<uint8_t>(best | (negative ? 0x80 : 0));
}

}  // namespace

float minifloatValue(DataType type, uint8_t bits) {
  const int magnitude = bits & (isFp4(type) ? 0x7 : 0x7F);
  const float sign = (bits & (isFp4(type) ? 0x8 : 0x80)) != 0 ? -1 : 1;
  switch (type) {
    case DataType::Fp8E4m3:
      return magnitude == 0x7F ? NAN : sign * binaryMagnitude(magnitude, 3, 7);
    case DataType::Fp8E5m2:
      return halfToFloat(static_cast<uint16_t>(bits << 8));
    case DataType::Hifloat8:
      return bits == 0x80 ? NAN : sign * hifloat8Magnitude(magnitude);
    case DataType::Fp4E2m1:
      return sign * binaryMagnitude(magnitude, 1, 1);
    case DataType::Fp4E1m2:
      return sign * binaryMagnitude(magnitude, 2, 1);
    default:
      return bits == 0xFF ? NAN : std::ldexp(1.0F, bits - 127);
  }
}

void decodeBlocks(DataType type, const std::byte* from, int64_t blocks, float* to, int64_t pitch) {
  const auto convert = [](auto value) { return static_cast<float>(value); };
  if (type == DataType::Half) {
#ifdef __x86_64__
    if (hostIsa() != HostIsa::Portable) {
      return decodeHalvesWithF16c(from, blocks, to, pitch);
    }
#endif
    decodeEach<uint16_t>(from, blocks, to, pitch, [](uint16_t bits) { return halfToFloat(bits); });
  } else if (type == DataType::Bfloat16) {
    decodeEach<uint16_t>(from, blocks, to, pitch, [](uint16_t bits) { return bfloat16ToFloat(bits); });
  } else if (type == DataType::Float) {
    decodeEach<float>(from, blocks, to, pitch, convert);
  } else if (type == DataType::Int8) {
    decodeEach<int8_t>(from, blocks, to, pitch, convert);
  } else if (const ByteValues& values = valuesOf(type); bitsOf(type) == 8) {
    decodeEach<uint8_t>(from, blocks, to, pitch, [&](uint8_t bits) { return values[bits]; });
  } else {
    for (int64_t i = 0; i < blocks * kBlockBytes; ++i) {
      float* pair = to + i / kBlockBytes * pitch + i % kBlockBytes * 2;
      pair[0] = values[std::to_integer<size_t>(from[i]) & 0xF];
      pair[1] = values[std::to_integer<size_t>(from[i]) >> 4];
    }
  }
}

void narrowFloats(DataType type, const float* from, int64_t count, std::byte* to) {
  if (type == DataType::Bfloat16) {
    return encodeEach<uint16_t>(0, count, to, [=](int64_t i) { return floatToBfloat16(from[i]); });
  }
  int64_t done = 0;
#ifdef __x86_64__
  done = hostIsa() != HostIsa::Portable ? encodeHalvesWithF16c(from, count, to) : 0;
#endif
  encodeEach<uint16_t>(done, count, to, [=](int64_t i) { return floatToHalf(from[i]); });
}

void quantise(DataType type, const float* from, const uint64_t* words, int64_t count, std::byte* to) {
  if (isMinifloat(type)) {
    for (int64_t i = 0; i < count; ++i) {
      to[i] = std::byte{nearestMinifloat(type, scaledSum(from[i], words[i]))};
    }
    return;
  }
  if (type == DataType::Float) {
    return encodeEach<float>(0, count, to, [=](int64_t i) { return scaledSum(from[i], words[i]); });
  }
  if (bitsOf(type) == 8) {
    return encodeEach<uint8_t>(0, count, to, [=](int64_t i) {
      const float whole = std::nearbyint(std::min(std::max(scaledSum(from[i], words[i]), -256.0F), 255.0F));
      const int32_t lowest = lowestOf(words[i]);
      return std::min(std::max(static_cast<int32_t>(whole) + offsetOf(words[i]), lowest), lowest + 255);
    });
  }
  const float largest = type == DataType::Half ? kLargestHalf : INFINITY;
  std::array<float, 64> scaled{};
  for (int64_t done = 0; done < count; done += std::ssize(scaled)) {
    const int64_t part = std::min(count - done, std::ssize(scaled));
    encodeEach<float>(0, part, reinterpret_cast<std::byte*>(scaled.data()), [=](int64_t i) {
      return std::min(std::max(scaledSum(from[done + i], words[done + i]), -largest), largest);
    });
    narrowFloats(type, scaled.data(), part, to + 2 * done);
  }
}

int32_t preShift(int32_t sum, uint64_t word) {
  return (word >> 36 & 1) == 0 ? sum : std::clamp(sum >> ((word >> 32 & 0xF) + 1), -32768, 32767);
}

}  // namespace kfcheck
