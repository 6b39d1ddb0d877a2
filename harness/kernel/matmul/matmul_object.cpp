#include "harness/kernel/matmul/matmul_object.h"

#include <fmt/core.h>

#include <utility>

namespace kfcheck::kernel {
namespace {

std::optional<ElementType> matmulTypeOf(Element element) {
  constexpr auto kTypes = std::to_array<std::pair<Element, ElementType>>({{Element::Half, ElementType::Half},
                                                                          {Element::Bfloat16, ElementType::Bfloat16},
                                                                          {Element::Float, ElementType::Float},
                                                                          {Element::Int8, ElementType::Int8},
                                                                          {Element::Uint8, ElementType::Uint8},
                                                                          {Element::Int4, ElementType::Int4},
                                                                          {Element::Int32, ElementType::Int32},
                                                                          {Element::Fp8E4m3, ElementType::Fp8E4m3},
                                                                          {Element::Fp8E5m2, ElementType::Fp8E5m2},
                                                                          {Element::Hifloat8, ElementType::Hifloat8}});
  for (const auto& [recorded, type] : kTypes) {
    if (recorded == element) {
      return type;
    }
  }
  return std::nullopt;
}

}  // namespace

MatmulObject::MatmulObject(const RecordedObject& recorded)
    : isClient(recorded.isClient), usesSsbuf(recorded.usesSsbuf) {
  const auto operandOf = [&](const RecordedOperand& operand) -> OperandType {
    const std::optional<ElementType> element = matmulTypeOf(operand.element);
    if (!element) {
      obstacle = "the reference lacks an element type of the object";
    } else if (operand.format > ordinal(Format::ColumnMajor)) {
      obstacle = "the reference lacks a format of the object";
    } else if (operand.memory == RecordedMemory::Other) {
      obstacle = "an operand lies in a buffer of the cube unit";
    } else {
      return {.element = *element,
              .position = static_cast<Position>(operand.memory),
              .format = static_cast<Format>(operand.format),
              .isTrans = operand.isTrans,
              .layout = static_cast<Layout>(operand.layout),
              .ibShare = operand.ibShare,
              .source = operand.source == RecordedMemory::Ub ? Position::Ub : Position::Gm};
    }
    return {};
  };
  signature = {operandOf(recorded.a), operandOf(recorded.b), operandOf(recorded.c), operandOf(recorded.bias)};
  if (obstacle.empty() && !multiplies(signature.a.element, signature.b.element)) {
    obstacle = "A and B have different types";
  }
  if (isMinifloat(signature.c.element)) {
    obstacle = "the reference lacks an element type of the object";
  }
  if (recorded.hasSparseB) {
    obstacle = "B is sparse";
  }
  if (recorded.hasPolicy) {
    doubt = "the object has a policy of its own";
  } else if (recorded.hasCallback) {
    doubt = "the object has a callback";
  }
}

void MatmulObject::configure(std::string_view field, int64_t value) {
  MatmulConfig& config = signature.config;
  const auto named = [&](const auto& word) { return word.spelling == field; };
  const Words<bool MatmulConfig::*> switches = configSwitches();
  const Words<ConfigTemplate> templates = templateSwitches();
  const std::span<const ConfigOptionSpec> options = configOptions();
  const auto option =
      std::find_if(options.begin(), options.end(), [&](const ConfigOptionSpec& spec) { return spec.name == field; });
  if (const auto found = std::find_if(switches.begin(), switches.end(), named); found != switches.end()) {
    config.*found->value = value != 0;
  } else if (const auto base = std::find_if(templates.begin(), templates.end(), named); base != templates.end()) {
    config.base = value != 0 ? base->value : config.base;
  } else if (field == "baseMN" || field == "singleCoreMN") {
    (field == "baseMN" ? config.baseMN : config.singleCoreMN) = static_cast<uint32_t>(value);
  } else if (field == "iterateMode") {
    config.iterateMode = static_cast<uint8_t>(value);
  } else if (field == "iterateOrder") {
    config.iterateOrder = static_cast<IterateOrder>(value);
  } else if (field == "batchMode") {
    config.batchMode = static_cast<BatchMode>(value);
  } else if (value == 0) {
    return;
  } else if (option != options.end() && field != "bmmOutMode") {
    config.options.set(static_cast<ConfigOption>(option - options.begin()), static_cast<uint32_t>(value));
  } else {
    doubt = fmt::format("the configuration has {}", field);
    splitsChannels = splitsChannels || field == "isEnableChannelSplit";
  }
}

}  // namespace kfcheck::kernel
