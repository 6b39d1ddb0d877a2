#include "harness/foreign/instance_source.h"

#include <fmt/core.h>

#include <charconv>

namespace kfcheck {
namespace {

constexpr std::string_view kConfigPrefix = "kfcheckConfig";

std::string_view cppTypeOf(ElementType type, bool hasMinifloats) {
  constexpr std::array kElements{"half",    "bfloat16_t",       "float",   "int8_t",
                                 "uint8_t", "AscendC::int4b_t", "int32_t", "uint64_t"};
  constexpr std::array kMinifloats{"float8_e4m3_t", "float8_e5m2_t", "hifloat8_t", "float4_e2m1x2_t",
                                   "float4_e1m2x2_t"};
  if (!isMinifloat(type)) {
    return kElements[ordinal(type)];
  }
  return hasMinifloats ? kMinifloats.at(ordinal(type) - ordinal(ElementType::Fp8E4m3)) : "uint8_t";
}

std::string positionOf(OperandType type) {
  return fmt::format("AscendC::TPosition::{}", std::array{"GM", "VECIN", "TSCM"}[ordinal(type.position)]);
}

/// Only the SSBuffer transport reads it.
std::optional<std::string_view> sourceOf(OperandType type, const Build& build) {
  if (build.transport != TransportKind::Ssbuf || type.source != Position::Ub || type.position == Position::Ub) {
    return std::nullopt;
  }
  return type.position == Position::Gm ? "AscendC::TPosition::VECIN" : "AscendC::kfcheck_adapter::kFilledFromUb";
}

std::string operandType(const Signature& types, Role role, const Build& build, ConfigFields fields) {
  const OperandType type = types.operand(role);
  // A loose service is compiled once for both chips, and needs only the size. On chip 2201, rule T21 objects.
  const std::string_view element =
      cppTypeOf(type.element, fields == ConfigFields::All && build.chip == Chip::Ascend3510);
  const std::optional<std::string_view> source = sourceOf(type, build);
  if (types.isScaled && (role == Role::A || role == Role::B)) {
    constexpr std::string_view kGm = "AscendC::TPosition::GM";
    const OperandType scale = role == Role::A ? types.scaleA : types.scaleB;
    return fmt::format("AscendC::MatmulTypeWithScale<{}, {}, CubeFormat({}), {}, {}, {}, CubeFormat({}), {}, {}>",
                       positionOf(type), positionOf(scale), ordinal(type.format), element, type.isTrans,
                       source.value_or(kGm), ordinal(scale.format), scale.isTrans,
                       sourceOf(scale, build).value_or(kGm));
  }
  return fmt::format("AscendC::MatmulType<{}, CubeFormat({}), {}, {}, LayoutMode({}), {}{}{}>", positionOf(type),
                     ordinal(type.format), element, type.isTrans, ordinal(type.layout), type.ibShare,
                     source ? ", " : "", source.value_or(""));
}

// By name, on top of the release's own defaults, since its fields differ in number and in order.
std::string declareConfig(const MatmulConfig& config, std::string_view name, ConfigFields fields) {
  std::string body;
  for (const auto& [key, member] : configSwitches()) {
    // Not every release has these two.
    if (config.*member || (member != &MatmulConfig::enableMixDualMaster && member != &MatmulConfig::isPartialOutput)) {
      body += fmt::format("c.{} = {}; ", key, config.*member);
    }
  }
  for (const auto& [field, base] : templateSwitches()) {
    body += fmt::format("c.{} = {}; ", field, config.base == base);
  }
  if (fields == ConfigFields::All && !config.usesUnitFlag() && !config.options.has(ConfigOption::UnitFlag)) {
    body += "c.enUnitFlag = false; ";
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
  if (build.transport == TransportKind::Ssbuf) {
    flags.insert(flags.end(), {"-DENABLE_CV_COMM_VIA_SSBUF=1", "-DKFCHECK_SSBUF"});
  }
  if (build.superKernel) {
    flags.emplace_back("-D__ASCENDC_ENABLE_SUPER_KERNEL__");
  }
  for (const auto& [macro, value] : build.defines) {
    flags.push_back(fmt::format("-D{}={}", macro, value));
  }
  return flags;
}

std::string describeInstances(const InstanceBatch& batch, std::string_view tableType, std::string_view describe,
                              ConfigFields fields) {
  std::string configs;
  std::string entries;
  for (size_t i = 0; i < batch.signatures.size(); ++i) {
    const Signature& signature = batch.signatures[i];
    const auto typeOf = [&](Role role) { return operandType(signature, role, batch.build, fields); };
    const std::string types =
        fmt::format("{}, {}, {}, {}", typeOf(Role::A), typeOf(Role::B), typeOf(Role::C), typeOf(Role::Bias));
    std::string config = fmt::format("{}{}", kConfigPrefix, i);
    configs += declareConfig(signature.config, config, fields);
    if (signature.config.isStatic) {
      configs += fmt::format("constexpr auto {0}Static = AscendC::GetMatmulApiTiling<{1}>({0});\n", config, types);
      config += "Static";
    }
    entries += fmt::format("  tables[{}] = {}<{}, {}>();\n", i, describe, types, config);
  }
  return fmt::format("{}KFCHECK_EXPORT void kfcheck_describe({}* tables) {{\n{}}}\n", configs, tableType, entries);
}

std::optional<size_t> instanceNamedIn(std::string_view diagnostics) {
  const size_t at = diagnostics.find(kConfigPrefix);
  size_t index = 0;
  const bool isNamed = at != std::string_view::npos && std::from_chars(diagnostics.data() + at + kConfigPrefix.size(),
                                                                       diagnostics.data() + diagnostics.size(), index)
                                                               .ec == std::errc();
  return isNamed ? std::optional(index) : std::nullopt;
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
