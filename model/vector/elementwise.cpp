#include "model/vector/elementwise.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace kfcheck::simd {
namespace {

/// Gives each repeat's lanes of an operand or a scalar.
class SourceReader {
 public:
  SourceReader(CubeState& state, const Source& source, const Selection& selection) {
    if (const auto* scalar = std::get_if<Scalar>(&source)) {
      constant_ = Lanes::filled(scalar->type, scalar->bits);
    } else {
      stream_ = selection.open(state, std::get<Operand>(source), Use::Read);
    }
  }

  [[nodiscard]] Lanes load(int64_t repeat) const { return stream_ ? stream_->load(repeat) : constant_; }

 private:
  std::optional<Stream> stream_;
  Lanes constant_;
};

/// One bit for each lane, the repeats following each other.
Operand bitsAt(int64_t offset, size_t width) {
  return {.offset = offset, .repeatStride = static_cast<int64_t>(width / 8)};
}

uint64_t quantised(int64_t value, uint64_t word) {
  // The hardware reads ten bits of the scale's fraction.
  const auto scale = std::bit_cast<float>(static_cast<uint32_t>(word) & 0xFFFFE000U);
  const int64_t offset = static_cast<int64_t>(word << 18) >> 55;
  const bool isSigned = (word >> 46 & 1) != 0;
  const float scaled = std::clamp(std::rint(static_cast<float>(value) * scale), -256.0F, 255.0F);
  return encode(integerOf(8, isSigned), scaled + static_cast<float>(offset), {.saturates = true});
}

}  // namespace

void computeRepeats(CubeState& state, Operation operation, const Operand& to, std::span<const Source> sources,
                    const Selection& selection, bool saturates) {
  std::vector<SourceReader> readers;
  readers.reserve(sources.size());
  for (const Source& source : sources) {
    readers.emplace_back(state, source, selection);
  }
  const Stream result = selection.open(state, to, Use::Write);
  std::vector<Lanes> values(sources.size());
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    for (size_t i = 0; i < readers.size(); ++i) {
      values[i] = readers[i].load(repeat);
    }
    result.store(repeat, compute(operation, values, to.type, selection.width, saturates));
  }
}

void convertRepeats(CubeState& state, const Operand& to, const Operand& from, const Selection& selection,
                    Conversion conversion) {
  const Stream source = selection.open(state, from, Use::Read);
  const Stream result = selection.open(state, to, Use::Write);
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    result.store(repeat, convert(source.load(repeat), to.type, selection.width, conversion));
  }
}

void scaleToHalves(CubeState& state, const Operand& to, const Operand& from, const Selection& selection, float scale,
                   bool saturates) {
  const Stream source = selection.open(state, from, Use::Read);
  const Stream result = selection.open(state, to, Use::Write);
  const Scalar factor{DataType::Float, std::bit_cast<uint32_t>(scale)};
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    const std::array factors{convert(source.load(repeat), DataType::Float, selection.width, {}),
                             Lanes::filled(factor.type, factor.bits)};
    result.store(repeat, compute(Operation::Multiply, factors, to.type, selection.width, saturates));
  }
}

void quantiseToBytes(CubeState& state, const Operand& to, const Operand& from, const Selection& selection,
                     const QuantisationWords& words, bool toUpperHalves) {
  const auto byteOf = [&](size_t lane) {
    return lane / words.size() * kBytesPerBlock + lane % words.size() + (toUpperHalves ? words.size() : 0);
  };
  const auto bytesFor = [&](const LaneSet& lanes) {
    LaneSet bytes;
    for (size_t lane = 0; lane < selection.width; ++lane) {
      bytes[byteOf(lane)] = lanes[lane];
    }
    return bytesOf(bytes, 8);
  };
  const Stream source = selection.open(state, from, Use::Read);
  const Stream result(state, to, {selection.repeats, bytesFor(selection.each), bytesFor(selection.last)}, Use::Write);
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    const Lanes values = source.load(repeat);
    Lanes bytes;
    for (size_t lane = 0; lane < selection.width; ++lane) {
      bytes.set(byteOf(lane), quantised(values.integerAt(lane), words[lane % words.size()]), values.isDefined(lane));
    }
    result.store(repeat, bytes);
  }
}

void compareRepeats(CubeState& state, Comparison comparison, int64_t to, const Operand& left, const Source& right,
                    int64_t repeats) {
  const size_t width = laneCount(left.type);
  const Selection selection{repeats, width, firstLanes(width)};
  const Stream lefts = selection.open(state, left, Use::Read);
  const SourceReader rights(state, right, selection);
  const Stream result(state, bitsAt(to, width), selection.bytes(1), Use::Write);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    result.store(repeat, packFlags(compare(comparison, lefts.load(repeat), rights.load(repeat), width), width));
  }
}

Lanes compareToRegister(CubeState& state, Comparison comparison, const Operand& left, const Operand& right,
                        const Selection& selection) {
  const Stream lefts = selection.open(state, left, Use::Read);
  const Stream rights = selection.open(state, right, Use::Read);
  if (selection.repeats == 0) {
    return {};
  }
  const int64_t last = selection.repeats - 1;
  const Lanes flags = compare(comparison, lefts.load(last), rights.load(last), selection.width);
  return packFlags(select(flagsOf(selection.last), flags, {}), selection.width);
}

void selectRepeats(CubeState& state, const Operand& to, const Choices& choices, const Operand& ifRaised,
                   const Source& otherwise, const Selection& selection) {
  std::optional<Stream> stored;
  if (const auto* offset = std::get_if<int64_t>(&choices)) {
    stored.emplace(state, bitsAt(*offset, selection.width), selection.bytes(1), Use::Read);
  }
  const Stream first = selection.open(state, ifRaised, Use::Read);
  const SourceReader second(state, otherwise, selection);
  const Stream result = selection.open(state, to, Use::Write);
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    const Lanes flags = unpackFlags(stored ? stored->load(repeat) : std::get<Lanes>(choices), selection.width);
    result.store(repeat, select(flags, first.load(repeat), second.load(repeat)));
  }
}

}  // namespace kfcheck::simd
