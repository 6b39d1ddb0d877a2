#include "model/matmul/cube_unit.h"

#include <cstring>

#include "model/matmul/fixpipe.h"
#include "model/matmul/numbers.h"

namespace kfcheck {
namespace {

template <class Stored>
Stored storedAt(const std::byte* bytes, int64_t index) {
  Stored value{};
  std::memcpy(&value, bytes + index * int64_t{sizeof value}, sizeof value);
  return value;
}

int32_t nibbleAt(const std::byte* bytes, int64_t index) {
  return ((storedAt<uint8_t>(bytes, index / 2) >> (index % 2 * 4) & 0xF) ^ 8) - 8;
}

/// Consecutive elements, and where their values go.
template <class Number>
struct Run {
  const std::byte* bytes;
  int64_t first;
  int64_t count;
  Number* into;
  int64_t step;

  template <class Decode>
  void decodeWith(Decode decode) const {
    for (int64_t i = 0; i < count; ++i) {
      into[i * step] = static_cast<Number>(decode(bytes, first + i));
    }
  }
};

void decode(ElementType type, const Run<float>& run) {
  if (type == ElementType::Half) {
    run.decodeWith([](const std::byte* bytes, int64_t i) { return halfToFloat(storedAt<uint16_t>(bytes, i)); });
  } else if (type == ElementType::Bfloat16) {
    run.decodeWith([](const std::byte* bytes, int64_t i) { return bfloat16ToFloat(storedAt<uint16_t>(bytes, i)); });
  } else {
    run.decodeWith(storedAt<float>);
  }
}

void decode(ElementType type, const Run<uint32_t>& run) {
  if (type == ElementType::Int4) {
    run.decodeWith(nibbleAt);
  } else if (type == ElementType::Int8) {
    run.decodeWith(storedAt<int8_t>);
  } else if (type == ElementType::Uint8) {
    run.decodeWith(storedAt<uint8_t>);
  } else {
    run.decodeWith(storedAt<int32_t>);
  }
}

uint32_t outputBits(float sum, const Destination& to, uint64_t word, Chip /*chip*/) {
  return to.quantiser ? quantiseOutput(sum, word, to.type) : convertOutput(sum, to.type);
}

uint32_t outputBits(uint32_t sum, const Destination& to, uint64_t word, Chip chip) {
  if (!to.quantiser) {
    return sum;
  }
  const auto value = static_cast<int32_t>(sum);
  return quantiseOutput(static_cast<float>(chip == Chip::Ascend2201 ? preShift(value, word) : value), word, to.type);
}

}  // namespace

/// Fills `into` with a window of the logical matrix, row by row.
template <class Number>
void CubeUnit::load(const Source& source, Tile window, std::vector<Number>& into) {
  into.resize(static_cast<size_t>(window.height * window.width));
  if (source.scalar) {
    Number value{};
    decode(source.type, {reinterpret_cast<const std::byte*>(&*source.scalar), 0, 1, &value, 1});
    std::fill(into.begin(), into.end(), value);
    return;
  }
  const Tile stored = source.transposed ? Tile{window.column, window.row, window.width, window.height} : window;
  const int64_t rowStep = source.transposed ? 1 : window.width;
  const int64_t columnStep = source.transposed ? window.width : 1;
  const int64_t block = source.storage.blockColumns;
  const int64_t bits = bitsOf(source.type);
  for (int64_t row = 0; row < stored.height; ++row) {
    for (int64_t column = 0, count = 0; column < stored.width; column += count) {
      const int64_t at = stored.column + column;
      count = source.storage.isNz() ? std::min(stored.width - column, block - at % block) : stored.width;
      const int64_t first = source.storage.at(stored.row + row, at);
      const auto skipped = static_cast<uint64_t>(first * bits / 8);
      const Range range{source.origin + skipped, bytesOf(source.type, first + count) - skipped};
      const std::byte* bytes =
          source.copy.empty() ? core_.machine().memory().read(range).data() : &source.copy[skipped];
      const int64_t nibble = bits == 4 ? first % 2 : 0;
      decode(source.type, {bytes, nibble, count, into.data() + row * rowStep + column * columnStep, columnStep});
    }
  }
}

template <class Number>
void CubeUnit::begin(Buffers<Number>& buffers, Tile tile, const Source* bias) {
  buffers.sums.assign(static_cast<size_t>(tile.height * tile.width), 0);
  if (bias != nullptr) {
    load(*bias, {0, tile.column, 1, tile.width}, buffers.b);
    for (int64_t row = 0; row < tile.height; ++row) {
      std::copy(buffers.b.begin(), buffers.b.end(), buffers.sums.begin() + row * tile.width);
    }
  }
}

template <class Number>
void CubeUnit::multiply(Buffers<Number>& buffers, const Source& a, const Source& b, Tile tile, int64_t depth) {
  load(a, {tile.row, 0, tile.height, depth}, buffers.a);
  load(b, {0, tile.column, depth, tile.width}, buffers.b);
  if constexpr (std::is_same_v<Number, float>) {
    if (hf32_.enabled && a.type == ElementType::Float) {
      for (std::vector<float>* input : {&buffers.a, &buffers.b}) {
        for (float& value : *input) {
          value = toHf32(value, core_.machine().chip().hf32FractionBits, hf32_.tiesAway);
        }
      }
    }
  }
  buffers.sums.resize(static_cast<size_t>(tile.height * tile.width));
  for (int64_t i = 0; i < tile.height; ++i) {
    Number* __restrict sums = buffers.sums.data() + i * tile.width;
    for (int64_t k = 0; k < depth; ++k) {
      const Number left = buffers.a[static_cast<size_t>(i * depth + k)];
      const Number* __restrict right = buffers.b.data() + k * tile.width;
      for (int64_t j = 0; j < tile.width; ++j) {
        sums[j] += left * right[j];
      }
    }
  }
}

template <class Number>
void CubeUnit::output(Buffers<Number>& buffers, const Destination& destination, Tile tile) {
  // The accumulator may be another tile's, if this one's was taken over.
  std::vector<Number> sums = std::move(buffers.sums);
  sums.resize(static_cast<size_t>(tile.height * tile.width));

  std::vector<uint64_t> words(static_cast<size_t>(tile.width), destination.quantiser.value_or(Quantiser{}).scalar);
  if (destination.quantiser && destination.quantiser->vector) {
    const Range range{*destination.quantiser->vector + bytesOf(ElementType::Uint64, tile.column),
                      bytesOf(ElementType::Uint64, tile.width)};
    std::memcpy(words.data(), core_.machine().memory().read(range).data(), range.bytes);
  }

  // NZ goes out one column block at a time, and a short block is written whole.
  const int64_t stripe = destination.storage.isNz() ? destination.storage.blockColumns : tile.width;
  const uint64_t elementBytes = bytesOf(destination.type, 1);
  const Chip chip = core_.machine().launch().chip;
  for (int64_t first = 0; first < tile.width; first += stripe) {
    Transfer transfer{.destination = destination.origin + bytesOf(destination.type, destination.storage.at(0, first)),
                      .data = std::vector<std::byte>(bytesOf(destination.type, tile.height * stripe)),
                      .rows = static_cast<uint64_t>(tile.height),
                      .pitch = bytesOf(destination.type, destination.storage.rowPitch),
                      .combine = combinerFor(destination.atomic, destination.type)};
    for (int64_t i = 0; i < tile.height; ++i) {
      std::byte* out = transfer.data.data() + bytesOf(destination.type, i * stripe);
      for (int64_t j = first; j < std::min(first + stripe, tile.width); ++j) {
        const uint32_t bits =
            outputBits(sums[static_cast<size_t>(i * tile.width + j)], destination, words[static_cast<size_t>(j)], chip);
        for (uint64_t byte = 0; byte < elementBytes; ++byte) {
          *out++ = static_cast<std::byte>(uint64_t{bits} >> (8 * byte));
        }
      }
    }
    core_.issue(PipeId::Fix, std::move(transfer));
  }
  buffers.sums = std::move(sums);
}

void CubeUnit::begin(ElementType accumulator, Tile tile, const Source* bias) {
  accumulatesFloats_ = isFloating(accumulator);
  accumulatesFloats_ ? begin(floats_, tile, bias) : begin(integers_, tile, bias);
}

void CubeUnit::multiply(const Source& a, const Source& b, Tile tile, int64_t depth) {
  accumulatesFloats_ = isFloating(a.type);
  accumulatesFloats_ ? multiply(floats_, a, b, tile, depth) : multiply(integers_, a, b, tile, depth);
}

void CubeUnit::output(const Destination& destination, Tile tile) {
  accumulatesFloats_ ? output(floats_, destination, tile) : output(integers_, destination, tile);
}

}  // namespace kfcheck
