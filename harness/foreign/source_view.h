#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kfcheck {

/// The files that a compiler gets to see. Their names in the view say nothing of where the user's files lie, so two
/// checkouts share whatever is compiled from the parts that they have in common.
///
///     root-N/...      the user's folders
///     kfcheck/...     kfcheck's own headers
///     generated/...   what is derived from the user's files
struct SourceView {
  /// As the user named them.
  std::vector<std::filesystem::path> roots;
  /// By name. Under a root, a text takes the place of the user's file.
  std::map<std::string, std::string> texts;
  /// Changes whenever an #include might find another file than before.
  std::string layout;
  /// Which of the user's files are under test. Empty means all.
  std::function<bool(std::string_view name)> isUnderTest;
  /// See RewriteSettings.
  bool defersUnknownCalls = false;

  static std::string nameIn(size_t root, const std::filesystem::path& relative) {
    return (std::filesystem::path("root-" + std::to_string(root)) / relative).string();
  }
  static bool isOwn(std::string_view name) { return name.starts_with("kfcheck/") || name.starts_with("generated/"); }

  /// Where a file really is, unless it is kfcheck's. A name that is not in the view is a path already.
  [[nodiscard]] std::optional<std::filesystem::path> pathOf(std::string_view name) const;
  /// The same, tidied for messages, if the file is under test.
  [[nodiscard]] std::optional<std::filesystem::path> testedPath(std::string_view name) const;
};

}  // namespace kfcheck
