// Conversions on chip 2201. The name of each gives its types and its rounding, as in vconv_f322f16r.
#include <fmt/core.h>

#include <algorithm>

#include "harness/kernel/vector/decoder_groups.h"
#include "model/cube/numbers.h"

namespace kfcheck::kernel {
namespace {

struct ConversionRow {
  const char* types;
  DataType from;
  DataType to;
  /// The letters that may follow. A space stands for none, which rounds to nearest.
  std::string_view roundings;
};

constexpr std::initializer_list<ConversionRow> kConversions{
    {"bf162f32", DataType::Bfloat16, DataType::Float, " "},
    {"bf162s32", DataType::Bfloat16, DataType::Int32, "rafcz"},
    {"f162f32", DataType::Half, DataType::Float, " "},
    {"f162s4", DataType::Half, DataType::Int4, " rafcz"},
    {"f162s8", DataType::Half, DataType::Int8, " rafcz"},
    {"f162u8", DataType::Half, DataType::Uint8, " rafcz"},
    {"f162s16", DataType::Half, DataType::Int16, "rafcz"},
    {"f162s32", DataType::Half, DataType::Int32, "rafcz"},
    {"f322bf16", DataType::Float, DataType::Bfloat16, "rafczo"},
    {"f322f16", DataType::Float, DataType::Half, " rafczo"},
    {"f322f32", DataType::Float, DataType::Float, "rafcz"},
    {"f322s16", DataType::Float, DataType::Int16, " rafcz"},
    {"f322s32", DataType::Float, DataType::Int32, "rafcz"},
    {"f322s64", DataType::Float, DataType::Uint64, "rafcz"},
    {"s42f16", DataType::Int4, DataType::Half, " "},
    {"s82f16", DataType::Int8, DataType::Half, " "},
    {"u82f16", DataType::Uint8, DataType::Half, " "},
    {"s162f16", DataType::Int16, DataType::Half, " rafcz"},
    {"s162f32", DataType::Int16, DataType::Float, " "},
    {"s322f32", DataType::Int32, DataType::Float, " rafcz"},
    {"s322s16", DataType::Int32, DataType::Int16, " "},
    {"s322s64", DataType::Int32, DataType::Uint64, " "},
    {"s642f32", DataType::Uint64, DataType::Float, "rafcz"},
    {"s642s32", DataType::Uint64, DataType::Int32, " "},
};

simd::Rounding roundingOf(char letter) {
  constexpr std::string_view kLetters = "rafczo";
  return letter == ' ' ? simd::Rounding::NearestEven : static_cast<simd::Rounding>(kLetters.find(letter));
}

struct ConversionOperands {
  simd::Operand to;
  simd::Operand from;
  simd::Selection selection;

  ConversionOperands(Issuer& core, const Instruction& in, DataType source, DataType result)
      : to(destinationOf(in, 0, result, {3, 5, 16})),
        from(sourceOf(in, 1, source, {4, 6, 16})),
        selection(maskOf(core).select(in.field(2, 8), std::min(simd::laneCount(source), simd::laneCount(result)))) {
    in.requireCount(7);
  }
};

void decodeConversion(const ConversionRow& row, simd::Rounding rounding, Issuer& core, const Instruction& in) {
  const simd::Conversion conversion{rounding, conversionSaturates(core, row.to), row.from == row.to};
  issueToVectorPipe(core, [=, operands = ConversionOperands(core, in, row.from, row.to)](CubeState& state) {
    simd::convertRepeats(state, operands.to, operands.from, operands.selection, conversion);
  });
}

void decodeScaleToHalves(Issuer& core, const Instruction& in) {
  const float scale = halfToFloat(static_cast<uint16_t>(core.unit<VectorUnit>().dequantisation));
  const bool saturates = conversionSaturates(core, DataType::Half);
  issueToVectorPipe(core,
                    [=, operands = ConversionOperands(core, in, DataType::Int32, DataType::Half)](CubeState& state) {
                      simd::scaleToHalves(state, operands.to, operands.from, operands.selection, scale, saturates);
                    });
}

/// The register holds one word for all lanes, or the number of the block of UB at which sixteen begin.
void decodeQuantise(bool wordsAreInUb, bool toUpperHalves, Issuer& core, const Instruction& in) {
  const uint64_t setting = core.unit<VectorUnit>().dequantisation;
  issueToVectorPipe(
      core, [=, operands = ConversionOperands(core, in, DataType::Int16, DataType::Int8)](CubeState& state) {
        simd::QuantisationWords words;
        const simd::Lanes given = wordsAreInUb
                                      ? simd::loadBytes(state, DataType::Uint64, bitField(setting, 0, 14) * kBlockBytes,
                                                        sizeof words, kBlockBytes)
                                      : simd::Lanes::filled(DataType::Uint64, setting);
        std::memcpy(words.data(), given.bytes.data(), sizeof words);
        simd::quantiseToBytes(state, operands.to, operands.from, operands.selection, words, toUpperHalves);
      });
}

}  // namespace

std::vector<Decoder> conversionDecoders() {
  std::vector<Decoder> decoders{withoutResult("vconv_deq", decodeScaleToHalves),
                                withoutResult("vconv_deqs162b8l", std::bind_front(decodeQuantise, false, false)),
                                withoutResult("vconv_deqs162b8h", std::bind_front(decodeQuantise, false, true)),
                                withoutResult("vconv_vdeqs162b8l", std::bind_front(decodeQuantise, true, false)),
                                withoutResult("vconv_vdeqs162b8h", std::bind_front(decodeQuantise, true, true))};
  for (const ConversionRow& row : kConversions) {
    for (const char letter : row.roundings) {
      decoders.push_back(withoutResult(fmt::format("vconv_{}{}", row.types, std::string(letter == ' ' ? 0 : 1, letter)),
                                       std::bind_front(decodeConversion, row, roundingOf(letter))));
    }
  }
  return decoders;
}

}  // namespace kfcheck::kernel
