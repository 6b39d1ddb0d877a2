#include "harness/foreign/instance_source.h"

#include <fmt/core.h>

namespace kfcheck {
namespace {

std::string operandType(OperandType type) {
  constexpr std::array kPositions{"GM", "VECIN", "TSCM"};
  constexpr std::array kElements{"half",    "bfloat16_t",       "float",   "int8_t",
                                 "uint8_t", "AscendC::int4b_t", "int32_t", "uint64_t"};
  return fmt::format("AscendC::MatmulType<AscendC::TPosition::{}, CubeFormat({}), {}, {}, LayoutMode({}), {}>",
                     kPositions[ordinal(type.position)], ordinal(type.format), kElements[ordinal(type.element)],
                     type.isTrans, ordinal(type.layout), type.ibShare);
}

// By name, on top of the release's own defaults, since its fields differ in number and in order.
std::string declareConfig(const MatmulConfig& config, std::string_view name, ConfigFields fields) {
  std::string body;
  for (const auto& [key, member] : configSwitches()) {
    body += fmt::format("c.{} = {}; ", key, config.*member);
  }
  for (const auto& [field, base] : templateSwitches()) {
    body += fmt::format("c.{} = {}; ", field, config.base == base);
  }
  for (const GivenOption& option : fields == ConfigFields::All ? givenOptions(config) : std::vector<GivenOption>()) {
    body += fmt::format("c.{} = {}; ", option.name, option.value);
  }
  body += fmt::format(
      "c.baseMN = {}U; c.singleCoreMN = {}U; c.iterateMode = {}; c.iterateOrder = IterateOrder({}); c.batchMode = "
      "BatchMode({});",
      config.baseMN, config.singleCoreMN, config.iterateMode, ordinal(config.iterateOrder), ordinal(config.batchMode));
  return fmt::format("constexpr MatmulConfig {} = [] {{ MatmulConfig c = CFG_NORM; {} return c; }}();\n", name, body);
}

}  // namespace

std::vector<std::string> buildFlags(const Build& build) {
  std::vector<std::string> flags{fmt::format("-DMAX_MSG_COUNT={}", build.ringSlots),
                                 fmt::format("-D__CCE_AICORE__={}", build.chip == Chip::Ascend2201 ? 220 : 310)};
  // As in a vendor build, the usual ratio is the header's own default.
  if (build.mixNum != kMaxVectorCores) {
    flags.push_back(fmt::format("-D__MIX_CORE_AIC_RATION__={}", build.mixNum));
  }
  for (const auto& [macro, value] : build.defines) {
    flags.push_back(fmt::format("-D{}={}", macro, value));
  }
  return flags;
}

std::string describeInstances(std::span<const Signature> signatures, std::string_view tableType,
                              std::string_view describe, ConfigFields fields) {
  std::string configs;
  std::string entries;
  for (size_t i = 0; i < signatures.size(); ++i) {
    const Signature& signature = signatures[i];
    configs += declareConfig(signature.config, fmt::format("kfcheckConfig{}", i), fields);
    entries += fmt::format("  tables[{0}] = {1}<{2}, {3}, {4}, {5}, kfcheckConfig{0}>();\n", i, describe,
                           operandType(signature.a), operandType(signature.b), operandType(signature.c),
                           operandType(signature.bias));
  }
  return fmt::format("{}KFCHECK_EXPORT void kfcheck_describe({}* tables) {{\n{}}}\n", configs, tableType, entries);
}

std::vector<InstanceBatch> dealIntoBatches(const std::map<Build, std::set<Signature>>& wanted, size_t most) {
  std::vector<InstanceBatch> batches;
  for (const auto& [build, signatures] : wanted) {
    const size_t first = batches.size();
    const size_t count = ceilDiv(signatures.size(), most);
    batches.resize(first + count, {build});
    size_t dealt = 0;
    for (const Signature& signature : signatures) {
      batches[first + dealt++ % count].signatures.push_back(signature);
    }
  }
  return batches;
}

}  // namespace kfcheck
