#include "harness/kernel/operator/operator_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <sstream>

#include "harness/kernel/operator/source_scans.h"
#include "harness/scenario/text/data_file.h"
#include "harness/scenario/text/toml_document.h"
#include "harness/scenario/text/toml_reader.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"
#include "harness/support/spelling.h"

namespace kfcheck::kernel {
namespace {

namespace fs = std::filesystem;
using Kind = OperatorArgument::Kind;

/// Runs something whose errors do not know the value that they concern.
template <class Body>
auto blaming(const TomlValue& value, Body body) {
  try {
    return body();
  } catch (const InputError& error) {
    value.fail(fmt::format("'{}': {}", value.key(), error.what()));
  }
}

/// The file is data, so what goes from it into the source is a name, perhaps with scopes, or an integer.
std::string nameOrInteger(const TomlValue& value) {
  if (value.node().is_boolean()) {
    return value.flag() ? "true" : "false";
  }
  std::string text = value.text();
  if (!parseInteger(text)) {
    std::vector<std::string> names;
    for (const std::string& name : boost::iter_split(names, text, boost::first_finder("::"))) {
      value.requireIdentifier(name);
    }
  }
  return text;
}

Number numberOf(const TomlValue& value) {
  if (const auto* real = value.node().as_floating_point()) {
    return real->get();
  }
  if (const auto* quoted = value.node().as_string()) {
    // TOML has no integers from 2^63, which therefore need quotes.
    char* end = nullptr;
    const Number number = std::strtold(quoted->get().c_str(), &end);
    if (!quoted->get().empty() && *end == '\0') {
      return number;
    }
  }
  if (!value.node().is_integer() && !value.node().is_boolean()) {
    value.fail(fmt::format("'{}' must be a number", value.key()));
  }
  return value.integer(INT64_MIN, INT64_MAX);
}

fs::path existingPath(const TomlValue& value, bool isFolder) {
  fs::path path = value.path();
  std::error_code ignored;
  if (isFolder ? !fs::is_directory(path, ignored) : !fs::is_regular_file(path, ignored)) {
    value.fail(fmt::format("'{}': there is no {} {}", value.key(), isFolder ? "folder" : "file", path.string()));
  }
  return path;
}

void readShape(const TomlValue& shape, OperatorArgument& argument) {
  argument.elements = 1;
  for (const TomlValue& size : shape.items()) {
    argument.shape.push_back(size.integer(1, limits::kTensorBytes));
    argument.elements *= argument.shape.back();
    if (argument.elements > limits::kTensorBytes || argument.bytes() > limits::kTensorBytes) {
      shape.fail(fmt::format("'{}' is larger than the limit of {} bytes", argument.name, limits::kTensorBytes));
    }
  }
}

void requireFit(const OperatorArgument& argument, const TensorContents& contents) {
  const int64_t count = contents.count(bitsOf(argument.element->type));
  if (contents.isRaw() ? std::ssize(contents.bytes) != argument.bytes() : count != argument.elements) {
    throw InputError(contents.isRaw()
                         ? fmt::format("it has {} bytes, and {} elements of {} take {}", contents.bytes.size(),
                                       argument.elements, argument.element->name, argument.bytes())
                         : fmt::format("it has {} elements, and '{}' has {}", count, argument.name, argument.elements));
  }
  // An array of another shape is most often transposed.
  if (contents.array && contents.array->shape.size() > 1 && contents.array->shape.size() == argument.shape.size() &&
      contents.array->shape != argument.shape) {
    throw InputError(fmt::format("its shape is [{}], and that of '{}' is [{}]", fmt::join(contents.array->shape, ", "),
                                 argument.name, fmt::join(argument.shape, ", ")));
  }
}

void readContents(const TomlValue& value, const TomlTable& table, OperatorArgument& argument) {
  const TomlValue* data = table.find("data");
  const TomlValue* values = table.find("values");
  if (data != nullptr && values != nullptr) {
    values->fail("give 'data' or 'values', and not both");
  }
  if (data == nullptr && values == nullptr) {
    readShape(table.required("shape"), argument);
    const ArgumentElement& element = *argument.element;
    if (!argument.isOutput && !isFloating(element.type) && bitsOf(element.type) > 8) {
      value.fail(fmt::format("'{}' needs 'data' or 'values', since an input of {} often holds lengths or indices",
                             argument.name, element.name));
    }
    return;
  }
  const TomlValue& given = data != nullptr ? *data : *values;
  TensorContents contents;
  if (data != nullptr) {
    contents = blaming(given, [path = existingPath(given, false)] { return readDataFile(path); });
  }
  for (const TomlValue& item : values != nullptr ? values->items() : std::vector<TomlValue>()) {
    contents.values.push_back(numberOf(item));
  }
  if (const TomlValue* shape = table.find("shape")) {
    readShape(*shape, argument);
  } else {
    argument.elements = contents.count(bitsOf(argument.element->type));
    argument.shape = contents.array ? contents.array->shape : std::vector{argument.elements};
  }
  if (argument.elements == 0) {
    given.fail(fmt::format("'{}' has no elements", given.key()));
  }
  if (values != nullptr && !values->node().is_array()) {
    contents.values.resize(static_cast<size_t>(argument.elements), contents.values.front());
  }
  argument.contents = blaming(given, [&] {
    requireFit(argument, contents);
    return bytesOfValues(*argument.element, contents);
  });
}

void readExpectations(const TomlTable& table, OperatorArgument& argument) {
  if (const TomlValue* golden = table.find("golden")) {
    const fs::path file = existingPath(*golden, false);
    argument.expected = {file, blaming(*golden, [&] { return readElementsOf(argument, file); })};
  }
  if (const TomlValue* tolerance = table.find("tolerance")) {
    const Number share = numberOf(*tolerance);
    if (!argument.expected || !(share >= 0 && share < 1)) {
      tolerance->fail("'tolerance' is a number from 0 to below 1, and goes with 'golden'");
    }
    argument.expected->tolerance = static_cast<double>(share);
  }
  if (const TomlValue* save = table.find("save")) {
    argument.savedAs = save->path();
    std::error_code ignored;
    if (argument.expected && fs::equivalent(argument.savedAs, argument.expected->file, ignored)) {
      save->fail("'save' would overwrite the golden file");
    }
    if (argument.savedAs.extension() == ".npy" || !argument.savedAs.has_filename()) {
      save->fail("'save' writes bare elements, as NumPy's tofile does; name a file such as output.bin");
    }
  }
}

OperatorArgument readArgument(const TomlValue& value) {
  const TomlTable table(value, {"name", "type", "shape", "format", "data", "values", "value", "absent", "list",
                                "output", "golden", "tolerance", "save"});
  OperatorArgument argument{table.required("name").text(), value.line()};
  table.required("name").requireIdentifier(argument.name);
  const auto allowOnly = [&](std::string_view key) { (void)TomlTable(value, {"name", "type", key}); };
  bool isAbsent = false;
  table.flag("absent", isAbsent);
  if (const TomlValue* type = isAbsent ? table.find("type") : &table.required("type")) {
    argument.element = findElement(type->text());
    if (argument.element == nullptr) {
      type->fail(unknownWord("type", type->text(), elementNames()));
    }
  }
  if (isAbsent) {
    allowOnly("absent");
    return argument;
  }
  if (const TomlValue* number = table.find("value")) {
    allowOnly("value");
    argument.kind = Kind::Number;
    const TensorContents contents{.values = {numberOf(*number)}};
    argument.contents = blaming(*number, [&] { return bytesOfValues(*argument.element, contents); });
    return argument;
  }
  bool isListed = false;
  table.flag("list", isListed);
  argument.kind = isListed ? Kind::ListedTensor : Kind::Tensor;
  table.flag("output", argument.isOutput);
  argument.isOutput = argument.isOutput || table.find("golden") != nullptr || table.find("save") != nullptr;
  if (const TomlValue* format = table.find("format")) {
    format->requireIdentifier(format->text());
    argument.format = equalIgnoringCase(format->text(), "NZ") ? "FRACTAL_NZ" : boost::to_upper_copy(format->text());
  }
  readContents(value, table, argument);
  readExpectations(table, argument);
  return argument;
}

void readArguments(const TomlValue& list, std::vector<OperatorArgument>& arguments) {
  for (const TomlValue& item : list.items()) {
    OperatorArgument argument = readArgument(item);
    const bool continuesAList = !arguments.empty() && arguments.back().name == argument.name &&
                                arguments.back().kind == Kind::ListedTensor && argument.kind == Kind::ListedTensor;
    const auto isNamesake = [&](const OperatorArgument& other) { return other.name == argument.name; };
    if (!continuesAList && std::any_of(arguments.begin(), arguments.end(), isNamesake)) {
      item.fail(fmt::format("there is already an argument named '{}'", argument.name));
    }
    if (continuesAList && arguments.back().shape.size() != argument.shape.size()) {
      item.fail(fmt::format("the tensors of the list '{}' differ in their number of dimensions", argument.name));
    }
    arguments.push_back(std::move(argument));
  }
}

void readFields(const TomlValue& value, const std::string& path, std::vector<TilingField>& fields) {
  if (value.node().is_table()) {
    for (const TomlValue& member : value.members()) {
      member.requireIdentifier(member.key());
      readFields(member, fmt::format("{}{}{}", path, path.empty() ? "" : ".", member.key()), fields);
    }
  } else if (path.empty()) {
    value.fail("'fields' must be a table");
  } else if (value.node().is_array()) {
    size_t index = 0;
    for (const TomlValue& item : value.items()) {
      readFields(item, fmt::format("{}[{}]", path, index++), fields);
    }
  } else {
    fields.push_back({{path, value.line()}, numberOf(value)});
  }
}

OperatorTiling readTiling(const TomlValue& value) {
  const TomlTable table(value, {"struct", "header", "file", "fields"});
  OperatorTiling tiling{value.line()};
  if (const TomlValue* name = table.find("struct")) {
    tiling.structName = {nameOrInteger(*name), name->line()};
  }
  if (const TomlValue* header = table.find("header")) {
    for (const TomlValue& item : header->items()) {
      tiling.definitions += tilingDefinitionsIn(existingPath(item, false));
    }
  }
  if (const TomlValue* file = table.find("file")) {
    tiling.bytes = readFile(existingPath(*file, false), limits::kTensorBytes);
    if (tiling.bytes->empty()) {
      file->fail("the tiling's file is empty");
    }
  }
  if (const TomlValue* fields = table.find("fields")) {
    readFields(*fields, "", tiling.fields);
  }
  if (!tiling.bytes && tiling.fields.empty()) {
    value.fail("the tiling needs a 'file' or some 'fields'");
  }
  if (!tiling.fields.empty() && !tiling.structName) {
    value.fail("the tiling's 'fields' need the name of its 'struct'");
  }
  return tiling;
}

std::string readTask(const TomlValue& value) {
  constexpr std::string_view kPrefix = "KERNEL_TYPE_";
  const std::vector<std::string_view> tasks{"AIV_ONLY",    "AIC_ONLY",    "MIX_AIC_1_2",
                                            "MIX_AIC_1_1", "MIX_AIC_1_0", "MIX_AIV_1_0"};
  const std::string task = boost::erase_first_copy(boost::to_upper_copy(value.text()), kPrefix);
  if (std::find(tasks.begin(), tasks.end(), task) == tasks.end()) {
    value.fail(unknownWord("task", task, tasks));
  }
  return std::string(kPrefix) + task;
}

TextAtLine readEntry(const TomlTable& table) {
  const TomlValue& entry = table.required("entry");
  TextAtLine name{nameOrInteger(entry), entry.line()};
  if (const TomlValue* given = table.find("template_arguments")) {
    std::vector<std::string> arguments;
    for (const TomlValue& item : given->items()) {
      arguments.push_back(nameOrInteger(item));
    }
    name.text += fmt::format("<{}>", fmt::join(arguments, ", "));
  }
  return name;
}

void readBuildSettings(const TomlTable& table, OperatorDescription& description) {
  if (const TomlValue* chip = table.find("chip")) {
    description.chip = chip->word<Chip>("chip");
  }
  table.integer("tiling_key", INT64_MIN, INT64_MAX, description.tilingKey);
  if (const TomlValue* folders = table.find("include")) {
    for (const TomlValue& folder : folders->items()) {
      description.includeFolders.push_back(existingPath(folder, true));
    }
  }
  if (const TomlValue* defines = table.find("defines")) {
    for (const TomlValue& define : defines->members()) {
      define.requireIdentifier(define.key());
      description.defines[std::string(define.key())] = nameOrInteger(define);
    }
  }
  if (const TomlValue* task = table.find("task")) {
    description.task = readTask(*task);
    return;
  }
  const std::set<std::string> stated = taskTypesIn(readText(description.source), description.tilingKey);
  if (stated.size() > 1) {
    table.required("source").fail(
        fmt::format("the source names the task types {}; say which with 'task'", fmt::join(stated, " and ")));
  }
  description.task = stated.empty() ? "" : *stated.begin();
}

}  // namespace

// It looks at lines, so that a file with a mistake in it is still taken for what it is meant to be.
bool isOperatorFile(const fs::path& path) {
  std::error_code ignored;
  if (!equalIgnoringCase(path.extension().string(), ".toml") || !fs::is_regular_file(path, ignored)) {
    return false;
  }
  std::istringstream lines(readText(path));
  for (std::string line; std::getline(lines, line) && line.find("calls") != 0;) {
    const std::string key = boost::trim_copy_if(line.substr(0, line.find('=')), boost::is_any_of(" \t\"'"));
    if (key.starts_with('[')) {
      break;
    }
    if (equalIgnoringCase(key, "source") || equalIgnoringCase(key, "entry")) {
      return true;
    }
  }
  return false;
}

std::string readElementsOf(const OperatorArgument& argument, const fs::path& file) {
  const TensorContents contents = readDataFile(file);
  requireFit(argument, contents);
  return bytesOfValues(*argument.element, contents);
}

OperatorDescription loadOperator(const fs::path& path) {
  OperatorDescription description{path.string()};
  const toml::table document = parseToml(readText(path), description.file);
  const TomlTable table(TomlValue(description.file, "the operator", document),
                        {"source", "entry", "template_arguments", "chip", "blocks", "task", "tiling_key", "include",
                         "defines", "argument", "workspace", "tiling"});
  description.source = existingPath(table.required("source"), false);
  description.entry = readEntry(table);
  description.blocks = static_cast<uint32_t>(table.required("blocks").integer(1, UINT16_MAX));
  readBuildSettings(table, description);
  readArguments(table.required("argument"), description.arguments);
  if (const TomlValue* workspace = table.find("workspace")) {
    description.workspaceBytes = workspace->integer(0, limits::kTensorBytes);
    description.workspaceLine = workspace->line();
  }
  if (const TomlValue* tiling = table.find("tiling")) {
    description.tiling = readTiling(*tiling);
  }
  return description;
}

}  // namespace kfcheck::kernel
