#include "harness/scenario/cube_forms.h"

#include <algorithm>
#include <stdexcept>

namespace kfcheck {
namespace {

template <class Params>
std::vector<CubeField> fieldsOf() {
  std::vector<CubeField> fields;
  const Params params;
  Params::fields(params, [&](const char* name, int64_t value, int64_t lowest, int64_t highest) {
    fields.push_back({name, value, lowest, highest});
  });
  return fields;
}

/// Each constructor is the names of its arguments, with spaces between.
CubeStructSpec structSpec(std::string_view name, std::vector<CubeField> fields,
                          const std::vector<std::string>& constructors, std::optional<Chip> chip = std::nullopt) {
  CubeStructSpec spec{name, std::move(fields), {}, chip};
  for (const std::string_view arguments : constructors) {
    CubeConstructor& constructor = spec.constructors.emplace_back();
    for (size_t begin = 0, end = 0; begin < arguments.size(); begin = end + 1) {
      end = std::min(arguments.size(), arguments.find(' ', begin));
      constructor.fields.push_back(spec.find(arguments.substr(begin, end - begin)).value());
    }
  }
  return spec;
}

std::vector<CubeStructSpec> makeStructSpecs() {
  constexpr Chip kNewer = Chip::Ascend3510;
  const std::string pads = "padList[0] padList[1] padList[2] padList[3] ";
  const std::string filter = "strideW strideH filterW filterH dilationFilterW dilationFilterH ";
  const std::string squares = "startIndex repeatTimes srcStride dstGap dstFracGap";
  const std::string window =
      pads + "l1H l1W channelSize kExtension mExtension kStartPt mStartPt " + filter + "enTranspose enSmallK padValue";
  const std::string repeat = "repeatStride repeatTime repeatMode";
  const std::string sizes = "nSize mSize srcStride dstStride reluEn";
  const std::string output = sizes + " quantPre deqScalar ndNum srcNdStride dstNdStride unitFlag";
  std::vector<CubeField> fmatrix = fieldsOf<FeatureMap>();
  fmatrix.push_back({"fmatrixMode", 0, 0, 1});
  std::vector<CubeField> withStride = fieldsOf<RepeatParams>();
  withStride.pop_back();

  std::vector<CubeStructSpec> specs{
      structSpec("LoadData2DParams", fieldsOf<Load2dParams>(),
                 {"startIndex repeatTimes srcStride sid dstGap ifTranspose addrMode"}),
      structSpec("LoadData2DParamsV2", fieldsOf<Load2dV2Params>(),
                 {"mStartPosition kStartPosition mStep kStep srcStride dstStride ifTranspose sid"}),
      structSpec("LoadData2DMxParams", fieldsOf<LoadMxParams>(),
                 {"xStartPosition yStartPosition xStep yStep srcStride dstStride"}, kNewer),
      structSpec("LoadData2dTransposeParams", fieldsOf<TransposeParams>(), {squares, squares + " addrMode"}),
      structSpec("LoadData2dTransposeParamsV2", fieldsOf<TransposeV2Params>(),
                 {squares + " srcFracGap", squares + " srcFracGap addrMode"}),
      structSpec("LoadData3DParamsV1", fieldsOf<Load3dV1Params>(),
                 {pads + "l1H l1W c1Index fetchFilterW fetchFilterH leftTopW leftTopH " + filter +
                  "jumpStride repeatMode repeatTime cSize padValue"}),
      structSpec("LoadData3DParamsV2", fieldsOf<Load3dV2Params>(),
                 {window, window + " filterSizeW filterSizeH fMatrixCtrl"}),
      structSpec("LoadData3DParamsV2Pro", fieldsOf<Load3dProParams>(),
                 {"channelSize enTranspose enSmallK filterSizeW filterSizeH fMatrixCtrl extConfig filterConfig"}),
      structSpec("LoadDataRepeatParam", fieldsOf<RepeatParams>(), {repeat, repeat + " dstStride"}),
      structSpec("LoadDataRepeatParamWithStride", withStride, {repeat + " dstStride"}, kNewer),
      structSpec(
          "MmadParams", fieldsOf<MmadParams>(),
          {"m n k unitFlag cmatrixSource cmatrixInitVal", "m n k isBias fmOffset enSsparse enWinogradA enWinogradB"}),
      structSpec("InitConstValueParams", fieldsOf<FillParams>(),
                 {"repeatTimes initValue", "repeatTimes blockNum dstGap initValue"}),
      structSpec("LoadImageToLocalParams", fieldsOf<ImageParams>(),
                 {"horizSize vertSize horizStartPos vertStartPos srcHorizSize topPadSize botPadSize leftPadSize "
                  "rightPadSize"}),
      structSpec("CheckLocalMemoryIAParam", fieldsOf<WatchParams>(),
                 {"enableBit startAddr endAddr isScalarRead isScalarWrite isVectorRead isVectorWrite isMteRead "
                  "isMteWrite isEnable"}),
      structSpec("DataCopyParams", fieldsOf<BurstParams>(), {"blockCount blockLen srcStride dstStride"}),
      structSpec("Nd2NzParams", fieldsOf<NdToNzParams>(),
                 {"ndNum nValue dValue srcNdMatrixStride srcDValue dstNzC0Stride dstNzNStride dstNzMatrixStride"}),
      structSpec("FixpipeParams", fieldsOf<FixpipeParams>(), {"m n"}),
      structSpec("FixpipeParamsV220", fieldsOf<FixpipeV220Params>(), {sizes, output, output + " isChannelSplit"}),
      structSpec("AippParams", fieldsOf<AippParams>(), {"format"}),
      structSpec("IsResetLoad3dConfig", {{"isSetFMatrix", 1, 0, 1}, {"isSetPadding", 1, 0, 1}},
                 {"isSetFMatrix isSetPadding"}),
      structSpec("", fmatrix, {"l1H l1W " + pads, "l1H l1W " + pads + "fmatrixMode"}),
      structSpec("", {{"count", -1, -1, UINT32_MAX}}, {"count"}),
      structSpec("", {{"value", 0, 0, UINT32_MAX}}, {"value"}),
      structSpec("", {{"padValue", 0, 0, UINT32_MAX}}, {"padValue"}),
      structSpec("", {{"enable", 0, 0, 1}, {"mode", 0, 0, 1}}, {"enable", "enable mode"}),
      structSpec("", {{"config", 1, 0, 1}}, {"config"}),
  };
  const auto restrict = [&](CubeStruct kind, std::string_view field, Chip chip) {
    CubeStructSpec& spec = specs[ordinal(kind)];
    spec.fields[spec.find(field).value()].chip = chip;
  };
  restrict(CubeStruct::Mmad, "disableGemv", kNewer);
  restrict(CubeStruct::Repeat, "dstStride", kNewer);
  restrict(CubeStruct::Repeat, "reserved", Chip::Ascend2201);
  specs[ordinal(CubeStruct::Repeat)].constructors[0].chip = Chip::Ascend2201;
  specs[ordinal(CubeStruct::Repeat)].constructors[1].chip = kNewer;
  return specs;
}

}  // namespace

Words<DataType> words(DataType /*tag*/) {
  static const std::vector<Word<DataType>> all = [] {
    using enum DataType;
    std::vector<Word<DataType>> list;
    for (size_t i = 0; i < kDataTypeCount; ++i) {
      list.push_back({kDataTypes[i].name, static_cast<DataType>(i)});
    }
    for (const Word<ElementType>& word : words(ElementType{}).subspan(ordinal(Uint64) + 1)) {
      list.push_back({word.spelling, static_cast<DataType>(word.value)});
    }
    list.insert(list.end(), {{"int16_t", Int16},
                             {"uint16_t", Uint16},
                             {"uint32_t", Uint32},
                             {"fp8_e4m3fn_t", Fp8E4m3},
                             {"fp8_e4m3", Fp8E4m3},
                             {"fp8_e5m2_t", Fp8E5m2},
                             {"hifloat8_t", Hifloat8},
                             {"fp4x2_e2m1_t", Fp4E2m1},
                             {"fp4_e2m1", Fp4E2m1},
                             {"fp4x2_e1m2_t", Fp4E1m2},
                             {"fp4_e1m2", Fp4E1m2},
                             {"fp8_e8m0_t", Fp8E8m0}});
    return list;
  }();
  return all;
}

Words<Space> words(Space /*tag*/) {
  using enum Space;
  static constexpr auto kWords = std::to_array<Word<Space>>(
      {{"GM", Gm},          {"A1", L1},          {"A2", L0a},        {"B2", L0b},       {"CO1", L0c},
       {"C2", BiasTable},   {"UB", Ub},          {"B1", L1},         {"C1", L1},        {"TSCM", L1},
       {"L1", L1},          {"L0A", L0a},        {"L0B", L0b},       {"L0C", L0c},      {"BT", BiasTable},
       {"VECIN", Ub},       {"VECOUT", Ub},      {"VECCALC", Ub},    {"ASCEND_UB", Ub}, {"ASCEND_CB", L1},
       {"ASCEND_L0A", L0a}, {"ASCEND_L0B", L0b}, {"ASCEND_L0C", L0c}});
  return kWords;
}

std::optional<size_t> CubeStructSpec::find(std::string_view field) const {
  const auto found = std::find_if(fields.begin(), fields.end(),
                                  [&](const CubeField& known) { return equalIgnoringCase(known.name, field); });
  return found == fields.end() ? std::nullopt : std::optional(static_cast<size_t>(found - fields.begin()));
}

FieldValues CubeStructSpec::defaults() const {
  FieldValues values{};
  std::transform(fields.begin(), fields.end(), values.begin(), [](const CubeField& field) { return field.fallback; });
  return values;
}

std::span<const CubeStructSpec> cubeStructs() {
  static const std::vector<CubeStructSpec> specs = makeStructSpecs();
  return specs;
}

std::span<const CubeOpSpec> cubeOps() {
  constexpr bool kWrites = true;
  static const std::vector<CubeOpSpec> specs{
      {"LoadData", 2, 2, {CubeStruct::Load2d}, kWrites},
      {"LoadData", 2, 2, {CubeStruct::Load2dV2}, kWrites},
      {"LoadData", 3, 3, {CubeStruct::Load2dV2, CubeStruct::LoadMx}, kWrites},
      {"LoadData", 2, 2, {CubeStruct::Load3dV1, CubeStruct::Resets}, kWrites},
      {"LoadData", 2, 2, {CubeStruct::Load3dV2, CubeStruct::Resets}, kWrites},
      {"LoadData", 2, 2, {CubeStruct::Load3dPro}, kWrites},
      {"LoadDataWithStride", 2, 2, {CubeStruct::Load3dV2, CubeStruct::Resets}, kWrites},
      {"LoadDataWithTranspose", 2, 2, {CubeStruct::Transpose}, kWrites},
      {"LoadDataWithTranspose", 2, 2, {CubeStruct::TransposeV2}, kWrites},
      {"Mmad", 3, 4, {CubeStruct::Mmad}, kWrites},
      {"MmadMx", 3, 4, {CubeStruct::Mmad}, kWrites},
      {"InitConstValue", 1, 1, {CubeStruct::Fill}, kWrites},
      {"LoadImageToLocal", 1, 1, {CubeStruct::Image}, kWrites},
      {"DataCopy", 2, 2, {CubeStruct::Count}, kWrites},
      {"DataCopy", 2, 2, {CubeStruct::Burst}, kWrites},
      {"DataCopy", 2, 2, {CubeStruct::NdToNz}, kWrites},
      {"Fixpipe", 2, 3, {CubeStruct::Fixpipe}, kWrites},
      {"SetFmatrix", 0, 0, {CubeStruct::Fmatrix}},
      {"SetLoadDataPaddingValue", 0, 0, {CubeStruct::PadValue}},
      {"SetLoadDataBoundary", 0, 0, {CubeStruct::Value}},
      {"SetLoadDataRepeat", 0, 0, {CubeStruct::Repeat}},
      {"SetLoadDataRepeatWithStride", 0, 0, {CubeStruct::RepeatWithStride}},
      {"SetAippFunctions", 1, 2, {CubeStruct::Aipp}},
      {"CheckLocalMemoryIA", 0, 0, {CubeStruct::Watch}},
      {"SetHF32Mode", 0, 0, {CubeStruct::Hf32}},
      {"SetAtomicNone", 0, 0, {}},
      {"SetAtomicAdd", 0, 0, {}},
      {"SetAtomicMax", 0, 0, {}},
      {"SetAtomicMin", 0, 0, {}},
      {"Read", 1, 1, {CubeStruct::Count}},
      {"Write", 1, 1, {CubeStruct::Count}},
      {"Fixpipe", 2, 3, {CubeStruct::FixpipeV220, CubeStruct::FixpipeConfig}, kWrites},
  };
  return specs;
}

}  // namespace kfcheck
