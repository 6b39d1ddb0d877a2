#include "harness/scenario/vocabulary.h"

#include <fmt/core.h>

namespace kfcheck {

Words<ElementType> words(ElementType /*tag*/) {
  using enum ElementType;
  static constexpr auto kWords =
      std::to_array<Word<ElementType>>({{"half", Half},           {"bfloat16", Bfloat16},    {"float", Float},
                                        {"int8", Int8},           {"uint8", Uint8},          {"int4", Int4},
                                        {"int32", Int32},         {"uint64", Uint64},        {"fp8_e4m3fn", Fp8E4m3},
                                        {"fp8_e5m2", Fp8E5m2},    {"hifloat8", Hifloat8},    {"fp8_e4m3fn_t", Fp8E4m3},
                                        {"fp8_e5m2_t", Fp8E5m2},  {"hifloat8_t", Hifloat8},  {"half_t", Half},
                                        {"bfloat16_t", Bfloat16}, {"float_t", Float},        {"int8_t", Int8},
                                        {"uint8_t", Uint8},       {"int4_t", Int4},          {"int4b_t", Int4},
                                        {"int32_t", Int32},       {"uint64_t", Uint64},      {"float16", Half},
                                        {"float32", Float},       {"fp4x2_e2m1", Fp4E2m1},   {"fp4x2_e1m2", Fp4E1m2},
                                        {"fp8_e8m0", Fp8E8m0},    {"fp4x2_e2m1_t", Fp4E2m1}, {"fp4x2_e1m2_t", Fp4E1m2},
                                        {"fp8_e8m0_t", Fp8E8m0}});
  return kWords;
}

Words<Position> words(Position /*tag*/) {
  using enum Position;
  static constexpr auto kWords = std::to_array<Word<Position>>({{"GM", Gm},
                                                                {"UB", Ub},
                                                                {"TSCM", Tscm},
                                                                {"VECIN", Ub},
                                                                {"VECOUT", Ub},
                                                                {"VECCALC", Ub},
                                                                {"LCM", Ub},
                                                                {"L1", Tscm},
                                                                {"A1", Tscm},
                                                                {"B1", Tscm},
                                                                {"C1", Tscm},
                                                                {"SHM", Tscm},
                                                                {"SPM", Tscm}});
  return kWords;
}

Words<Format> words(Format /*tag*/) {
  using enum Format;
  static constexpr auto kWords = std::to_array<Word<Format>>({{"ND", Nd},
                                                              {"NZ", Nz},
                                                              {"ZN", Zn},
                                                              {"ZZ", Zz},
                                                              {"NN", Nn},
                                                              {"ND_ALIGN", NdAlign},
                                                              {"SCALAR", Scalar},
                                                              {"VECTOR", Vector},
                                                              {"COLUMN_MAJOR", ColumnMajor},
                                                              {"ROW_MAJOR", Nd}});
  return kWords;
}

Words<Layout> words(Layout /*tag*/) {
  using enum Layout;
  static constexpr auto kWords = std::to_array<Word<Layout>>(
      {{"NONE", None}, {"BSNGD", Bsngd}, {"SBNGD", Sbngd}, {"BNGS1S2", Bngs1s2}, {"NORMAL", Normal}});
  return kWords;
}

Words<Role> words(Role /*tag*/) {
  using enum Role;
  static constexpr auto kWords = std::to_array<Word<Role>>({{"A", A},
                                                            {"B", B},
                                                            {"C", C},
                                                            {"bias", Bias},
                                                            {"quantisation vector", Quant},
                                                            {"scaleA", ScaleA},
                                                            {"scaleB", ScaleB}});
  return kWords;
}

Words<Chip> words(Chip /*tag*/) {
  using enum Chip;
  static constexpr auto kWords = std::to_array<Word<Chip>>({{"2201", Ascend2201},
                                                            {"3510", Ascend3510},
                                                            {"Ascend910B", Ascend2201},
                                                            {"Ascend910C", Ascend2201},
                                                            {"Ascend910_93", Ascend2201},
                                                            {"910B", Ascend2201},
                                                            {"dav-2201", Ascend2201},
                                                            {"dav-c220", Ascend2201},
                                                            {"Ascend950", Ascend3510},
                                                            {"Ascend910_95", Ascend3510},
                                                            {"950", Ascend3510},
                                                            {"dav-3510", Ascend3510},
                                                            {"dav-c310", Ascend3510}});
  return kWords;
}

Words<TransportKind> words(TransportKind /*tag*/) {
  using enum TransportKind;
  static constexpr auto kWords =
      std::to_array<Word<TransportKind>>({{"gm", Gm}, {"ssbuf", Ssbuf}, {"SSBuffer", Ssbuf}});
  return kWords;
}

Words<ClientKind> words(ClientKind /*tag*/) {
  using enum ClientKind;
  static constexpr auto kWords = std::to_array<Word<ClientKind>>({{"shipped", Shipped}, {"intended", Intended}});
  return kWords;
}

Words<ConfigTemplate> words(ConfigTemplate /*tag*/) {
  using enum ConfigTemplate;
  static constexpr auto kWords = std::to_array<Word<ConfigTemplate>>({{"NORM", Norm},
                                                                      {"MDL", Mdl},
                                                                      {"IBSHARE_NORM", IbShareNorm},
                                                                      {"CFG_NORM", Norm},
                                                                      {"CFG_MDL", Mdl},
                                                                      {"CFG_IBSHARE_NORM", IbShareNorm},
                                                                      {"IBSHARE", IbShareNorm},
                                                                      {"SPECIAL_MDL", SpecialMdl},
                                                                      {"BASIC_BLOCK", BasicBlock},
                                                                      {"SPECIAL_BASIC_BLOCK", SpecialBasicBlock},
                                                                      {"SpecialMDL", SpecialMdl},
                                                                      {"BasicBlock", BasicBlock},
                                                                      {"SpecialBasicBlock", SpecialBasicBlock},
                                                                      {kBasicBlock128, BasicBlock},
                                                                      {"GetNormalConfig()", Norm},
                                                                      {"GetMDLConfig()", Mdl},
                                                                      {"GetSpecialMDLConfig()", SpecialMdl},
                                                                      {"GetIBShareNormConfig()", IbShareNorm},
                                                                      {"CONFIG_NORM", Norm},
                                                                      {"CONFIG_MDL", Mdl},
                                                                      {"CONFIG_SPECIALMDL", SpecialMdl},
                                                                      {"CONFIG_IBSHARE", IbShareNorm}});
  return kWords;
}

Words<IterateOrder> words(IterateOrder /*tag*/) {
  using enum IterateOrder;
  static constexpr auto kWords =
      std::to_array<Word<IterateOrder>>({{"ORDER_M", OrderM}, {"ORDER_N", OrderN}, {"UNDEF", FromTiling}});
  return kWords;
}

Words<BatchMode> words(BatchMode /*tag*/) {
  using enum BatchMode;
  static constexpr auto kWords = std::to_array<Word<BatchMode>>({{"NONE", None},
                                                                 {"BATCH_LESS_THAN_L1", LessThanL1},
                                                                 {"BATCH_LARGE_THAN_L1", LargerThanL1},
                                                                 {"SINGLE_LARGE_THAN_L1", SingleLargerThanL1}});
  return kWords;
}

Words<IterateMode> words(IterateMode /*tag*/) {
  using enum IterateMode;
  static constexpr auto kWords = std::to_array<Word<IterateMode>>({{"ITERATE_MODE_NORMAL", Normal},
                                                                   {"ITERATE_MODE_ALL", All},
                                                                   {"ITERATE_MODE_BATCH", Batch},
                                                                   {"ITERATE_MODE_N_BATCH", NBatch},
                                                                   {"ITERATE_MODE_DEFAULT", Any},
                                                                   {"NORMAL", Normal},
                                                                   {"ALL", All},
                                                                   {"BATCH", Batch},
                                                                   {"N_BATCH", NBatch},
                                                                   {"DEFAULT", Any}});
  return kWords;
}

Words<Policy> words(Policy /*tag*/) {
  using enum Policy;
  static constexpr auto kWords = std::to_array<Word<Policy>>({{"random", Random}, {"pct", Pct}});
  return kWords;
}

Words<bool MatmulConfig::*> configSwitches() {
  static constexpr auto kWords =
      std::to_array<Word<bool MatmulConfig::*>>({{"enableInit", &MatmulConfig::enableInit},
                                                 {"enableEnd", &MatmulConfig::enableEnd},
                                                 {"enableGetTensorC", &MatmulConfig::enableGetTensorC},
                                                 {"enableSetOrgShape", &MatmulConfig::enableSetOrgShape},
                                                 {"enableSetBias", &MatmulConfig::enableSetBias},
                                                 {"enableSetTail", &MatmulConfig::enableSetTail},
                                                 {"enableQuantVector", &MatmulConfig::enableQuantVector},
                                                 {"enableSetDefineData", &MatmulConfig::enableSetDefineData},
                                                 {"isNBatch", &MatmulConfig::isNBatch},
                                                 {"intrinsicsCheck", &MatmulConfig::intrinsicsCheck},
                                                 {"isBiasBatch", &MatmulConfig::isBiasBatch},
                                                 {"enableMixDualMaster", &MatmulConfig::enableMixDualMaster},
                                                 {"isPartialOutput", &MatmulConfig::isPartialOutput}});
  return kWords;
}

Words<ConfigTemplate> templateSwitches() {
  using enum ConfigTemplate;
  static constexpr auto kWords = std::to_array<Word<ConfigTemplate>>({{"doNorm", Norm},
                                                                      {"doMultiDataLoad", Mdl},
                                                                      {"doIBShareNorm", IbShareNorm},
                                                                      {"doSpecialMDL", SpecialMdl},
                                                                      {"doBasicBlock", BasicBlock},
                                                                      {"doSpecialBasicBlock", SpecialBasicBlock}});
  return kWords;
}

std::span<const ConfigOptionSpec> configOptions() {
  static const std::array<ConfigOptionSpec, ordinal(ConfigOption::Count)> specs{{
      {"basicM", INT32_MAX},
      {"basicN", INT32_MAX},
      {"basicK", INT32_MAX},
      {"singleCoreM", INT32_MAX},
      {"singleCoreN", INT32_MAX},
      {"singleCoreK", INT32_MAX},
      {"stepM", INT32_MAX},
      {"stepN", INT32_MAX},
      {"enVecND2NZ"},
      {"doMTE2Preload", 3},
      {"enUnitFlag"},
      {"isPerTensor"},
      {"hasAntiQuantOffset"},
      {"enableReuse"},
      {"enableUBReuse"},
      {"enableL1CacheUB"},
      {"scheduleType", 1, "ScheduleType", {"INNER_PRODUCT", "OUTER_PRODUCT"}},
      {"enableDoubleCache"},
      {"enableStaticPadZeros"},
      {"isA2B2Shared"},
      {"enableKdimReorderLoad"},
      {"isCO1Shared"},
      {"sharedCO1BufferSize", INT32_MAX},
      {"bmmOutMode", 2, "BatchOutMode", {"SINGLE_BATCH", "MULTI_BATCH", "DYNAMIC"}},
      {"enableL1BankConflictOptimise"},
  }};
  return specs;
}

std::vector<GivenOption> givenOptions(const MatmulConfig& config) {
  std::vector<GivenOption> given;
  for (size_t index = 0; index < configOptions().size(); ++index) {
    const ConfigOptionSpec& spec = configOptions()[index];
    const auto option = static_cast<ConfigOption>(index);
    const uint32_t value = config.options[option];
    if (!config.options.has(option)) {
      continue;
    }
    if (!spec.enumeration.empty()) {
      given.push_back({spec.name, fmt::format("{}::{}", spec.enumeration, spec.enumerators[value])});
    } else {
      given.push_back({spec.name, spec.max == 1 ? fmt::format("{}", value != 0) : std::to_string(value)});
    }
  }
  return given;
}

std::span<const std::string_view, kTilingWords> tilingFields() {
  static constexpr std::array<std::string_view, kTilingWords> kNames{"usedCoreNum",
                                                                     "M",
                                                                     "N",
                                                                     "Ka",
                                                                     "Kb",
                                                                     "singleCoreM",
                                                                     "singleCoreN",
                                                                     "singleCoreK",
                                                                     "baseM",
                                                                     "baseN",
                                                                     "baseK",
                                                                     "depthA1",
                                                                     "depthB1",
                                                                     "stepM",
                                                                     "stepN",
                                                                     "isBias",
                                                                     "transLength",
                                                                     "iterateOrder",
                                                                     "shareMode",
                                                                     "shareL1Size",
                                                                     "shareL0CSize",
                                                                     "shareUbSize",
                                                                     "batchM",
                                                                     "batchN",
                                                                     "singleBatchM",
                                                                     "singleBatchN",
                                                                     "stepKa",
                                                                     "stepKb",
                                                                     "depthAL1CacheUB",
                                                                     "depthBL1CacheUB",
                                                                     "dbL0A",
                                                                     "dbL0B",
                                                                     "dbL0C",
                                                                     "ALayoutInfoB",
                                                                     "ALayoutInfoS",
                                                                     "ALayoutInfoN",
                                                                     "ALayoutInfoG",
                                                                     "ALayoutInfoD",
                                                                     "BLayoutInfoB",
                                                                     "BLayoutInfoS",
                                                                     "BLayoutInfoN",
                                                                     "BLayoutInfoG",
                                                                     "BLayoutInfoD",
                                                                     "CLayoutInfoB",
                                                                     "CLayoutInfoS1",
                                                                     "CLayoutInfoN",
                                                                     "CLayoutInfoG",
                                                                     "CLayoutInfoS2",
                                                                     "BatchNum",
                                                                     "reserved"};
  return kNames;
}

}  // namespace kfcheck
