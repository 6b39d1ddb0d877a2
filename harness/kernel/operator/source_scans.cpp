#include "harness/kernel/operator/source_scans.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>
#include <vector>

#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/spelling.h"

namespace kfcheck::kernel {
namespace {

/// Lines keep their numbers.
std::string withoutComments(std::string_view source) {
  std::string text(source);
  for (size_t at = 0; (at = text.find('/', at)) != std::string::npos; ++at) {
    const bool isBlock = text.compare(at, 2, "/*") == 0;
    if (isBlock || text.compare(at, 2, "//") == 0) {
      const size_t close = text.find(isBlock ? "*/" : "\n", at + 2);
      const size_t end = close == std::string::npos ? text.size() : close + (isBlock ? 2 : 0);
      std::replace_if(
          text.data() + at, text.data() + end, [](char letter) { return letter != '\n'; }, ' ');
    }
  }
  return text;
}

struct MacroUse {
  std::string name;
  std::vector<std::string> arguments;
  int line = 0;
};

/// `names` is a regular expression without groups.
std::vector<MacroUse> macroUses(const std::string& text, std::string_view names) {
  const std::regex use(fmt::format(R"(\b({})\b\s{{0,99}}(?:\(([^()]{{0,999}})\))?)", names));
  std::vector<MacroUse> uses;
  for (auto found = std::sregex_iterator(text.begin(), text.end(), use); found != std::sregex_iterator(); ++found) {
    MacroUse& added = uses.emplace_back(MacroUse{found->str(1)});
    added.line = 1 + static_cast<int>(std::count(text.begin(), text.begin() + found->position(), '\n'));
    for (std::string& argument : boost::split(added.arguments, found->str(2), boost::is_any_of(","))) {
      boost::trim(argument);
    }
  }
  return uses;
}

/// A name stands for the expression that the same text gives it. One that it does not define is left to the compiler.
std::string resolved(const std::string& text, const std::string& constant) {
  static const std::regex kName(R"([A-Za-z_]\w*)");
  if (!std::regex_match(constant, kName)) {
    return constant;
  }
  std::smatch found;
  const std::regex definition(fmt::format(R"((?:define +{0} +|\b{0} *= *)([^;\n=]{{1,200}}))", constant));
  return std::regex_search(text, found, definition) ? boost::trim_copy(found.str(1)) : constant;
}

std::string declarationOf(const std::string& text, const MacroUse& use) {
  const std::vector<std::string>& given = use.arguments;
  if (use.name == "END_TILING_DATA_DEF") {
    return "};";
  }
  if (use.name == "BEGIN_TILING_DATA_DEF" && given.size() == 1) {
    return fmt::format("struct alignas(8) {} {{", given[0]);
  }
  if (use.name == "TILING_DATA_FIELD_DEF_ARR" && given.size() == 3) {
    return fmt::format("{} {}[{}];", given[0], given[2], resolved(text, given[1]));
  }
  if (use.name == "TILING_DATA_FIELD_DEF_STRUCT" && given.size() == 2) {
    return fmt::format("alignas(8) {} {};", given[0], given[1]);
  }
  return use.name == "TILING_DATA_FIELD_DEF" && given.size() == 2 ? fmt::format("{} {};", given[0], given[1]) : "";
}

}  // namespace

std::string lineDirective(const std::string& file, int line) {
  // The name of a file of the user's has a folder in it.
  std::string name = file.find('/') == std::string::npos ? "./" + file : file;
  boost::replace_all(name, "\\", "\\\\");
  boost::replace_all(name, "\"", "\\\"");
  boost::replace_all(name, "\n", "\\n");
  return fmt::format("#line {} \"{}\"\n", std::max(1, line), name);
}

std::set<std::string> taskTypesIn(std::string_view source, uint64_t tilingKey) {
  const std::string text = withoutComments(source);
  std::set<std::string> forTheKey;
  std::set<std::string> byDefault;
  for (const MacroUse& use : macroUses(text, "KERNEL_TASK_TYPE|KERNEL_TASK_TYPE_DEFAULT")) {
    const std::string type(unqualified(use.arguments.back()));
    if (!type.starts_with("KERNEL_TYPE_")) {
      continue;
    }
    if (use.arguments.size() == 1) {
      byDefault.insert(type);
    } else if (parseInteger(resolved(text, use.arguments.front())) == static_cast<int64_t>(tilingKey)) {
      forTheKey.insert(type);
    }
  }
  return forTheKey.empty() ? byDefault : forTheKey;
}

std::string tilingDefinitionsIn(const std::filesystem::path& header) {
  const std::string source = readText(header);
  const std::string text = withoutComments(source);
  std::string definitions;
  for (const MacroUse& use : macroUses(text, R"((?:BEGIN|END)_TILING_DATA_DEF|TILING_DATA_FIELD_DEF\w*)")) {
    const std::string declaration = declarationOf(text, use);
    if (declaration.empty()) {
      throw InputError(header.string(), use.line, fmt::format("kfcheck cannot read this use of {}", use.name));
    }
    definitions += lineDirective(header, use.line) + declaration + "\n";
  }
  return definitions.empty() ? fmt::format("#include \"{}\"\n", std::filesystem::absolute(header).string())
                             : definitions;
}

}  // namespace kfcheck::kernel
