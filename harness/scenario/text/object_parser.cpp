#include "harness/scenario/text/object_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

/// Real fields of MatmulConfig that change results or the protocol. Each may be given as off.
constexpr std::array<std::string_view, 3> kUnmodelledSwitches{"intraBlockPartSum", "isEnableChannelSplit",
                                                              "enableRelu"};

constexpr std::array<std::string_view, 4> kScaleKeys{"scalePosition", "scaleFormat", "isScaleTrans", "srcScalePos"};

TomlTable operandTable(const TomlValue& value, Role role) {
  std::vector<std::string_view> keys{"type", "pos", "format", "isTrans", "layout", "ibShare", "srcPos"};
  if (role == Role::A || role == Role::B) {
    keys.insert(keys.end(), kScaleKeys.begin(), kScaleKeys.end());
  }
  return {value, keys};
}

OperandType readOperand(const TomlValue& value, Role role) {
  OperandType type;
  const bool isTable = value.node().is_table();
  if (isTable) {
    const TomlTable table = operandTable(value, role);
    type.element = table.required("type").word<ElementType>("type");
    table.word("pos", "position", type.position);
    table.word("srcPos", "position", type.source);
    table.word("format", "format", type.format);
    table.word("layout", "layout", type.layout);
    table.flag("isTrans", type.isTrans);
    table.flag("ibShare", type.ibShare);
  } else {
    type.element = value.word<ElementType>("type");
  }
  if (type.element == ElementType::Uint64) {
    value.fail("uint64 is the type of quantisation vectors, not of an operand");
  }
  if (type.element == ElementType::Fp8E8m0) {
    value.fail("fp8_e8m0 is the type of MX scales, not of an operand");
  }
  return type;
}

/// The rest of a MatmulTypeWithScale. What it leaves out is as for the input.
std::optional<OperandType> readScale(const TomlValue& value, Role role, OperandType input) {
  if (!value.node().is_table()) {
    return std::nullopt;
  }
  const TomlTable table = operandTable(value, role);
  if (std::none_of(kScaleKeys.begin(), kScaleKeys.end(), [&](std::string_view key) { return table.find(key); })) {
    return std::nullopt;
  }
  OperandType scale{.element = ElementType::Fp8E8m0,
                    .position = table.required("scalePosition").word<Position>("position"),
                    .format = input.format,
                    .isTrans = input.isTrans,
                    .source = input.source};
  table.word("scaleFormat", "format", scale.format);
  table.flag("isScaleTrans", scale.isTrans);
  table.word("srcScalePos", "position", scale.source);
  return scale;
}

void readScales(const TomlValue& a, const TomlValue& b, Signature& types) {
  const std::optional<OperandType> ofA = readScale(a, Role::A, types.a);
  const std::optional<OperandType> ofB = readScale(b, Role::B, types.b);
  if (ofA.has_value() != ofB.has_value()) {
    (ofA ? b : a).fail("an MX product scales both A and B, so both need a scalePosition");
  }
  types.isScaled = ofA.has_value();
  types.scaleA = ofA.value_or(types.scaleA);
  types.scaleB = ofB.value_or(types.scaleB);
}

/// A number, or names joined by `|` or listed in an array.
uint8_t readIterateMode(const TomlValue& value) {
  size_t mask = 0;
  for (const TomlValue& item : value.items()) {
    const std::string text = item.text();
    if (parseInteger(text)) {
      mask |= static_cast<size_t>(item.integer(0, UINT8_MAX));
      continue;
    }
    for (size_t begin = 0; begin <= text.size();) {
      const size_t end = std::min(text.size(), text.find('|', begin));
      mask |= ordinal(item.word<IterateMode>("iterate mode", std::string_view(text).substr(begin, end - begin)));
      begin = end + 1;
    }
  }
  return static_cast<uint8_t>(mask);
}

void useTemplate(MatmulConfig& config, ConfigTemplate base) {
  config.base = base;
  config.batchMode = config.isMdl() ? BatchMode::None : BatchMode::LessThanL1;
}

void readTemplate(const TomlValue& value, MatmulConfig& config) {
  if (const std::string text = value.text();
      text.find("Config(") != std::string::npos && !lookUp<ConfigTemplate>(text)) {
    value.fail(fmt::format(
        "the arguments of '{}' are not read; write a table with `template` and the fields that they set", text));
  }
  useTemplate(config, value.word<ConfigTemplate>("template"));
  if (equalIgnoringCase(unqualified(value.text()), kBasicBlock128)) {
    for (const ConfigOption extent : {ConfigOption::BasicM, ConfigOption::BasicN, ConfigOption::BasicK}) {
      config.options.set(extent, 128);
    }
  }
}

uint32_t readOption(const TomlValue& value, const ConfigOptionSpec& spec) {
  if (spec.enumerators.empty() && spec.max == 1) {
    return value.flag() ? 1 : 0;
  }
  if (spec.enumerators.empty() || parseInteger(value.text())) {
    return static_cast<uint32_t>(value.integer(0, spec.max));
  }
  const std::string text = value.text();
  const auto found = std::find_if(spec.enumerators.begin(), spec.enumerators.end(),
                                  [&](std::string_view word) { return equalIgnoringCase(word, unqualified(text)); });
  if (found == spec.enumerators.end()) {
    value.fail(unknownWord(spec.name, text, spec.enumerators));
  }
  return static_cast<uint32_t>(found - spec.enumerators.begin());
}

void refuseUnmodelledFields(const TomlTable& table) {
  for (const std::string_view key : kUnmodelledSwitches) {
    if (const TomlValue* value = table.find(key); value != nullptr && value->flag()) {
      value->fail(notModelled("field", key));
    }
  }
  const TomlValue* mode = table.find("decompMode");
  if (mode != nullptr && mode->text() != "0" && !equalIgnoringCase(unqualified(mode->text()), "DECOMP_NONE")) {
    mode->fail(notModelled("field", "decompMode"));
  }
}

std::vector<std::string_view> configKeys() {
  std::vector<std::string_view> keys = spellings(configSwitches());
  keys.insert(keys.end(),
              {"template", "baseMN", "singleCoreMN", "iterateMode", "iterateOrder", "batchMode", "decompMode"});
  keys.insert(keys.end(), kUnmodelledSwitches.begin(), kUnmodelledSwitches.end());
  for (const Word<ConfigTemplate>& word : templateSwitches()) {
    keys.push_back(word.spelling);
  }
  for (const ConfigOptionSpec& spec : configOptions()) {
    keys.push_back(spec.name);
  }
  return keys;
}

MatmulConfig readConfig(const TomlValue& value) {
  MatmulConfig config;
  if (!value.node().is_table()) {
    readTemplate(value, config);
    return config;
  }
  const TomlTable table(value, configKeys());
  refuseUnmodelledFields(table);
  if (const TomlValue* base = table.find("template")) {
    readTemplate(*base, config);
  }
  for (const auto& [key, base] : templateSwitches()) {
    if (const TomlValue* on = table.find(key); on != nullptr && on->flag()) {
      useTemplate(config, base);
    }
  }
  for (size_t index = 0; index < configOptions().size(); ++index) {
    if (const TomlValue* option = table.find(configOptions()[index].name)) {
      config.options.set(static_cast<ConfigOption>(index), readOption(*option, configOptions()[index]));
    }
  }
  for (const auto& [key, member] : configSwitches()) {
    table.flag(key, config.*member);
  }
  table.integer("baseMN", 0, UINT32_MAX, config.baseMN);
  table.integer("singleCoreMN", 0, UINT32_MAX, config.singleCoreMN);
  table.word("iterateOrder", "iterate order", config.iterateOrder);
  table.word("batchMode", "batch mode", config.batchMode);
  if (const TomlValue* mode = table.find("iterateMode")) {
    config.iterateMode = readIterateMode(*mode);
  }
  return config;
}

/// A TCubeTiling as a host dumps it, which may be one member of a larger struct.
TilingSpec readTilingFile(const TomlValue& name, const TomlValue* offsetKey) {
  std::string bytes;
  try {
    bytes = readFile(name.path(), limits::kFileBytes);
  } catch (const InputError& error) {
    name.fail(error.what());
  }
  const auto offset = static_cast<size_t>(offsetKey != nullptr ? offsetKey->integer(0, limits::kFileBytes) : 0);
  if (bytes.size() < offset + sizeof(Tiling) || (offsetKey == nullptr && bytes.size() != sizeof(Tiling))) {
    name.fail(
        fmt::format("'{}' has {} bytes, and a TCubeTiling has {}; if it is part of a larger struct, give its `offset`",
                    name.text(), bytes.size(), sizeof(Tiling)));
  }
  TilingWords words{};
  std::memcpy(words.data(), &bytes[offset], sizeof words);
  TilingSpec spec;
  for (size_t word = 0; word < kTilingWords; ++word) {
    spec[word] = words[word];
  }
  return spec;
}

TilingSpec readTiling(const TomlValue& value) {
  if (value.node().is_string()) {
    return readTilingFile(value, nullptr);
  }
  std::vector<std::string_view> keys(tilingFields().begin(), tilingFields().end());
  keys.insert(keys.end(), {kMxTilingField, "file", "offset"});
  const TomlTable table(value, keys);
  const bool fromFile = table.find("file") != nullptr || table.find("offset") != nullptr;
  TilingSpec spec = fromFile ? readTilingFile(table.required("file"), table.find("offset")) : TilingSpec{};
  table.integer(kMxTilingField, INT32_MIN, INT32_MAX, spec[&Tiling::reserved]);
  for (size_t word = 0; word < kTilingWords; ++word) {
    const std::string_view key = tilingFields()[word];
    const bool needed = !fromFile && (key == "M" || key == "N" || key == "Ka");
    const TomlValue* field = needed ? &table.required(key) : table.find(key);
    if (field == nullptr) {
      continue;
    }
    const bool named = key == "iterateOrder" && field->node().is_string() && !parseInteger(field->text());
    spec[word] = named ? static_cast<int32_t>(field->word<IterateOrder>("iterate order"))
                       : static_cast<int32_t>(field->integer(INT32_MIN, INT32_MAX));
  }
  return spec;
}

}  // namespace

ObjectDecl readObject(const TomlValue& value) {
  const TomlTable table(value, {"name", "a", "b", "c", "bias", "config", "tiling", "register_tiling", "static_tiling"});
  ObjectDecl object{.name = table.required("name").text(), .line = value.line()};
  table.required("name").requireIdentifier(object.name);
  Signature& types = object.signature;
  types.a = readOperand(table.required("a"), Role::A);
  types.b = readOperand(table.required("b"), Role::B);
  readScales(table.required("a"), table.required("b"), types);
  types.c = readOperand(table.required("c"), Role::C);
  const TomlValue* bias = table.find("bias");
  types.bias = bias != nullptr ? readOperand(*bias, Role::Bias) : OperandType{.element = types.accumulator()};
  if (const TomlValue* config = table.find("config")) {
    types.config = readConfig(*config);
  }
  object.tiling = readTiling(table.required("tiling"));
  object.line = table.required("tiling").line();
  table.flag("register_tiling", object.registersTiling);
  table.flag("static_tiling", types.config.isStatic);
  return object;
}

}  // namespace kfcheck
