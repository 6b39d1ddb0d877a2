#include "harness/foreign/source_view.h"

namespace kfcheck {

std::optional<std::filesystem::path> SourceView::pathOf(std::string_view name) const {
  for (size_t root = 0; root < roots.size(); ++root) {
    if (const std::string prefix = nameIn(root, ""); name.starts_with(prefix)) {
      return roots[root] / name.substr(prefix.size());
    }
  }
  return isOwn(name) ? std::nullopt : std::optional(name);
}

std::optional<std::filesystem::path> SourceView::testedPath(std::string_view name) const {
  const std::optional<std::filesystem::path> path = pathOf(name);
  // The compiler's and the C++ library's own headers.
  const bool isSystems = name.starts_with("/usr/") || name.find("/include/c++/") != std::string_view::npos;
  if (!path || isSystems || (isUnderTest && !isUnderTest(std::filesystem::path(name).lexically_normal().string()))) {
    return std::nullopt;
  }
  return path->string().find("/../") == std::string::npos ? *path : path->lexically_normal();
}

}  // namespace kfcheck
