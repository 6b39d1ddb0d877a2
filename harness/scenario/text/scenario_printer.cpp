#include "harness/scenario/text/scenario_printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "harness/scenario/raw_fields.h"

namespace kfcheck {
namespace {

using Parts = std::vector<std::string>;
using Indices = std::span<const std::string>;

std::string joined(const Parts& parts) { return fmt::format("{}", fmt::join(parts, ", ")); }

std::string tomlString(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const bool plain = letter != '"' && letter != '\\' && letter != '\x7F' && static_cast<unsigned char>(letter) >= ' ';
    result += plain ? std::string(1, letter) : fmt::format("\\u{:04X}", static_cast<int>(letter));
  }
  return result + '"';
}

std::string printExpr(const Expr& expr, Indices indices, bool nested = false) {
  if (expr.operands.empty()) {
    if (!expr.isConstant()) {
      return indices[static_cast<size_t>(expr.value)];
    }
    return expr.value == INT64_MIN ? "0x8000000000000000" : std::to_string(expr.value);
  }
  const char symbol = std::string_view("+-*/%")[ordinal(expr.kind) - ordinal(Expr::Kind::Add)];
  const std::string text = fmt::format("{} {} {}", printExpr(expr.operands[0], indices, true), symbol,
                                       printExpr(expr.operands[1], indices, true));
  return nested ? "(" + text + ")" : text;
}

std::string printValue(const ParamSpec& param, const Expr& value, Indices indices) {
  if (!value.isConstant() || param.kind == ParamSpec::Kind::Integer) {
    return printExpr(value, indices);
  }
  if (param.kind == ParamSpec::Kind::Pipe) {
    return std::string(name(static_cast<CorePipe>(value.value)));
  }
  if (param.kind == ParamSpec::Kind::Event) {
    return "HardEvent::" + name(PipeEvent::ofCode(value.value));
  }
  if (param.kind == ParamSpec::Kind::Flag) {
    return value.value != 0 ? "true" : "false";
  }
  return param.kind == ParamSpec::Kind::Word ? fmt::format("0x{:X}", static_cast<uint64_t>(value.value))
                                             : fmt::format("{:#}", std::bit_cast<double>(value.value));
}

std::string printTensor(const Scenario& scenario, TensorId tensor, const Expr& offset, Indices indices) {
  const std::string& name = scenario.tensor(tensor).name;
  return offset == Expr{} ? name : fmt::format("{}[{}]", name, printExpr(offset, indices));
}

/// Required arguments go by position. Optional ones go by name, which reads better than a row of booleans.
Parts printArguments(const CallSyntax& call, Indices indices) {
  const CallSpec& spec = specOf(call.op);
  Parts parts;
  for (const ParamSpec& param : spec.params) {
    const Expr* value = call.find(param.param);
    if (value == nullptr) {
      continue;
    }
    const bool function = call.op == Op::PostRaw && param.param == Param::Id && value->isConstant() &&
                          value->value < static_cast<int64_t>(kFunctionCount);
    const std::string text =
        function ? std::string(name(static_cast<Function>(value->value))) : printValue(param, *value, indices);
    parts.push_back(param.fallback || !spec.paramStruct.empty() ? fmt::format("{}={}", param.name, text) : text);
  }
  return spec.paramStruct.empty() ? parts : Parts{fmt::format("{}{{{}}}", spec.paramStruct, joined(parts))};
}

std::string printTemplateArguments(const CallSyntax& call, Indices indices) {
  Parts parts;
  size_t needed = 0;
  for (const ParamSpec& param : specOf(call.op).templateParams) {
    const Expr* value = call.find(param.param);
    parts.push_back(printValue(param, value != nullptr ? *value : Expr::constant(*param.fallback), indices));
    needed = value != nullptr ? parts.size() : needed;
  }
  parts.resize(needed);
  return parts.empty() ? "" : fmt::format("<{}>", joined(parts));
}

void printProgram(const Scenario& scenario, const Program& program, Parts& indices, size_t depth, std::string& out) {
  using Kind = Statement::Kind;
  const std::string indent(4 * depth, ' ');
  for (const Statement& statement : program) {
    if (statement.kind == Kind::Call || statement.kind == Kind::Return) {
      out += indent + (statement.kind == Kind::Call ? printCall(scenario, statement.call, indices) : "return") + "\n";
      continue;
    }
    if (statement.kind == Kind::While) {
      out += fmt::format("{}while ({}) {{\n", indent, printCall(scenario, statement.call, indices));
    } else if (statement.kind == Kind::Repeat) {
      out += fmt::format("{}repeat {} {{\n", indent, printExpr(statement.to, indices));
    } else {
      out += fmt::format("{}for {} in {}..{} {{\n", indent, statement.indexName,
                         printExpr(statement.from, indices, true), printExpr(statement.to, indices, true));
      indices.push_back(statement.indexName);
    }
    printProgram(scenario, statement.body, indices, depth + 1, out);
    if (statement.kind == Kind::For) {
      indices.pop_back();
    }
    out += indent + "}\n";
  }
}

template <class Value>
void addWord(Parts& parts, std::string_view key, Value value, Value fallback) {
  if (value != fallback) {
    parts.push_back(fmt::format("{} = \"{}\"", key, spell(value)));
  }
}

template <class Value>
void addPlain(Parts& parts, std::string_view key, Value value, Value fallback) {
  if (value != fallback) {
    parts.push_back(fmt::format("{} = {}", key, value));
  }
}

std::string printOperand(OperandType type, const OperandType* scale = nullptr) {
  const OperandType plain{.element = type.element};
  Parts parts{fmt::format("type = \"{}\"", spell(type.element))};
  addWord(parts, "pos", type.position, plain.position);
  addWord(parts, "format", type.format, plain.format);
  addPlain(parts, "isTrans", type.isTrans, false);
  addWord(parts, "layout", type.layout, plain.layout);
  addPlain(parts, "ibShare", type.ibShare, false);
  addWord(parts, "srcPos", type.source, plain.source);
  if (scale != nullptr) {
    parts.push_back(fmt::format("scalePosition = \"{}\"", spell(scale->position)));
    addWord(parts, "scaleFormat", scale->format, type.format);
    addPlain(parts, "isScaleTrans", scale->isTrans, type.isTrans);
    addWord(parts, "srcScalePos", scale->source, type.source);
  }
  return parts.size() == 1 ? tomlString(spell(type.element)) : fmt::format("{{ {} }}", joined(parts));
}

Parts configParts(const MatmulConfig& config) {
  const MatmulConfig plain;
  Parts parts;
  addWord(parts, "template", config.base, plain.base);
  for (const auto& [key, member] : configSwitches()) {
    addPlain(parts, key, config.*member, plain.*member);
  }
  addPlain(parts, "baseMN", config.baseMN, plain.baseMN);
  addPlain(parts, "singleCoreMN", config.singleCoreMN, plain.singleCoreMN);
  addPlain<int>(parts, "iterateMode", config.iterateMode, plain.iterateMode);
  addWord(parts, "iterateOrder", config.iterateOrder, plain.iterateOrder);
  addWord(parts, "batchMode", config.batchMode, config.isMdl() ? BatchMode::None : plain.batchMode);
  for (const auto& [key, value] : givenOptions(config)) {
    parts.push_back(fmt::format("{} = {}", key, value.find("::") == std::string::npos ? value : tomlString(value)));
  }
  return parts;
}

Parts objectLines(const ObjectDecl& object) {
  const Signature& types = object.signature;
  Parts lines{"",
              "[[matmul]]",
              "name = " + tomlString(object.name),
              "a = " + printOperand(types.a, types.isScaled ? &types.scaleA : nullptr),
              "b = " + printOperand(types.b, types.isScaled ? &types.scaleB : nullptr),
              "c = " + printOperand(types.c)};
  if (types.bias != OperandType{.element = types.accumulator()}) {
    lines.push_back("bias = " + printOperand(types.bias));
  }
  if (const Parts config = configParts(types.config); !config.empty()) {
    lines.push_back(fmt::format("config = {{ {} }}", joined(config)));
  }
  Parts tiling;
  for (size_t word = 0; word < kTilingWords; ++word) {
    if (object.tiling[word]) {
      tiling.push_back(fmt::format("{} = {}", tilingFields()[word], *object.tiling[word]));
    }
  }
  lines.push_back(fmt::format("tiling = {{ {} }}", joined(tiling)));
  addPlain(lines, "register_tiling", object.registersTiling, true);
  addPlain(lines, "static_tiling", types.config.isStatic, false);
  return lines;
}

std::string printNumber(Number value) {
  const bool whole = value > -0x1p63L && value < 0x1p63L && static_cast<Number>(static_cast<int64_t>(value)) == value;
  return whole ? std::to_string(static_cast<int64_t>(value)) : fmt::format("{}", static_cast<double>(value));
}

Parts tensorLines(const TensorDecl& tensor, const Parts& more = {}) {
  Parts lines{"", fmt::format("[tensor.{}]", tensor.name)};
  lines.insert(lines.end(), more.begin(), more.end());
  if (tensor.position) {
    lines.push_back("pos = " + tomlString(spell(*tensor.position)));
  }
  if (tensor.type) {
    lines.push_back("type = " + tomlString(spell(*tensor.type)));
  }
  addPlain<int64_t>(lines, "elements", tensor.elements.value_or(-1), -1);
  addPlain<int64_t>(lines, "offset", tensor.offset.value_or(-1), -1);
  if (tensor.shared) {
    lines.push_back(fmt::format("shared = {}", *tensor.shared));
  }
  if (tensor.contents && !tensor.contents->file.empty()) {
    lines.push_back("file = " + tomlString(tensor.contents->file));
  } else if (tensor.contents) {
    Parts values;
    std::transform(tensor.contents->values.begin(), tensor.contents->values.end(), std::back_inserter(values),
                   printNumber);
    lines.push_back(fmt::format("values = [{}]", joined(values)));
  }
  return lines.size() > 2 ? lines : Parts{};
}

Parts setUpLines(const Scenario& scenario) {
  const Scenario plain;
  Parts lines{fmt::format("version = {}", kScenarioFormatVersion)};
  if (scenario.namesChip || scenario.launch.chip != plain.launch.chip) {
    lines.push_back("chip = " + tomlString(spell(scenario.launch.chip)));
  }
  addWord(lines, "transport", scenario.launch.transport, plain.launch.transport);
  addPlain(lines, "super_kernel", scenario.launch.superKernel, false);
  addPlain(lines, "ratio", scenario.launch.ratio, plain.launch.ratio);
  addPlain(lines, "mix_num", scenario.launch.mixNum, scenario.launch.ratio);
  addPlain(lines, "block", scenario.launch.block, plain.launch.block);
  addWord(lines, "client", scenario.client, plain.client);
  addPlain(lines, "expect", tomlString(scenario.expect), tomlString(plain.expect));
  addPlain(lines, "expect_on_headers", tomlString(scenario.expectOnHeaders), tomlString(""));
  if (scenario.seed) {
    lines.push_back(fmt::format("seed = {}", static_cast<int64_t>(*scenario.seed)));
  }
  if (scenario.schedule) {
    lines.push_back(fmt::format("schedule = {{ policy = \"{}\", seed = {}{}{} }}", spell(scenario.schedule->policy),
                                static_cast<int64_t>(scenario.schedule->seed),
                                scenario.schedule->assertions ? "" : ", assertions = false",
                                printPinnedMoves(*scenario.schedule)));
  }
  Parts defines;
  for (const auto& [macro, value] : scenario.defines) {
    defines.push_back(fmt::format("{} = {}", macro, tomlString(value)));
  }
  if (!defines.empty()) {
    lines.push_back(fmt::format("defines = {{ {} }}", joined(defines)));
  }
  return lines;
}

}  // namespace

std::string printCall(const Scenario& scenario, const CallSyntax& call, Indices indices) {
  const CallSpec& spec = specOf(call.op);
  Parts parts;
  for (const TensorArgument& argument : call.tensors) {
    parts.push_back(printTensor(scenario, argument.tensor, argument.offset, indices));
  }
  const Parts values = printArguments(call, indices);
  parts.insert(parts.end(), values.begin(), values.end());
  for (const FieldArgument& field : call.fields) {
    parts.push_back(fmt::format(
        "{}={}", call.op == Op::Init ? tilingFields()[field.field] : std::string_view(rawFieldNames()[field.field]),
        field.tensor ? printTensor(scenario, *field.tensor, field.value, indices) : printExpr(field.value, indices)));
  }
  return fmt::format("{}{}{}({})", spec.onObject() ? scenario.object(call.object).name + "." : "", spec.name,
                     printTemplateArguments(call, indices), joined(parts));
}

std::string printExpression(const Expr& expr, Indices indices) { return printExpr(expr, indices); }

std::string printScenario(const Scenario& scenario) {
  std::string out;
  const auto add = [&](const Parts& lines) {
    for (const std::string& line : lines) {
      out += line + "\n";
    }
  };
  add(setUpLines(scenario));
  for (const ObjectDecl& object : scenario.objects) {
    add(objectLines(object));
  }
  for (const TensorDecl& tensor : scenario.tensors) {
    add(tensorLines(tensor));
  }
  for (const CubeTensor& tensor : scenario.cube ? std::span(scenario.cube->tensors) : std::span<const CubeTensor>()) {
    const auto elements = tensor.elements != 0 ? std::optional(tensor.elements) : std::nullopt;
    add(tensorLines({.name = tensor.name, .elements = elements, .offset = tensor.offset, .contents = tensor.contents},
                    {"pos = " + tomlString(spell(tensor.space)), "type = " + tomlString(spell(tensor.type))}));
  }
  add({"", "[calls]"});
  if (scenario.cube) {
    out += printCubePrograms(*scenario.cube);
  }
  for (const CoreId core : kVectorCores) {
    if (!scenario.program(core).empty() && (core == CoreId::Aiv0 || !scenario.sameOnBoth)) {
      Parts indices;
      out += fmt::format("{} = \"\"\"\n", scenario.sameOnBoth ? "both" : name(core));
      printProgram(scenario, scenario.program(core), indices, 0, out);
      out += "\"\"\"\n";
    }
  }
  return out;
}

}  // namespace kfcheck
