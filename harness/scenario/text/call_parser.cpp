#include "harness/scenario/text/call_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "harness/scenario/raw_fields.h"
#include "harness/scenario/unmodelled.h"

namespace kfcheck {
namespace {

const ParamSpec* paramNamed(const CallSpec& spec, std::string_view name) {
  for (const std::vector<ParamSpec>* list : {&spec.params, &spec.templateParams}) {
    for (const ParamSpec& param : *list) {
      if (equalIgnoringCase(param.name, name)) {
        return &param;
      }
    }
  }
  return nullptr;
}

std::string signatureOf(const CallSpec& spec) {
  std::vector<std::string_view> names;
  for (const TensorSlot& slot : spec.tensors) {
    names.push_back(slot.name);
  }
  if (!spec.paramStruct.empty()) {
    return fmt::format("{}({}, {}{{...}})", spec.name, fmt::join(names, ", "), spec.paramStruct);
  }
  for (const ParamSpec& param : spec.params) {
    names.push_back(param.name);
  }
  return fmt::format("{}({})", spec.name, fmt::join(names, ", "));
}

std::vector<std::string_view> fieldNames(Op op) {
  if (op == Op::Init) {
    return {tilingFields().begin(), tilingFields().end()};
  }
  return {rawFieldNames().begin(), rawFieldNames().end()};
}

}  // namespace

CallParser::CallParser(Lexer& lexer, ExpressionParser& expressions, Scenario& scenario, const FunctionLookup& functions)
    : lexer_(lexer), expressions_(expressions), flags_(lexer, expressions), scenario_(scenario), functions_(functions) {
  for (size_t i = 0; i < scenario.tensors.size(); ++i) {
    tensors_.emplace(scenario.tensors[i].name, static_cast<TensorId>(i));
  }
}

CallSyntax CallParser::parse() {
  if (lexer_.accept("this")) {
    lexer_.expect("->");
  }
  Token name = lexer_.expectWord("a call");
  line_ = name.line;
  const std::optional<InstanceId> object = parseObject(name);
  const std::vector<const CallSpec*> overloads = overloadsOf(name, object.has_value());
  if (const Op op = overloads[0]->op; op == Op::PipeBarrier || op == Op::SetFlag || op == Op::WaitFlag) {
    return parsePipeCall(op);
  }

  Arguments given;
  if (lexer_.accept("<")) {
    Arguments inAngles;
    parseList(">", overloads[0]->op, inAngles);
    given.templates = std::move(inAngles.values);
  }
  lexer_.expect("(");
  parseList(")", overloads[0]->op, given);

  const CallSpec& spec = choose(overloads, given);
  CallSyntax call{.op = spec.op, .object = object.value_or(InstanceId{})};
  bindFields(call, given.values);
  bindTensors(call, given.tensors);
  bind(call, spec.templateParams, given.templates);
  bind(call, spec.params, given.values);
  return call;
}

CallSyntax CallParser::parsePipeCall(Op op) {
  CallSyntax call{.op = op};
  if (op == Op::PipeBarrier) {
    call.set(Param::Mode, Expr::constant(static_cast<int64_t>(flags_.barrier())));
    return call;
  }
  const FlagParser::PipeFlag flag = flags_.pipeFlag();
  call.set(Param::Mode, Expr::constant(flag.event.code()));
  call.set(Param::Id, flag.id);
  return call;
}

std::optional<InstanceId> CallParser::parseObject(Token& name) {
  if (!lexer_.accept(".") && !lexer_.accept("->")) {
    return std::nullopt;
  }
  std::vector<std::string_view> known;
  for (const ObjectDecl& object : scenario_.objects) {
    known.emplace_back(object.name);
  }
  const auto found = std::find(known.begin(), known.end(), name.text);
  if (found == known.end()) {
    // The object may be a TPipe or a queue, and then the method tells more than its name does.
    const std::string_view method = lexer_.peek().text;
    fail(isUnmodelled(method) ? refusalOf("call", method, {}) : unknownWord("matmul object", name.text, known));
  }
  lexer_.accept("template");
  name = lexer_.expectWord("the name of a call");
  return static_cast<InstanceId>(found - known.begin());
}

std::vector<const CallSpec*> CallParser::overloadsOf(const Token& name, bool onObject) {
  std::vector<const CallSpec*> overloads;
  for (const CallSpec& spec : callTable()) {
    if (spec.name == name.text || spec.alias == name.text) {
      overloads.push_back(&spec);
    }
  }
  if (overloads.empty()) {
    std::vector<std::string_view> known{"repeat", "while", "for", "return"};
    known.resize(onObject ? 0 : known.size());
    for (const CallSpec& spec : callTable()) {
      known.push_back(spec.name);
    }
    const bool onCubeCore =
        std::any_of(cubeOps().begin(), cubeOps().end(), [&](const CubeOpSpec& spec) { return spec.name == name.text; });
    fail(onCubeCore ? notModelled("call", name.text, "only a scenario with an 'aic' program can make it")
                    : refusalOf("call", name.text, known));
  }
  if (overloads[0]->onObject() != onObject) {
    fail(fmt::format(fmt::runtime(onObject ? "{0} belongs to no object; write {0}(...)"
                                           : "{0} is a call of a matmul object; write {1}.{0}(...)"),
                     name.text, scenario_.objects.empty() ? "mm" : scenario_.objects[0].name));
  }
  return overloads;
}

void CallParser::parseList(std::string_view closer, Op op, Arguments& into) {
  if (lexer_.accept(closer)) {
    return;
  }
  do {
    const bool bare = lexer_.peek().text == "{";
    if (closer == ")" && (bare || lexer_.peekSecond().text == "{") && op == Op::DataCopy) {
      const std::string_view type = bare ? std::string_view() : lexer_.next().text;
      if (isUnmodelled(type)) {
        fail(refusalOf("parameter struct", type, {}));
      }
      lexer_.expect("{");
      parseList("}", op, into);
      const bool manyFields = into.values.size() > specOf(Op::DataCopyBlocks).params.size();
      into.paramStruct = bare ? specOf(manyFields ? Op::DataCopyNdToNz : Op::DataCopyBlocks).paramStruct : type;
    } else if (closer == ">" && equalIgnoringCase(lexer_.peek().text.substr(0, 5), "PIPE_")) {
      lexer_.next();  // A flag always follows the core's outbound copies.
    } else {
      Written argument = parseArgument(op);
      const bool isTensor = argument.tensor && op != Op::PostRaw && closer == ")";
      if (isTensor && argument.name.empty() && !into.values.empty()) {
        fail(fmt::format("expected a number, found '{}'", scenario_.tensor(*argument.tensor).name));
      }
      (isTensor ? into.tensors : into.values).push_back(std::move(argument));
    }
  } while (lexer_.accept(","));
  lexer_.expect(closer);
}

CallParser::Written CallParser::parseArgument(Op op) {
  Written argument;
  lexer_.accept(".");  // A designated initialiser.
  if (lexer_.peek().kind == Token::Kind::Word && lexer_.peekSecond().text == "=") {
    argument.name = lexer_.next().text;
    lexer_.next();
  }
  const Token first = lexer_.peek();
  if (first.kind != Token::Kind::Word || expressions_.knows(first.text)) {
    argument.real = parseReal();
    argument.value = argument.real ? Expr{} : expressions_.parse();
    return argument;
  }
  if (const std::optional<int64_t> function = op == Op::PostRaw ? parseFunction() : std::nullopt) {
    argument.value = Expr::constant(*function);
    argument.name = specOf(op).params[0].name;
    return argument;
  }
  argument.tensor = tensorNamed(lexer_.next());
  if (lexer_.accept("[")) {
    argument.value = expressions_.parse();
    lexer_.expect("]");
  }
  return argument;
}

std::optional<int64_t> CallParser::parseFunction() {
  for (size_t function = 0; function < kFunctionCount; ++function) {
    if (lexer_.accept(name(static_cast<Function>(function)))) {
      return static_cast<int64_t>(function);
    }
  }
  const std::optional<FunctionCode> code = functions_ ? functions_(lexer_.peek().text) : std::nullopt;
  if (!code) {
    return std::nullopt;
  }
  lexer_.next();
  return static_cast<int64_t>(*code);
}

std::optional<double> CallParser::parseReal() {
  const bool negative = lexer_.peek().text == "-";
  const Token token = negative ? lexer_.peekSecond() : lexer_.peek();
  if (token.kind != Token::Kind::Real) {
    return std::nullopt;
  }
  lexer_.accept("-");
  const std::string digits(token.text.substr(0, token.text.find_last_not_of("fF") + 1));
  char* end = nullptr;
  const double value = std::strtod(digits.c_str(), &end);
  if (*end != '\0' || !std::isfinite(value)) {
    lexer_.failExpecting("a number");
  }
  lexer_.next();
  return negative ? -value : value;
}

TensorId CallParser::tensorNamed(const Token& name) {
  const auto [entry, isNew] =
      tensors_.try_emplace(std::string(name.text), static_cast<TensorId>(scenario_.tensors.size()));
  if (isNew) {
    scenario_.tensors.push_back({.name = entry->first, .line = name.line});
  }
  return entry->second;
}

const CallSpec& CallParser::choose(const std::vector<const CallSpec*>& overloads, const Arguments& given) {
  const auto namesFit = [&](const CallSpec* spec) {
    return std::all_of(given.values.begin(), given.values.end(), [&](const Written& argument) {
      return argument.name.empty() || paramNamed(*spec, argument.name) != nullptr;
    });
  };
  const auto positional = static_cast<size_t>(std::count_if(
      given.values.begin(), given.values.end(), [](const Written& argument) { return argument.name.empty(); }));
  std::vector<const CallSpec*> fitting;
  std::vector<std::string> forms;
  for (const CallSpec* spec : overloads) {
    forms.push_back(signatureOf(*spec));
    if (spec->tensors.size() == given.tensors.size() && spec->paramStruct == given.paramStruct &&
        positional <= spec->params.size()) {
      fitting.push_back(spec);
    }
  }
  if (fitting.empty()) {
    fail(fmt::format("these arguments do not fit {}", overloads[0]->op == Op::Init
                                                          ? "Init(), or Init(M=64) with the tiling fields that change"
                                                          : fmt::format("{}", fmt::join(forms, " or "))));
  }
  const auto best = std::find_if(fitting.begin(), fitting.end(), namesFit);
  return best == fitting.end() ? *fitting.back() : **best;
}

void CallParser::bindTensors(CallSyntax& call, const std::vector<Written>& given) {
  const std::vector<TensorSlot>& slots = specOf(call.op).tensors;
  call.tensors.resize(slots.size());
  std::set<size_t> filled;
  for (size_t i = 0; i < given.size(); ++i) {
    const auto named =
        std::find_if(slots.begin(), slots.end(), [&](const TensorSlot& slot) { return slot.name == given[i].name; });
    const size_t slot = given[i].name.empty() ? i : static_cast<size_t>(named - slots.begin());
    if (slot == slots.size() || !filled.insert(slot).second) {
      fail(fmt::format("'{}' does not fit {}", given[i].name, signatureOf(specOf(call.op))));
    }
    call.tensors[slot] = {*given[i].tensor, given[i].value};
  }
}

void CallParser::bind(CallSyntax& call, const std::vector<ParamSpec>& params, const std::vector<Written>& given) {
  const CallSpec& spec = specOf(call.op);
  std::set<Param> bound;
  size_t next = 0;
  for (const Written& argument : given) {
    if (argument.name.empty() && next >= params.size()) {
      fail(fmt::format("too many arguments or template arguments for {}", signatureOf(spec)));
    }
    const ParamSpec* param = argument.name.empty() ? &params[next++] : paramNamed(spec, argument.name);
    if (param == nullptr) {
      std::vector<std::string_view> known;
      std::transform(params.begin(), params.end(), std::back_inserter(known),
                     [](const ParamSpec& p) { return p.name; });
      fail(unknownWord(fmt::format("argument of {}", spec.name), argument.name, known));
    }
    if (!bound.insert(param->param).second) {
      fail(fmt::format("{} is given twice", param->name));
    }
    bindValue(call, *param, argument);
  }
  for (const ParamSpec& param : params) {
    if (!param.fallback && !bound.contains(param.param)) {
      fail(fmt::format("{} is missing from {}", param.name, signatureOf(spec)));
    }
  }
}

void CallParser::bindValue(CallSyntax& call, const ParamSpec& param, const Written& argument) {
  if (argument.tensor) {
    fail(fmt::format("{} takes a number, not '{}'", param.name, scenario_.tensor(*argument.tensor).name));
  }
  if (param.kind == ParamSpec::Kind::Real) {
    if (!argument.value.isConstant()) {
      fail("a scalar operand must be a constant");
    }
    const double value = argument.real.value_or(static_cast<double>(argument.value.value));
    call.set(param.param, Expr::constant(std::bit_cast<int64_t>(value)));
    return;
  }
  const int64_t value = argument.value.value;
  if (argument.real || (argument.value.isConstant() && (value < param.min || value > param.max))) {
    fail(param.kind == ParamSpec::Kind::Flag
             ? fmt::format("{} must be true or false", param.name)
             : fmt::format("{} must be an integer from {} to {}", param.name, param.min, param.max));
  }
  call.set(param.param, argument.value);
}

/// Takes the tiling fields of Init, or the message fields of PostRaw, out of the arguments.
void CallParser::bindFields(CallSyntax& call, std::vector<Written>& given) {
  if (call.op != Op::Init && call.op != Op::PostRaw) {
    return;
  }
  const std::vector<std::string_view> known = fieldNames(call.op);
  std::vector<Written> others;
  for (Written& argument : given) {
    if (argument.name.empty() || paramNamed(specOf(call.op), argument.name) != nullptr) {
      others.push_back(std::move(argument));
      continue;
    }
    const bool renamed = call.op == Op::Init && equalIgnoringCase(argument.name, kMxTilingField);
    const std::string_view wanted = renamed ? tilingFields().back() : argument.name;
    const auto field = std::find_if(known.begin(), known.end(),
                                    [&](std::string_view name) { return equalIgnoringCase(name, wanted); });
    if (field == known.end()) {
      fail(unknownWord(call.op == Op::Init ? "tiling field" : "message field", argument.name, known));
    }
    if (argument.real) {
      fail(fmt::format("{} must be an integer", argument.name));
    }
    call.fields.push_back({static_cast<size_t>(field - known.begin()), argument.value, argument.tensor});
  }
  given = std::move(others);
}

}  // namespace kfcheck
