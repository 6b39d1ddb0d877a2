#include "properties/cube/known_answers.h"

#include <fmt/core.h>

#include "harness/cube/cube_numbers.h"
#include "harness/scenario/text/scenario_printer.h"
#include "properties/cube/program_builder.h"

namespace kfcheck {
namespace {

int64_t drawBetween(int64_t least, int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Row-major, of small integers.
struct Numbers {
  Numbers(int64_t rowCount, int64_t columnCount)
      : columns(columnCount), values(static_cast<size_t>(rowCount * columnCount)) {}

  static Numbers drawn(int64_t rows, int64_t columns) {
    Numbers result(rows, columns);
    auto seed = static_cast<uint64_t>(drawBetween(0, 1 << 20));
    std::generate(result.values.begin(), result.values.end(),
                  [&] { return static_cast<int>((seed = scramble(seed)) % 15) - 7; });
    return result;
  }
  Number& operator()(int64_t row, int64_t column) { return values[static_cast<size_t>(row * columns + column)]; }
  [[nodiscard]] int64_t rows() const { return std::ssize(values) / columns; }
  Numbers transposed() {
    Numbers result(columns, rows());
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      result(i % columns, i / columns) = (*this)(i / columns, i % columns);
    }
    return result;
  }

  int64_t columns;
  std::vector<Number> values;
};

/// C = A x B, with the loads of A or B left to the caller.
class ProductProgram : public CubeProgramBuilder {
 public:
  explicit ProductProgram(Chip chip)
      : CubeProgramBuilder(chip),
        type(*rc::gen::element(DataType::Half, DataType::Float, DataType::Int8, DataType::Bfloat16)),
        c0(elementsPerBlock(type)),
        a(tensor("a2", Space::L0a, type, c0 * 128 * 16)),
        b(tensor("b2", Space::L0b, type, c0 * 128 * 16)) {}

  [[nodiscard]] bool is3510() const { return chip() == Chip::Ascend3510; }

  /// As Nz, with `blockRows` rows in each column block.
  TensorArgument toL1(const std::string& name, const Numbers& matrix, int64_t blockRows) {
    TensorArgument l1 = tensor(name + "1", Space::L1, type, blockRows * roundUp(matrix.columns, c0));
    add(CubeOp::CopyToNz, {l1, input(name, type, matrix.values)},
        {{"nValue", matrix.rows()},
         {"dValue", matrix.columns},
         {"srcDValue", matrix.columns},
         {"dstNzC0Stride", blockRows}});
    return l1;
  }

  /// A matrix with K along its rows.
  void loadPlain(const std::string& name, const TensorArgument& to, const Numbers& matrix) {
    const int64_t bands = fractalsFor(matrix.rows());
    const int64_t blocks = ceilDiv(matrix.columns, c0);
    const TensorArgument l1 = toL1(name, matrix, 16 * bands);
    if (is3510()) {
      add(CubeOp::Load2dV2, {to, l1},
          {{"mStep", bands}, {"kStep", blocks}, {"srcStride", bands}, {"dstStride", bands}});
    }
    for (int64_t band = 0; !is3510() && band < bands; ++band) {
      add(CubeOp::Load2d, {to + band * 16 * c0 * (to == a ? blocks : 1), l1},
          {{"startIndex", band}, {"repeatTimes", blocks}, {"srcStride", bands}, {"dstGap", to == a ? 0 : bands - 1}});
    }
  }

  KnownAnswer multiply(const Numbers& expected, int64_t k) {
    const int64_t m = expected.rows();
    const int64_t n = expected.columns;
    const TensorArgument sums = tensor("c0", Space::L0c, accumulatorOf(type), fractalsFor(m) * fractalsFor(n) * 256);
    add(CubeOp::Mmad, {sums, a, b}, {{"m", m}, {"n", n}, {"k", k}});
    add(CubeOp::Fixpipe, {tensor("c", Space::Gm, accumulatorOf(type), m * n), sums}, {{"m", m}, {"n", n}});
    return {finish(), {expected.values.begin(), expected.values.end()}};
  }

  const DataType type;
  const int64_t c0;
  const TensorArgument a;
  const TensorArgument b;
};

struct ConvolutionAxis {
  int64_t taps = drawBetween(1, 3), dilation = drawBetween(1, 2), stride = drawBetween(1, 3);
  int64_t before = drawBetween(0, 2), after = drawBetween(0, 2);
  /// At least two places, because Mmad takes a single row as a vector.
  int64_t size = std::max<int64_t>(1, (taps - 1) * dilation + 1 + stride - before - after) + drawBetween(0, 3);

  [[nodiscard]] int64_t places() const { return (size + before + after - (taps - 1) * dilation - 1) / stride + 1; }
  [[nodiscard]] int64_t pixel(int64_t place, int64_t tap) const { return place * stride + tap * dilation - before; }
};

KnownAnswer drawConvolution(Chip chip) {
  ProductProgram program(chip);
  const ConvolutionAxis down;
  const ConvolutionAxis across;
  const int64_t c0 = program.c0;
  const int64_t channels = c0 * drawBetween(1, 2);
  const int64_t padValue = drawBetween(-2, 2);
  const int64_t taps = down.taps * across.taps;
  const int64_t places = down.places() * across.places();
  Numbers image = Numbers::drawn(down.size * across.size, channels);
  Numbers weights = Numbers::drawn(drawBetween(1, 20), channels * taps);
  Numbers expected(places, weights.rows());
  for (int64_t place = 0; place < places; ++place) {
    for (int64_t k = 0; k < weights.columns; ++k) {
      const int64_t tap = k / c0 % taps;
      const int64_t y = down.pixel(place / across.places(), tap / across.taps);
      const int64_t x = across.pixel(place % across.places(), tap % across.taps);
      const bool inside = y >= 0 && y < down.size && x >= 0 && x < across.size;
      for (int64_t filter = 0; filter < weights.rows(); ++filter) {
        expected(place, filter) +=
            weights(filter, k) * (inside ? image(y * across.size + x, k / (c0 * taps) * c0 + k % c0) : padValue);
      }
    }
  }
  if (program.is3510()) {
    program.add(CubeOp::SetRepeat, {}, {{"dstStride", fractalsFor(places)}});
  }
  program.add(CubeOp::Load3dV2, {program.a, program.toL1("image", image, image.rows())},
              {{"l1H", down.size},
               {"l1W", across.size},
               {"padList[0]", across.before},
               {"padList[1]", across.after},
               {"padList[2]", down.before},
               {"padList[3]", down.after},
               {"strideH", down.stride},
               {"strideW", across.stride},
               {"filterH", down.taps},
               {"filterW", across.taps},
               {"dilationFilterH", down.dilation},
               {"dilationFilterW", across.dilation},
               {"channelSize", channels},
               {"mExtension", places},
               {"kExtension", weights.columns},
               {"padValue", padValue}});
  program.loadPlain("weights", program.b, weights);
  return program.multiply(expected, weights.columns);
}

KnownAnswer drawRoundTrip(Chip chip) {
  ProductProgram program(chip);
  const int64_t c0 = program.c0;
  const int64_t side = std::max<int64_t>(16, c0);
  const int64_t k = side * drawBetween(1, 2);
  const int64_t n = side * drawBetween(1, 3);
  Numbers matrix = Numbers::drawn(k, n);
  Numbers identity(k, k);
  for (int64_t i = 0; i < k; ++i) {
    identity(i, i) = 1;
  }
  program.loadPlain("identity", program.a, identity);

  const int64_t way = drawBetween(0, 3);
  if (way == 1 && program.is3510()) {
    program.add(
        CubeOp::Load2dV2, {program.b, program.toL1("b", matrix, k)},
        {{"mStep", k / 16}, {"kStep", n / c0}, {"srcStride", k / 16}, {"dstStride", n / 16}, {"ifTranspose", 1}});
  } else if (way == 2 && c0 <= 16) {
    if (program.is3510()) {
      program.add(CubeOp::SetRepeat, {}, {{"dstStride", n / 16}});
    }
    program.add(CubeOp::Load3dV2, {program.b, program.toL1("b", matrix, k)},
                {{"l1H", 1}, {"l1W", k}, {"channelSize", n}, {"mExtension", k}, {"kExtension", n}});
  } else if (way != 0) {
    // One row of squares at a time.
    for (int64_t row = 0; row < k; row += side) {
      Numbers squares(side, n);
      std::copy_n(&matrix(row, 0), side * n, squares.values.begin());
      program.add(CubeOp::Transpose, {program.b + row * n, program.toL1(fmt::format("b{}_", row), squares, side)},
                  {{"repeatTimes", n / side},
                   {"srcStride", 1},
                   {"dstGap", side / 16 - 1},
                   {"dstFracGap", c0 == 8 ? n / 16 - 1 : 0}});
    }
  } else {
    program.loadPlain("b", program.b, matrix.transposed());
  }
  return program.multiply(matrix, k);
}

}  // namespace

rc::Gen<KnownAnswer> convolutions(Chip chip) {
  return rc::gen::exec([chip] { return drawConvolution(chip); });
}
rc::Gen<KnownAnswer> roundTrips(Chip chip) {
  return rc::gen::exec([chip] { return drawRoundTrip(chip); });
}

std::vector<Finding> judgeKnownAnswer(const KnownAnswer& known, CubeHeaders* headers) {
  CubeOutcome outcome = runCubeProgram(known.scenario, headers, 0);
  std::erase_if(outcome.findings, [](const Finding& finding) { return !finding.isError(); });
  const CubeOutcome::Tensor& output = outcome.tensors.back();
  for (int64_t i = 0; outcome.findings.empty() && i < output.elements; ++i) {
    const double value = valueOf(output.type, loadBits(output.bytes, storageType(output.type), i));
    if (const double expected = known.expected[static_cast<size_t>(i)]; value != expected) {
      outcome.findings.push_back(
          {.check = Check::ResultMismatch,
           .subject = "cube program",
           .message = fmt::format("Element {} of {} is {}, and should be {}.", i, output.name, value, expected)});
    }
  }
  return std::move(outcome.findings);
}

void showValue(const KnownAnswer& known, std::ostream& out) { out << printScenario(known.scenario); }

}  // namespace kfcheck
