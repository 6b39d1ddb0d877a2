#include "model/cube/transpose.h"

#include <utility>

#include "model/cube/host_isa.h"

namespace kfcheck {
namespace {

constexpr int64_t kChunkBytes = 16;

/// A square of as many elements as fit in 16 bytes each way, which every host can shuffle.
template <class Lane>
struct Patch {
  static constexpr int64_t kSide = kChunkBytes / sizeof(Lane);
  using Row [[gnu::vector_size(kChunkBytes)]] = Lane;

  template <size_t Half, size_t... Index>
  KFCHECK_INLINE static Row zip(Row left, Row right, std::index_sequence<Index...> /*lanes*/) {
    return __builtin_shufflevector(left, right, (Index / 2 + Half * kSide / 2 + Index % 2 * kSide)...);
  }

  // Zipping the upper half of the rows with the lower half rotates the bits of (row, column) by one.
  KFCHECK_INLINE static void transpose(std::byte* to, int64_t toPitch, const std::byte* from) {
    Row rows[kSide];
#pragma unroll
    for (int64_t i = 0; i < kSide; ++i) {
      std::memcpy(&rows[i], from + i * kBlockBytes, kChunkBytes);
    }
#pragma unroll
    for (int64_t round = 1; round < kSide; round *= 2) {
      Row zipped[kSide];
#pragma unroll
      for (int64_t i = 0; i < kSide / 2; ++i) {
        zipped[2 * i] = zip<0>(rows[i], rows[i + kSide / 2], std::make_index_sequence<kSide>());
        zipped[2 * i + 1] = zip<1>(rows[i], rows[i + kSide / 2], std::make_index_sequence<kSide>());
      }
      std::memcpy(rows, zipped, sizeof rows);
    }
#pragma unroll
    for (int64_t i = 0; i < kSide; ++i) {
      std::memcpy(to + i * toPitch, &rows[i], kChunkBytes);
    }
  }
};

/// Calls `body` with the Patch for a width of 8 bits or more.
template <class Body>
void withPatch(int64_t bits, const Body& body) {
  if (bits == 8) {
    body(Patch<uint8_t>{});
  } else if (bits == 16) {
    body(Patch<uint16_t>{});
  } else {
    body(Patch<uint32_t>{});
  }
}

int64_t byteInSquare(const Square& square, int64_t row, int64_t byteInRow) {
  return square.first + ((row >> 4) + (byteInRow >> 5)) * square.pitch + (row & 15) * kBlockBytes + (byteInRow & 31);
}

void transposeMasks(const Square& to, const Square& from, int64_t bits) {
  const int64_t side = bits == 32 ? kFractalSide : 256 / bits;
  const int64_t blocksPerRow = bits == 32 ? 2 : 1;
  const auto rowMask = [&](const Square& square, int64_t row) {
    const uint64_t right = blocksPerRow == 2 ? square.window.mask(byteInSquare(square, row, kBlockBytes)) : kWholeBlock;
    return right << 32 | square.window.mask(byteInSquare(square, row, 0));
  };
  const auto bytesOfElement = [&](int64_t index) { return uint64_t{firstBytes((bits + 7) / 8)} << (index * bits / 8); };

  // Rows that are missing altogether are the usual case, and cost every new row the same bytes.
  uint64_t missingEverywhere = 0;
  std::array<uint8_t, 64> ragged{};
  size_t raggedCount = 0;
  for (int64_t row = 0; row < side; ++row) {
    const uint64_t mask = rowMask(from, row);
    if (mask == ~uint64_t{0}) {
      continue;
    }
    if (mask << (blocksPerRow == 2 ? 0 : 32) == 0) {
      missingEverywhere |= bytesOfElement(row);
    } else {
      ragged[raggedCount++] = static_cast<uint8_t>(row);
    }
  }
  for (int64_t row = 0; row < side; ++row) {
    uint64_t missing = missingEverywhere;
    for (size_t i = 0; i < raggedCount; ++i) {
      missing |= (~rowMask(from, ragged[i]) & bytesOfElement(row)) != 0 ? bytesOfElement(ragged[i]) : 0;
    }
    for (int64_t block = 0; block < blocksPerRow; ++block) {
      to.window.setMask(byteInSquare(to, row, block * kBlockBytes), static_cast<BlockMask>(~missing >> 32 * block));
    }
  }
}

bool isWhollyDefined(const Square& square, int64_t fractals) {
  BlockMask all = kWholeBlock;
  for (int64_t fractal = 0; fractal < fractals; ++fractal) {
    all &= square.window.commonMask(square.first + fractal * square.pitch, kFractalSide);
  }
  return all == kWholeBlock;
}

}  // namespace

void transposeSquare(const Square& to, const Square& from, int64_t bits) {
  if (bits == 4) {
    constexpr int64_t kSide = 64;
    for (int64_t i = 0; i < kSide * kSide; ++i) {
      const uint32_t value = from.window.element(2 * byteInSquare(from, i % kSide, 0) + i / kSide, 4);
      to.window.setElement(2 * byteInSquare(to, i / kSide, 0) + i % kSide, 4, value);
    }
  } else {
    withPatch(bits, [&]<class Lane>(Patch<Lane> patch) {
      constexpr int64_t kPatches = sizeof(Lane) == 4 ? 4 : 2;
      for (int64_t i = 0; i < kPatches; ++i) {
        for (int64_t j = 0; j < kPatches; ++j) {
          patch.transpose(to.window.data(byteInSquare(to, j * patch.kSide, i * kChunkBytes)), kBlockBytes,
                          from.window.data(byteInSquare(from, i * patch.kSide, j * kChunkBytes)));
        }
      }
    });
  }
  if (!isWhollyDefined(from, fractalsPerSquare(bits))) {
    return transposeMasks(to, from, bits);
  }
  for (int64_t fractal = 0; fractal < fractalsPerSquare(bits); ++fractal) {
    to.window.setMasks(to.first + fractal * to.pitch, kFractalSide, kWholeBlock);
  }
}

void transposeFractal(std::byte* to, const std::byte* from, int64_t bits) {
  if (bits == 4) {
    // The low nibbles of a byte column make one new row, and the high nibbles the next.
    constexpr int64_t kRowBytes = kFractalSide / 2;
    for (int64_t column = 0; column < kBlockBytes; ++column) {
      for (int64_t pair = 0; pair < kRowBytes; ++pair) {
        const std::byte upper = from[2 * pair * kBlockBytes + column];
        const std::byte lower = from[(2 * pair + 1) * kBlockBytes + column];
        to[2 * column * kRowBytes + pair] = (upper & std::byte{0xF}) | lower << 4;
        to[(2 * column + 1) * kRowBytes + pair] = upper >> 4 | (lower & std::byte{0xF0});
      }
    }
    return;
  }
  withPatch(bits, [&]<class Lane>(Patch<Lane> patch) {
    constexpr int64_t kPitch = kFractalSide * sizeof(Lane);
    for (int64_t i = 0; i < kFractalSide / patch.kSide; ++i) {
      for (int64_t j = 0; j < 2; ++j) {
        patch.transpose(to + j * patch.kSide * kPitch + i * kChunkBytes, kPitch,
                        from + i * patch.kSide * kBlockBytes + j * kChunkBytes);
      }
    }
  });
}

}  // namespace kfcheck
