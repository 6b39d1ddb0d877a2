#include "harness/scenario/text/scenario_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/scenario/text/data_file.h"
#include "harness/scenario/text/object_parser.h"
#include "harness/scenario/text/program_parser.h"
#include "harness/scenario/text/toml_document.h"
#include "harness/scenario/text/toml_reader.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

constexpr int64_t kMaxBlockIndex = 65535;

void readValues(const TomlValue& value, std::vector<Number>& into) {
  if (value.node().is_array()) {
    for (const TomlValue& item : value.items()) {
      readValues(item, into);
    }
  } else if (const auto* real = value.node().as_floating_point()) {
    into.push_back(real->get());
  } else if (value.node().is_string() && !parseInteger(value.text())) {
    const std::string text = value.text();
    char* end = nullptr;
    into.push_back(std::strtod(text.c_str(), &end));
    if (text.empty() || *end != '\0') {
      value.fail(fmt::format("'{}' is not a number", text.substr(0, 80)));
    }
  } else {
    into.push_back(static_cast<Number>(value.integer(INT64_MIN, INT64_MAX)));
  }
}

TensorContents readContentsOfFile(const TomlValue& value) {
  const std::filesystem::path path = value.path();
  try {
    TensorContents contents = readDataFile(path);
    contents.file = value.text();
    return contents;
  } catch (const InputError& error) {
    value.fail(error.what());
  }
}

std::shared_ptr<const TensorContents> readContents(const TomlTable& table) {
  const TomlValue* values = table.find("values");
  const TomlValue* file = table.find("file");
  if (values != nullptr && file != nullptr) {
    file->fail("give 'values' or 'file', not both");
  }
  if (values != nullptr) {
    TensorContents contents;
    readValues(*values, contents.values);
    return std::make_shared<TensorContents>(std::move(contents));
  }
  return file != nullptr ? std::make_shared<TensorContents>(readContentsOfFile(*file)) : nullptr;
}

CubeTensor readCubeTensor(const TomlValue& value) {
  const TomlTable table(value, {"pos", "type", "elements", "shared", "offset", "values", "file"});
  value.requireIdentifier(value.key());
  CubeTensor tensor{.name = std::string(value.key()),
                    .type = table.required("type").word<DataType>("type"),
                    .contents = readContents(table),
                    .line = value.line()};
  table.word("pos", "position", tensor.space);
  table.integer("offset", INT32_MIN, UINT32_MAX, tensor.offset);
  if (const TomlValue* shared = table.find("shared");
      shared != nullptr && shared->flag() != (tensor.space == Space::Gm)) {
    shared->fail("beside a cube program, all cores share the tensors in GM, and no others");
  }
  if (tensor.offset && tensor.space == Space::Gm) {
    value.fail("only a tensor in an on-chip buffer has an offset");
  }
  if (!tensor.contents || table.find("elements") != nullptr) {
    tensor.elements = table.required("elements").integer(1, UINT32_MAX);
  }
  return tensor;
}

TensorDecl readTensor(const TomlValue& value) {
  const TomlTable table(value, {"pos", "type", "elements", "shared", "offset", "values", "file"});
  value.requireIdentifier(value.key());
  TensorDecl tensor{.name = std::string(value.key()), .line = value.line()};
  if (const TomlValue* position = table.find("pos")) {
    tensor.position = position->word<Position>("position");
  }
  if (const TomlValue* type = table.find("type")) {
    tensor.type = type->word<ElementType>("type");
  }
  table.integer("elements", 1, INT64_MAX, tensor.elements);
  table.integer("offset", 0, INT32_MAX, tensor.offset);
  table.flag("shared", tensor.shared);
  tensor.contents = readContents(table);
  return tensor;
}

/// A multi-line string drops the line break after its opening quotes.
bool startsOnNextLine(std::string_view text, int line) {
  size_t begin = 0;
  for (int skipped = 1; skipped < line; ++skipped) {
    begin = text.find('\n', begin) + 1;
  }
  std::string_view opening = text.substr(begin, text.find('\n', begin) - begin);
  opening.remove_suffix(opening.ends_with('\r') ? 1 : 0);
  return opening.ends_with(R"(""")") || opening.ends_with("'''") || opening.ends_with(R"("""\)");
}

template <class Parse>
auto parseCalls(const TomlValue& calls, std::string_view text, const std::string& file, Parse parse) {
  const std::string program = calls.text();
  const auto lastLine = static_cast<int>(calls.node().source().end.line);
  const int firstLine = std::min(lastLine, calls.line() + (startsOnNextLine(text, calls.line()) ? 1 : 0));
  return parse(ProgramSource{file, program, firstLine, lastLine});
}

TomlTable callsTable(const TomlValue& value) { return {value, {"both", "aiv0", "aiv1", "aic"}}; }

/// Reads `both`, or `aiv0` and `aiv1`. Returns whether it was `both`.
template <class Statements, class Parse>
bool readVectorPrograms(const TomlTable& calls, std::array<Statements, kMaxVectorCores>& programs, const Parse& parse) {
  const TomlValue* both = calls.find("both");
  if (both != nullptr) {
    programs.fill(parse(*both));
  }
  for (const CoreId core : kVectorCores) {
    if (const TomlValue* own = calls.find(name(core))) {
      if (both != nullptr) {
        own->fail(fmt::format("give 'both' or '{}', not the two together", name(core)));
      }
      programs[ordinal(core)] = parse(*own);
    }
  }
  return both != nullptr;
}

/// Returns whether the scenario is one.
bool readCubeProgram(const TomlTable& table, std::string_view text, Scenario& scenario) {
  const TomlValue* callsValue = table.find("calls");
  if (callsValue == nullptr || callsTable(*callsValue).find("aic") == nullptr) {
    return false;
  }
  const TomlTable calls = callsTable(*callsValue);
  if (table.find("matmul") != nullptr) {
    calls.required("aic").fail(
        "a [[matmul]] beside an 'aic' program is not modelled: the cube core either runs cube instructions, or serves "
        "the Matmul calls of the vector cores");
  }
  CubeProgram& cube = scenario.cube.emplace();
  const TomlValue* tensors = table.find("tensor");
  for (const TomlValue& tensor : tensors != nullptr ? tensors->members() : std::vector<TomlValue>()) {
    cube.tensors.push_back(readCubeTensor(tensor));
  }
  const auto parse = [&](const TomlValue& program) {
    return parseCalls(program, text, scenario.file,
                      [&](const ProgramSource& source) { return parseCubeStatements(source, cube.tensors); });
  };
  cube.statements = parse(calls.required("aic"));
  cube.sameOnBoth = readVectorPrograms(calls, cube.vectorStatements, parse);
  if (const TomlValue* second = calls.find(name(CoreId::Aiv1)); second != nullptr && scenario.launch.ratio == 1) {
    second->fail("aiv1 has a program, but ratio 1 does not launch it");
  }
  return true;
}

void readCalls(const TomlValue& value, std::string_view text, const FunctionLookup& functions, Scenario& scenario) {
  scenario.sameOnBoth = readVectorPrograms(callsTable(value), scenario.programs, [&](const TomlValue& calls) {
    return parseCalls(calls, text, scenario.file,
                      [&](const ProgramSource& source) { return parseProgram(source, scenario, functions); });
  });
}

// BatchNum bounds the matrices of a call, so its smallest value is that of the largest call.
void defaultBatchNums(Scenario& scenario) {
  std::vector<int64_t> largest(scenario.objects.size(), 1);
  for (const Program& program : scenario.programs) {
    forEachCall(program, [&](const CallSyntax& call, int) {
      for (const Param param : {Param::BatchA, Param::BatchB}) {
        if (const Expr* count = call.find(param); count != nullptr && count->isConstant()) {
          largest[ordinal(call.object)] = std::max(largest[ordinal(call.object)], count->value);
        }
      }
    });
  }
  for (size_t n = 0; n < largest.size(); ++n) {
    std::optional<int32_t>& batchNum = scenario.objects[n].tiling[&Tiling::BatchNum];
    if (!batchNum && largest[n] > 1 && scenario.objects[n].signature.isBatch()) {
      batchNum = static_cast<int32_t>(largest[n]);
    }
  }
}

void readBuild(const TomlTable& table, Scenario& scenario) {
  table.word("transport", "transport", scenario.launch.transport);
  table.flag("super_kernel", scenario.launch.superKernel);
  if (scenario.launch.transport == TransportKind::Ssbuf && scenario.launch.chip != Chip::Ascend3510) {
    table.required("transport").fail("only chip 3510 has the SSBuffer");
  }
}

/// A product's name is that of its family and a suffix, as in Ascend910B4-1 and Ascend950PR_9599.
Chip readChip(const TomlValue& value) {
  const std::string text = value.text();
  for (const auto& [family, chip] : words(Chip{})) {
    if (family.starts_with("Ascend") && equalIgnoringCase(family, unqualified(text).substr(0, family.size()))) {
      return chip;
    }
  }
  return value.word<Chip>("chip");
}

void readSetUp(const TomlTable& table, Scenario& scenario) {
  if (const TomlValue* chip = table.find("chip")) {
    scenario.launch.chip = readChip(*chip);
    scenario.namesChip = true;
  }
  readBuild(table, scenario);
  table.word("client", "client", scenario.client);
  table.integer("ratio", 1, kMaxVectorCores, scenario.launch.ratio);
  scenario.launch.mixNum = scenario.launch.ratio;
  table.integer("mix_num", 1, kMaxVectorCores, scenario.launch.mixNum);
  table.integer("block", 0, kMaxBlockIndex, scenario.launch.block);
  table.integer("seed", INT64_MIN, INT64_MAX, scenario.seed);
  if (const TomlValue* expect = table.find("expect")) {
    scenario.expect = expect->text();
  }
  if (const TomlValue* expect = table.find("expect_on_headers")) {
    scenario.expectOnHeaders = expect->text();
  }
  if (const TomlValue* pinned = table.find("schedule")) {
    const TomlTable keys(*pinned, {"policy", "seed", "moves", "loop", "split_posts", "assertions"});
    Schedule& schedule = scenario.schedule.emplace();
    keys.word("policy", "policy", schedule.policy);
    keys.integer("seed", INT64_MIN, INT64_MAX, schedule.seed);
    keys.flag("assertions", schedule.assertions);
    readPinnedMoves(keys, schedule);
  }
  const TomlValue* defines = table.find("defines");
  for (const TomlValue& define : defines != nullptr ? defines->members() : std::vector<TomlValue>()) {
    const std::string setting = define.text();
    try {
      validateDefine(std::string(define.key()), setting);
    } catch (const InputError& error) {
      define.fail(error.what());
    }
    scenario.defines[std::string(define.key())] = setting;
  }
}

void readObjects(const TomlValue& value, Scenario& scenario) {
  for (const TomlValue& item : value.items()) {
    ObjectDecl object = readObject(item);
    if (std::any_of(scenario.objects.begin(), scenario.objects.end(),
                    [&](const ObjectDecl& earlier) { return earlier.name == object.name; })) {
      item.fail(fmt::format("there is already an object named '{}'", object.name));
    }
    if (scenario.objects.size() == limits::kObjects) {
      item.fail(fmt::format("more objects than the limit of {}", limits::kObjects));
    }
    scenario.objects.push_back(std::move(object));
  }
  if (scenario.objects.empty()) {
    value.fail("a scenario needs a [[matmul]]");
  }
}

}  // namespace

Scenario parseScenario(std::string_view text, const std::string& file, const FunctionLookup& functions) {
  const toml::table document = parseToml(text, file);
  // The version comes first: a newer file's keys would only be reported as unknown.
  for (const TomlValue& member : TomlValue(file, "the scenario", document).members()) {
    const int64_t number = equalIgnoringCase(member.key(), "version") ? member.integer(1, INT64_MAX) : 1;
    if (number > kScenarioFormatVersion) {
      member.fail(fmt::format("the file has format version {}; this kfcheck reads up to version {}", number,
                              kScenarioFormatVersion));
    }
  }
  const TomlTable table(TomlValue(file, "the scenario", document),
                        {"version", "chip", "ratio", "mix_num", "block", "client", "expect", "expect_on_headers",
                         "seed", "schedule", "transport", "super_kernel", "defines", "matmul", "tensor", "calls"});
  Scenario scenario{.file = file};
  readSetUp(table, scenario);
  if (readCubeProgram(table, text, scenario)) {
    return scenario;
  }
  readObjects(table.required("matmul"), scenario);
  if (const TomlValue* tensors = table.find("tensor")) {
    for (const TomlValue& tensor : tensors->members()) {
      scenario.tensors.push_back(readTensor(tensor));
    }
  }
  readCalls(table.required("calls"), text, functions, scenario);
  defaultBatchNums(scenario);
  return scenario;
}

Scenario loadScenario(const std::filesystem::path& path) { return parseScenario(readText(path), path.string()); }

}  // namespace kfcheck
