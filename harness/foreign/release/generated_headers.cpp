#include "harness/foreign/release/generated_headers.h"

#include <fmt/core.h>

#include <algorithm>

#include <utility>
#include "harness/foreign/tokens.h"
#include "harness/support/not_modelled.h"

namespace kfcheck {
namespace {

using Names = std::set<std::string, std::less<>>;

bool isLowerCaseName(std::string_view word) {
  const size_t first = word.find_first_not_of('_');
  return first != std::string_view::npos && word.size() - first >= 3 && word[first] >= 'a' && word[first] <= 'z' &&
         std::none_of(word.begin(), word.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
}

bool belongsToTheLanguage(std::string_view name) {
  static const Names kWords{
      "alignas",  "alignof",       "and",        "asm",       "auto",     "bool",    "case",   "catch",   "char",
      "class",    "const",         "const_cast", "constexpr", "decltype", "defined", "delete", "double",  "else",
      "enum",     "float",         "for",        "half",      "inline",   "int",     "long",   "message", "new",
      "noexcept", "not",           "operator",   "pragma",    "requires", "return",  "short",  "signed",  "sizeof",
      "static",   "static_assert", "struct",     "switch",    "template", "this",    "throw",  "typeid",  "typename",
      "union",    "unsigned",      "using",      "void",      "volatile", "while"};
  return kWords.contains(name) || name.ends_with("_t") || name.ends_with("__") || name.starts_with("__builtin") ||
         name.starts_with("__attr") || name.starts_with("__has") || name.starts_with("__is_") ||
         name.starts_with("__atomic");
}

/// The parts of a release that the KFC layer can include, for the chips that kfcheck has.
bool canBeIncluded(const Release& release, const std::string& path) {
  const auto has = [&](std::string_view part) { return path.find(part) != std::string::npos; };
  const std::vector<Chip> chips = release.chips();
  const bool isForAnotherChip = has("/dav_") && std::none_of(chips.begin(), chips.end(), [&](Chip chip) {
                                  return has("/" + release.chipFolder(chip) + "/");
                                });
  return (has("basic_api/") || has("micro_api/") || has("utils/") || has("matmul/") || has("kfc/")) &&
         !isForAnotherChip && !has("/c_api/") && !has("simt") && !has("tensor_api/") && !has("hccl/") &&
         !has("/tiling/");
}

}  // namespace

void scanNames(std::string_view text, Names& called, Names& declared) {
  const char* at = text.data();
  std::string_view before;
  std::string_view word;
  for (std::string_view after; !(after = takeToken(at, text.data() + text.size())).empty();
       before = std::exchange(word, after)) {
    if (word.size() < 3 || !isLowerCaseName(word)) {
      continue;
    }
    const bool followsAType =
        !before.empty() && isNameCharacter(before.front()) && before != "return" && before != "else";
    if (after == "(" && !followsAType && before != "." && before != "->" && !called.contains(word)) {
      called.emplace(word);
    } else if (before == "define" || before == "struct" || before == "class" || before == "enum" ||
               before == "namespace" || before == "using") {
      declared.emplace(word);
    }
  }
}

std::string declareBuiltins(const Release& release) {
  // The compiler has its builtins in a namespace too.
  constexpr std::string_view kScope = "bisheng::cce::";
  Names called;
  Names declared;
  Names scoped;
  for (const std::filesystem::path& file : release.files()) {
    if (canBeIncluded(release, file)) {
      const std::string source = release.read(file);
      scanNames(source, called, declared);
      for (size_t at = 0; (at = source.find(kScope, at)) != std::string::npos;) {
        const auto name = source.begin() + static_cast<ptrdiff_t>(at += kScope.size());
        scoped.emplace(name, std::find_if_not(name, source.end(), isNameCharacter));
      }
    }
  }
  std::string text = "#pragma once\n";
  for (const std::string& name : called) {
    if (!declared.contains(name) && !belongsToTheLanguage(name)) {
      text += fmt::format("#ifndef {0}\ntemplate <class...> uint64_t {0}(...);\n#endif\n", name);
    }
  }
  for (const std::string& name : scoped) {
    if (called.contains(name) || name.ends_with("_t")) {
      text += fmt::format("namespace bisheng::cce {{ using ::{}; }}\n", name);
    }
  }
  return text;
}

std::string declareTiling(const Release& release) {
  const std::optional<std::filesystem::path> list = release.file("matmul_tilingdata.h");
  const std::string text = list ? release.read(*list) : "";
  const size_t begin = text.find("BEGIN_TILING_DATA_DEF(TCubeTiling)");
  if (begin == std::string::npos) {
    throw NotModelled(
        fmt::format("{} has neither kernel_tiling.h nor a matmul_tilingdata.h that defines TCubeTiling; {}.",
                    release.root().string(), Release::kKnownReleases));
  }
  const std::string definition = text.substr(begin, text.find("END_TILING_DATA_DEF", begin) - begin);
  const char* at = definition.data();
  const auto next = [&] { return takeToken(at, definition.data() + definition.size()); };
  std::string fields;
  for (std::string_view token; !(token = next()).empty();) {
    if (token == "TILING_DATA_FIELD_DEF") {
      // The macro goes on "( type , name )".
      const std::array arguments{next(), next(), next(), next()};
      fields += fmt::format("  {} {} = 0;\n", arguments[1], arguments[3]);
    }
  }
  return fmt::format(
      "#pragma once\nnamespace AscendC::tiling {{\nstruct TCubeTiling {{\n{}}};\n}}\nusing "
      "AscendC::tiling::TCubeTiling;\n",
      fields);
}

}  // namespace kfcheck
