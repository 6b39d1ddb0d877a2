#include "properties/cube/cube_generator.h"

#include <algorithm>

#include "properties/cube/program_builder.h"

namespace kfcheck {
namespace {

constexpr int64_t kGeneratedBytes = 4096;
constexpr int64_t kMostSteps = 12;

class CubeGenerator {
 public:
  CubeGenerator(Choices& choices, std::span<const Chip> chips)
      : choices_(choices),
        builder_(flag() != 0 ? chips.front() : chips.back()),
        type_(chooseType()),
        c0_(elementsPerBlock(type_)) {}

  Scenario generate() {
    declareTensors();
    builder_.add(CubeOp::Copy, {l1_, global_});
    for (int64_t left = between(1, kMostSteps); left > 0; --left) {
      using Step = void (CubeGenerator::*)();
      constexpr std::array<Step, 10> kSteps{
          &CubeGenerator::load2d,   &CubeGenerator::loadRectangle, &CubeGenerator::transpose, &CubeGenerator::unfoldV1,
          &CubeGenerator::unfoldV2, &CubeGenerator::multiply,      &CubeGenerator::copy,      &CubeGenerator::fill,
          &CubeGenerator::image,    &CubeGenerator::watch};
      (this->*kSteps[static_cast<size_t>(upTo(std::ssize(kSteps) - 1))])();
    }
    Scenario scenario = builder_.finish();
    scenario.seed = byte();
    return scenario;
  }

 private:
  using Settings = CubeProgramBuilder::Settings;

  uint8_t byte() { return static_cast<uint8_t>(choices_.below(256)); }
  int64_t upTo(int64_t most) { return choices_.below(most + 1); }
  int64_t between(int64_t least, int64_t most) { return choices_.between(least, most); }
  int64_t flag() { return upTo(1); }
  int64_t rarely() { return upTo(7) == 7 ? 1 : 0; }
  [[nodiscard]] bool is3510() const { return builder_.chip() == Chip::Ascend3510; }

  DataType chooseType() {
    using enum DataType;
    constexpr std::array kOlder{Half, Float, Int8, Bfloat16, Int4, Half, Uint8, Int16};
    constexpr std::array kNewer{Half, Float, Int8, Bfloat16, Fp8E4m3, Fp8E5m2, Hifloat8, Fp4E2m1, Fp4E1m2, Half};
    return is3510() ? kNewer[byte() % kNewer.size()] : kOlder[byte() % kOlder.size()];
  }

  TensorArgument declare(const char* name, Space space, DataType type, int64_t bytes = kGeneratedBytes) {
    const bool atTop = space != Space::Gm && upTo(15) == 15;
    return builder_.tensor(name, space, type, bytes * 8 / bitsOf(type),
                           atTop ? std::optional(capacityOf(space, builder_.chip()) - bytes) : std::nullopt);
  }

  void declareTensors() {
    using enum DataType;
    const DataType sums = accumulatorOf(type_);
    global_ = declare("x", Space::Gm, type_);
    l1_ = declare("x1", Space::L1, type_);
    a_ = declare("a2", Space::L0a, type_);
    b_ = declare("b2", Space::L0b, type_);
    sums_ = declare("c0", Space::L0c, sums);
    out_ = declare("c", Space::Gm, std::array{sums, sums, Half, Bfloat16, Int8, Uint8}[byte() % 6]);
    words_ = declare("words", Space::Gm, Uint64, 256);
    const DataType bias = sums == Float && flag() != 0 ? Half : sums;
    bias_ = declare("bias", Space::Gm, bias, 128);
    biasL1_ = declare("bias1", Space::L1, bias, 128);
    table_ = declare("bias2", Space::BiasTable, sums, 128);
    scales_ = declare("scales", Space::Gm, Fp8E8m0, 256);
    scalesL1_ = declare("scales1", Space::L1, Fp8E8m0, 256);
    pixels_ = declare("pixels", Space::Gm, Uint8, 384);
    picture_ = declare("picture", is3510() ? Space::Ub : Space::L1, flag() != 0 ? Half : Int8);
  }

  TensorArgument anyL0() { return (flag() != 0 ? b_ : a_) + rarely() * 16 * c0_; }

  int64_t anyValueOf(const CubeField& field) {
    const auto span = static_cast<uint64_t>(field.highest) - static_cast<uint64_t>(field.lowest);
    const uint64_t random = choices_.word();
    return upTo(3) == 0 ? field.highest
                        : static_cast<int64_t>(static_cast<uint64_t>(field.lowest) +
                                               (span == UINT64_MAX ? random : random % (span + 1)));
  }

  /// Now and then it takes one field, or all of them, to anywhere in range, or one just outside.
  void add(CubeOp op, std::vector<TensorArgument> tensors, const Settings& settings) {
    std::vector<CubeArgument>& arguments = builder_.add(op, std::move(tensors), settings).arguments;
    const int64_t mode = upTo(15);
    if (mode < 12) {
      return;
    }
    const auto group = static_cast<size_t>(upTo(std::ssize(specOf(op).structs) - 1));
    const CubeStructSpec& spec = specOf(specOf(op).structs[group]);
    std::vector<size_t> changed{byte() % spec.fields.size()};
    if (mode >= 14) {
      changed = spec.constructors[byte() % spec.constructors.size()].fields;
    }
    for (const size_t index : changed) {
      const CubeField& field = spec.fields[index];
      const bool outside = mode == 12 && field.highest != INT64_MAX;
      const int64_t value = field.isElement()
                                ? upTo(7)
                                : (outside ? (flag() != 0 ? field.highest + 1 : field.lowest - 1) : anyValueOf(field));
      std::erase_if(arguments, [&](const CubeArgument& old) { return old.group == group && old.field == index; });
      arguments.push_back({group, index, Expr::constant(value)});
    }
  }

  void load2d() {
    const bool fromGlobal = upTo(3) == 3;
    add(CubeOp::Load2d, {fromGlobal ? l1_ : anyL0(), fromGlobal ? global_ : l1_},
        {{"startIndex", upTo(3)},
         {"repeatTimes", upTo(3)},
         {"srcStride", upTo(2)},
         {"dstGap", upTo(2)},
         {fromGlobal ? "addrMode" : "ifTranspose", fromGlobal || bitsOf(type_) == 16 ? flag() : 0}});
  }

  void loadRectangle() {
    const int64_t transposed = flag();
    const int64_t rows = between(1, 2) * (transposed != 0 ? std::max<int64_t>(1, c0_ / 16) : 1);
    const int64_t blocks = transposed != 0 && c0_ == 8 ? 2 : between(1, 2);
    add(CubeOp::Load2dV2, {anyL0(), l1_},
        {{"mStartPosition", upTo(2)},
         {"kStartPosition", upTo(1)},
         {"mStep", rows},
         {"kStep", blocks},
         {"srcStride", between(-1, 3)},
         {"dstStride", (transposed != 0 ? blocks * c0_ / 16 : rows) + upTo(1)},
         {"ifTranspose", transposed}});
  }

  void transpose() {
    Settings settings{{"startIndex", upTo(1)}, {"repeatTimes", between(1, 2)}, {"srcStride", upTo(1)},
                      {"dstGap", upTo(3)},     {"dstFracGap", upTo(1)},        {"addrMode", rarely()}};
    const bool second = is3510() && flag() != 0;
    if (second) {
      settings.push_back({"srcFracGap", upTo(1)});
    }
    add(second ? CubeOp::TransposeV2 : CubeOp::Transpose, {is3510() ? b_ : anyL0(), l1_}, settings);
  }

  Settings featureMap() {
    return {{"l1H", between(3, 7)},  {"l1W", between(3, 7)},  {"padList[0]", upTo(2)},
            {"padList[1]", upTo(2)}, {"padList[2]", upTo(2)}, {"padList[3]", upTo(2)}};
  }
  Settings filter() {
    return {{"strideW", between(1, 2)}, {"strideH", between(1, 2)},        {"filterW", between(1, 3)},
            {"filterH", between(1, 3)}, {"dilationFilterW", 1 + rarely()}, {"dilationFilterH", 1 + rarely()}};
  }
  static Settings joined(Settings first, const Settings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  void unfoldV1() {
    const Settings image = featureMap();
    add(CubeOp::Load3dV1, {anyL0(), l1_},
        joined(joined(image, filter()), {{"c1Index", rarely()},
                                         {"fetchFilterW", rarely()},
                                         {"fetchFilterH", rarely()},
                                         {"leftTopW", 2 * rarely() - image[2].value},
                                         {"leftTopH", 2 * rarely() - image[4].value},
                                         {"jumpStride", between(1, 2)},
                                         {"repeatMode", flag()},
                                         {"repeatTime", between(1, 3)},
                                         {"padValue", upTo(7)}}));
  }

  void unfoldV2() {
    if (is3510() || rarely() != 0) {
      add(is3510() && flag() != 0 ? CubeOp::SetRepeatWithStride : CubeOp::SetRepeat, {},
          {{"repeatStride", upTo(1)},
           {"repeatTime", 1 + rarely()},
           {"repeatMode", flag()},
           {"dstStride", is3510() ? between(1, 4) : 0}});
    }
    if (rarely() != 0) {
      add(CubeOp::SetBoundary, {}, {{"value", 1024 * upTo(2)}});
    }
    const int64_t right = rarely();
    const Settings options{{"channelSize", std::array<int64_t, 4>{c0_, 2 * c0_, c0_ / 2, c0_ + c0_ / 2}[byte() % 4]},
                           {"enTranspose", flag()},
                           {"fMatrixCtrl", right}};
    const Settings window{{"kExtension", c0_ * between(1, 2) - rarely()},
                          {"mExtension", 16 - 3 * rarely()},
                          {"kStartPt", c0_ * rarely()},
                          {"mStartPt", 5 * rarely()}};
    const int64_t form = upTo(3);
    if (form >= 2) {
      add(CubeOp::SetFmatrix, {}, joined(featureMap(), {{"fmatrixMode", right}}));
      add(CubeOp::SetPadValue, {}, {{"padValue", upTo(7)}});
    }
    if (form == 3) {
      const auto packed = [](const Settings& fields, int bits) {
        return std::accumulate(fields.rbegin(), fields.rend(), int64_t{0},
                               [=](int64_t word, auto field) { return word << bits | field.value; });
      };
      return add(CubeOp::Load3dPro, {anyL0(), l1_},
                 joined(options, {{"extConfig", packed(window, 16)}, {"filterConfig", packed(filter(), 8)}}));
    }
    const Settings image =
        form == 2 ? Settings{{"isSetFMatrix", 0}, {"isSetPadding", 0}} : joined(featureMap(), {{"padValue", upTo(7)}});
    add(is3510() && form == 1 ? CubeOp::LoadWithStride : CubeOp::Load3dV2, {anyL0(), l1_},
        joined(joined(image, options), joined(window, filter())));
  }

  void loadWholeInputs(bool scaled) {
    const Settings all{{"mStep", 2}, {"kStep", 4}, {"srcStride", 2}, {"dstStride", 2}};
    if (scaled) {
      builder_.add(CubeOp::Copy, {scalesL1_, scales_});
    }
    for (const TensorArgument& to : {a_, b_}) {
      if (scaled) {
        add(CubeOp::LoadMx, {to, l1_, scalesL1_},
            joined(all, {{"xStartPosition", flag()},
                         {"yStartPosition", flag()},
                         {"xStep", 2},
                         {"yStep", 2},
                         {"srcStride", 2},
                         {"dstStride", 2}}));
      } else {
        is3510() ? builder_.add(CubeOp::Load2dV2, {to, l1_}, all)
                 : builder_.add(CubeOp::Load2d, {to, l1_}, {{"repeatTimes", 8}, {"srcStride", 1}});
      }
    }
  }

  void multiply() {
    const bool scaled = isFp4(type_) || (isFp8(type_) && flag() != 0);
    if (!loaded_ || rarely() != 0) {
      loadWholeInputs(scaled);
      loaded_ = true;
    }
    const Settings shape{{"m", rarely() != 0 ? 1 : between(1, 32)}, {"n", between(1, 32)}};
    const Settings product =
        joined(shape, {{"k", scaled ? 64 * between(1, 2) : between(1, 2 * c0_) * 2 - (c0_ < 64 ? flag() : 0)},
                       {"kDirectionAlign", rarely()},
                       {"disableGemv", is3510() ? rarely() : 0}});
    if (rarely() != 0) {
      add(CubeOp::SetHf32, {}, {{"enable", flag()}, {"mode", flag()}});
    }
    const CubeOp op = scaled ? CubeOp::MmadMx : CubeOp::Mmad;
    const int64_t start = upTo(3);
    const int64_t unitFlag = 3 * rarely();
    std::vector<TensorArgument> tensors{sums_, a_, b_};
    if (start == 1) {
      add(op, tensors, product);
    } else if (start >= 2) {
      builder_.add(CubeOp::Copy, {biasL1_, bias_});
      builder_.add(CubeOp::Copy, {table_, biasL1_});
      tensors.resize(start == 3 ? 4 : 3, table_);
    }
    add(op, tensors,
        joined(
            product,
            {{"cmatrixInitVal", start == 0 ? 1 : 0}, {"cmatrixSource", start == 2 ? 1 : 0}, {"unitFlag", unitFlag}}));
    if (rarely() != 0) {
      builder_.add(static_cast<CubeOp>(ordinal(CubeOp::AtomicNone) + byte() % 4), {});
    }
    add(CubeOp::Fixpipe, flag() != 0 ? std::vector{out_, sums_, words_} : std::vector{out_, sums_},
        joined(shape, {{"nz", rarely()},
                       {"reluEn", rarely()},
                       {"dstStride", 32 * rarely()},
                       {"unitFlag", unitFlag},
                       {"deqScalar", 0x4060'3F00'0000 + (upTo(31) << 32)}}));
  }

  void copy() {
    if (flag() != 0) {
      return add(CubeOp::CopyBursts, flag() != 0 ? std::vector{l1_, global_ + 2 * upTo(3)} : std::vector{out_, l1_},
                 {{"blockCount", upTo(4)}, {"blockLen", upTo(4)}, {"srcStride", upTo(3)}, {"dstStride", upTo(3)}});
    }
    const int64_t rows = upTo(20);
    add(CubeOp::CopyToNz, {l1_, global_},
        {{"ndNum", 1 + rarely()},
         {"nValue", rows},
         {"dValue", 2 * upTo(c0_) + rarely()},
         {"srcNdMatrixStride", 2 * upTo(9)},
         {"srcDValue", 2 * between(1, 2 * c0_)},
         {"dstNzC0Stride", rows + between(1, 4)},
         {"dstNzMatrixStride", 64 * c0_}});
  }

  void fill() {
    add(CubeOp::Fill, {is3510() || flag() != 0 ? l1_ : anyL0()},
        {{"repeatTimes", upTo(3)}, {"blockNum", upTo(2)}, {"dstGap", upTo(1)}, {"initValue", between(-3, 7)}});
  }

  void image() {
    const int64_t mode = upTo(3);
    add(CubeOp::SetAipp, {pixels_},
        {{"format", upTo(3)},
         {"paddingMode", mode},
         {"cPaddingMode", flag()},
         {"paddingValueCh1", upTo(9)},
         {"dtcMeanCh0", upTo(255)}});
    add(CubeOp::LoadImage, {picture_},
        {{"horizSize", between(2, 6)},
         {"vertSize", between(2, 6)},
         {"horizStartPos", 2 * flag()},
         {"vertStartPos", 2 * flag()},
         {"srcHorizSize", 8},
         {"topPadSize", mode != 0 ? upTo(2) : 0},
         {"botPadSize", mode != 0 ? upTo(2) : 0},
         {"leftPadSize", upTo(2)},
         {"rightPadSize", upTo(2)}});
  }

  void watch() {
    add(CubeOp::Watch, {},
        {{"enableBit", upTo(3)},
         {"startAddr", upTo(40)},
         {"endAddr", upTo(40)},
         {"isMteWrite", flag()},
         {"isEnable", flag()}});
  }

  Choices& choices_;
  CubeProgramBuilder builder_;
  DataType type_;
  int64_t c0_;
  TensorArgument global_, l1_, a_, b_, sums_, out_, words_, bias_, biasL1_, table_, scales_, scalesL1_, pixels_,
      picture_;
  bool loaded_ = false;
};

}  // namespace

Scenario generateCubeScenario(Choices& choices, std::span<const Chip> chips) {
  return CubeGenerator(choices, chips).generate();
}

}  // namespace kfcheck
