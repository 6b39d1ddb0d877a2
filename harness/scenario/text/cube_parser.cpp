#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/scenario/cube_program.h"
#include "harness/scenario/text/flag_parser.h"
#include "harness/scenario/text/loop_header.h"
#include "harness/scenario/unmodelled.h"
#include "harness/support/limits.h"
#include "model/cube/fixpipe.h"

namespace kfcheck {
namespace {

constexpr auto kCubeEnumerators = std::to_array<Word<int64_t>>({{"FMATRIX_LEFT", 0},
                                                                {"FMATRIX_RIGHT", 1},
                                                                {"YUV420SP_U8", 0},
                                                                {"XRGB8888_U8", 1},
                                                                {"RGB888_U8", 2},
                                                                {"YUV400_U8", 3},
                                                                {"CFG_NZ", 0},
                                                                {"CFG_ROW_MAJOR", 1}});

class CubeParser {
 public:
  CubeParser(const ProgramSource& source, const std::vector<CubeTensor>& tensors)
      : lexer_(source), expressions_(lexer_), flags_(lexer_, expressions_), tensors_(tensors) {}

  std::vector<CubeStatement> parse() {
    std::vector<CubeStatement> all = block(0);
    if (lexer_.peek().kind != Token::Kind::End) {
      lexer_.fail(lexer_.peek().line, "this '}' closes nothing");
    }
    return all;
  }

 private:
  struct Value {
    /// Empty for a positional argument.
    std::string name;
    Expr integer;
    std::optional<double> real;
  };
  struct Group {
    std::optional<CubeStruct> kind;
    std::vector<Value> values;
  };

  std::vector<CubeStatement> block(int depth) {
    std::vector<CubeStatement> statements;
    while (lexer_.peek().kind != Token::Kind::End && lexer_.peek().text != "}") {
      if (lexer_.accept(";")) {
        continue;
      }
      line_ = lexer_.peek().line;
      const Token word = lexer_.expectWord("a cube instruction");
      if (word.text == "for" || word.text == "repeat") {
        statements.push_back(loop(word.text == "for", depth));
      } else if (std::optional<SyncStatement> synchronisation = sync(word.text)) {
        statements.push_back({.line = line_, .sync = std::move(synchronisation)});
      } else {
        statements.push_back(call(word.text == "Fill" ? "InitConstValue" : word.text));
      }
    }
    return statements;
  }

  /// Nothing if the word names no such statement.
  std::optional<SyncStatement> sync(std::string_view word) {
    using enum SyncStatement::Kind;
    if (word == name(PipeBarrier)) {
      return SyncStatement{.kind = PipeBarrier, .pipe = flags_.barrier()};
    }
    if (word == name(SetFlag) || word == name(WaitFlag)) {
      const FlagParser::PipeFlag flag = flags_.pipeFlag();
      return SyncStatement{.kind = word == name(SetFlag) ? SetFlag : WaitFlag, .event = flag.event, .id = flag.id};
    }
    if (word == name(CrossCoreSetFlag) || word == name(CrossCoreWaitFlag)) {
      return crossCoreFlag(word == name(CrossCoreSetFlag) ? CrossCoreSetFlag : CrossCoreWaitFlag);
    }
    if (word != name(SyncAll)) {
      return std::nullopt;
    }
    SyncStatement result{.kind = SyncAll};
    if (lexer_.accept("<")) {
      result.mode = expressions_.parse() == Expr{} ? FlagMode::CubeAndVectorCores : FlagMode::AllOfOneKind;
      lexer_.expect(">");
    }
    lexer_.expect("(");
    lexer_.expect(")");
    return result;
  }

  SyncStatement crossCoreFlag(SyncStatement::Kind kind) {
    SyncStatement result{.kind = kind};
    if (lexer_.accept("<")) {
      const Expr mode = expressions_.parse();
      if (!mode.isConstant() || !isFlagMode(mode.value)) {
        fail("modeId must be 0, 1, 2 or 4");
      }
      result.mode = static_cast<FlagMode>(mode.value);
      if (lexer_.accept(",")) {
        result.pipe = flags_.pipe();
      }
      lexer_.expect(">");
    } else if (kind == SyncStatement::Kind::CrossCoreSetFlag) {
      fail("CrossCoreSetFlag needs its mode, as in CrossCoreSetFlag<2, PIPE_FIX>(8)");
    }
    lexer_.expect("(");
    result.id = expressions_.parse();
    lexer_.expect(")");
    return result;
  }

  CubeStatement loop(bool indexed, int depth) {
    CubeStatement result{.line = line_};
    if (depth >= limits::kNesting) {
      fail(fmt::format("loops are nested deeper than the limit of {}", limits::kNesting));
    }
    if (indexed) {
      const LoopHeader header = parseLoopHeader(lexer_, expressions_);
      result.indexName = header.index;
      result.from = header.from;
      result.to = header.to;
      expressions_.enterLoop(header.index);
    } else {
      result.to = expressions_.parse();
    }
    lexer_.expect("{");
    result.body = block(depth + 1);
    if (!lexer_.accept("}")) {
      lexer_.fail(result.line, "the '{' of this loop is never closed");
    }
    if (indexed) {
      expressions_.leaveLoop();
    }
    return result;
  }

  CubeStatement call(std::string_view name) {
    std::vector<std::string_view> known;
    for (const CubeOpSpec& spec : cubeOps()) {
      if (std::find(known.begin(), known.end(), spec.name) == known.end()) {
        known.push_back(spec.name);
      }
    }
    if (std::find(known.begin(), known.end(), name) == known.end()) {
      fail(refusalOf("cube instruction", name, known));
    }
    CubeStatement result{.line = line_};
    std::vector<Group> structs;
    Group loose;
    typeArguments(loose);
    lexer_.expect("(");
    list(")", [&] {
      const Token next = lexer_.peek();
      if (next.kind != Token::Kind::Word || lexer_.peekSecond().text == "=" || isValueWord(next.text)) {
        value(loose);
      } else if (const std::string_view after = lexer_.peekSecond().text;
                 after == "{" || after == "(" || after == "<") {
        structs.push_back(structLiteral());
      } else {
        result.tensors.push_back(tensor());
      }
    });
    bind(result, name, structs, std::move(loose));
    return result;
  }

  template <class Item>
  void list(std::string_view closer, Item item) {
    while (!lexer_.accept(closer)) {
      item();
      if (lexer_.peek().text != closer && !lexer_.accept(",")) {
        lexer_.failExpecting(fmt::format("',' or '{}'", closer));
      }
    }
  }

  /// The tensors give the types, so only the layout of Fixpipe is kept.
  void typeArguments(Group& into) {
    if (lexer_.accept("<")) {
      list(">", [&] {
        if (lexer_.peek().text.starts_with("CFG_")) {
          into.values.push_back(number("config"));
        } else if (const Token type = lexer_.expectWord("a type"); !lookUp<DataType>(type.text)) {
          fail(unknownWord("type", type.text, spellings(words(DataType{}))));
        }
      });
    }
  }

  TensorArgument tensor() {
    const Token word = lexer_.next();
    const auto found =
        std::find_if(tensors_.begin(), tensors_.end(), [&](const CubeTensor& one) { return one.name == word.text; });
    if (found == tensors_.end()) {
      lexer_.fail(word.line,
                  fmt::format("tensor '{0}' is not declared; a cube program needs a [tensor.{0}] for it", word.text));
    }
    TensorArgument result{static_cast<TensorId>(found - tensors_.begin()), {}};
    if (lexer_.accept("[")) {
      result.offset = expressions_.parse();
      lexer_.expect("]");
    }
    return result;
  }

  Group structLiteral() {
    const Token word = lexer_.next();
    Group group;
    std::vector<std::string_view> known;
    for (const CubeStructSpec& spec : cubeStructs()) {
      if (equalIgnoringCase(spec.name, word.text)) {
        group.kind = static_cast<CubeStruct>(&spec - cubeStructs().data());
      } else if (!spec.name.empty()) {
        known.push_back(spec.name);
      }
    }
    if (!group.kind) {
      lexer_.fail(word.line, refusalOf("parameter struct", word.text, known));
    }
    typeArguments(group);
    const bool braced = !lexer_.accept("(");
    if (braced) {
      lexer_.expect("{");
    }
    list(braced ? "}" : ")", [&] { value(group); });
    return group;
  }

  [[nodiscard]] bool isValueWord(std::string_view word) const {
    return expressions_.knows(word) || enumerator(word) || word == "inf" || word == "nan";
  }
  static std::optional<int64_t> enumerator(std::string_view word) {
    for (const auto& [spelling, number] : kCubeEnumerators) {
      if (equalIgnoringCase(spelling, word)) {
        return number;
      }
    }
    for (const SumConversion& mode : sumConversions()) {
      if (mode.name == word) {
        return mode.number;
      }
    }
    return std::nullopt;
  }

  /// A list, which only padList is, becomes one value for each element.
  void value(Group& into) {
    std::string name;
    if (lexer_.accept(".") || lexer_.peekSecond().text == "=") {
      name = lexer_.expectWord("a field").text;
      lexer_.expect("=");
    }
    if (lexer_.peek().text != "{" && lexer_.peek().text != "[") {
      return into.values.push_back(number(name));
    }
    int count = 0;
    list(lexer_.next().text == "{" ? "}" : "]", [&] {
      into.values.push_back(number(name.empty() ? name : fmt::format("{}[{}]", name, count)));
      ++count;
    });
    if (count != 4) {
      fail("padList is the only list, and has four values: left, right, top and bottom");
    }
  }

  Value number(const std::string& name) {
    const bool negative = lexer_.peek().text == "-";
    const Token token = negative ? lexer_.peekSecond() : lexer_.peek();
    if (token.kind == Token::Kind::Real || token.text == "inf" || token.text == "nan") {
      const std::string text(token.text);
      char* end = nullptr;
      const double real = std::strtod(text.c_str(), &end);
      if (!std::string_view("f").starts_with(end)) {
        lexer_.failExpecting("a number");
      }
      lexer_.accept("-");
      lexer_.next();
      return {name, {}, negative ? -real : real};
    }
    if (const std::optional<int64_t> named = enumerator(lexer_.peek().text)) {
      lexer_.next();
      return {name, Expr::constant(*named)};
    }
    return {name, expressions_.parse()};
  }

  void bind(CubeStatement& call, std::string_view name, std::vector<Group>& groups, Group loose) {
    std::vector<std::string> forms;
    for (const CubeOpSpec& spec : cubeOps()) {
      if (spec.name != name) {
        continue;
      }
      forms.push_back(describe(spec));
      const bool matches = groups.size() + (loose.values.empty() ? 0 : 1) <= spec.structs.size() &&
                           std::equal(groups.begin(), groups.end(), spec.structs.begin(),
                                      [](const Group& group, CubeStruct kind) { return group.kind == kind; });
      if (matches && call.tensors.size() >= spec.fewestTensors && call.tensors.size() <= spec.mostTensors) {
        call.op = static_cast<CubeOp>(&spec - cubeOps().data());
        groups.push_back(std::move(loose));
        for (size_t i = 0; i < std::min(groups.size(), spec.structs.size()); ++i) {
          bindGroup(call, i, specOf(spec.structs[i]), groups[i].values);
        }
        return;
      }
    }
    fail(fmt::format("these arguments fit no form of {}, which takes {}", name, fmt::join(forms, "; or ")));
  }

  static std::string describe(const CubeOpSpec& spec) {
    std::string text = spec.fewestTensors == spec.mostTensors
                           ? fmt::format("{} tensors", spec.mostTensors)
                           : fmt::format("{} or {} tensors", spec.fewestTensors, spec.mostTensors);
    for (const CubeStruct kind : spec.structs) {
      text += fmt::format(", {}", specOf(kind).name.empty() ? specOf(kind).fields[0].name : specOf(kind).name);
    }
    return text;
  }

  void bindGroup(CubeStatement& call, size_t group, const CubeStructSpec& spec, const std::vector<Value>& values) {
    const std::string_view owner = spec.name.empty() ? specOf(*call.op).name : spec.name;
    const auto positional = static_cast<size_t>(
        std::count_if(values.begin(), values.end(), [](const Value& one) { return one.name.empty(); }));
    const auto constructor = std::find_if(spec.constructors.begin(), spec.constructors.end(),
                                          [&](const CubeConstructor& one) { return one.fields.size() == positional; });
    if (positional != 0 && constructor == spec.constructors.end()) {
      fail(fmt::format("{} has no constructor with {} values; name the fields, as in {}=1", owner, positional,
                       spec.fields[0].name));
    }
    size_t position = 0;
    std::vector<bool> given(spec.fields.size());
    for (const Value& one : values) {
      const std::optional<size_t> field = one.name.empty() ? constructor->fields[position++] : spec.find(one.name);
      if (!field) {
        std::vector<std::string_view> known(spec.fields.size());
        std::transform(spec.fields.begin(), spec.fields.end(), known.begin(),
                       [](const CubeField& each) { return each.name; });
        fail(unknownWord(fmt::format("field of {}", owner), one.name, known));
      }
      if (given[*field] || (one.real && !spec.fields[*field].isElement())) {
        fail(fmt::format("{} {}", spec.fields[*field].name, given[*field] ? "is given twice" : "takes an integer"));
      }
      given[*field] = true;
      call.arguments.push_back({group, *field, one.integer, one.real});
    }
  }

  [[noreturn]] void fail(const std::string& cause) const { lexer_.fail(line_, cause); }

  Lexer lexer_;
  ExpressionParser expressions_;
  FlagParser flags_;
  const std::vector<CubeTensor>& tensors_;
  int line_ = 0;
};

}  // namespace

std::vector<CubeStatement> parseCubeStatements(const ProgramSource& source, const std::vector<CubeTensor>& tensors) {
  return CubeParser(source, tensors).parse();
}

}  // namespace kfcheck
