#include "harness/foreign/loaded_code.h"

namespace kfcheck {

const Module& LoadedCode::load(const CompileCache::Result& compiled) {
  for (const std::string& name : compiled.read) {
    if (const std::optional<std::filesystem::path> path = view_.testedPath(name)) {
      read_.try_emplace(*path, name);
    }
  }
  return modules_.emplace_back(compiled.output);
}

SourceLocation LoadedCode::locate(CodeSite site) const {
  for (const Module& module : modules_) {
    if (const Module::Site* found = module.find(site)) {
      if (!testedPaths_.contains(found->file)) {
        testedPaths_.emplace(found->file, view_.testedPath(found->file));
      }
      const std::optional<std::filesystem::path>& path = testedPaths_.at(found->file);
      return path ? SourceLocation{*path, found->line, std::string(found->function)} : SourceLocation{};
    }
  }
  return {};
}

SourceTarget::LineCoverage LoadedCode::coverage() const {
  std::map<std::string_view, std::map<int, bool>> byName;
  for (const Module& module : modules_) {
    for (const Module::Site& site : module.sites()) {
      byName[site.file][site.line] |= site.wasExecuted();
    }
  }
  SourceTarget::LineCoverage byPath;
  for (const auto& [name, lines] : byName) {
    if (const std::optional<std::filesystem::path> path = view_.testedPath(name)) {
      for (const auto& [line, executed] : lines) {
        byPath[*path][line] |= executed;
      }
    }
  }
  return byPath;
}

SourceTarget::LineCoverage LoadedCode::coverageOf(const std::function<void()>& work) {
  std::vector<std::pair<uint32_t*, uint32_t>> executed;
  for (const Module& module : modules_) {
    for (const Module::Site& site : module.sites()) {
      if (site.wasExecuted()) {
        executed.emplace_back(site.guard, std::exchange(*site.guard, 0));
      }
    }
  }
  work();
  SourceTarget::LineCoverage alone = coverage();
  for (const auto& [guard, value] : executed) {
    *guard = value;
  }
  return alone;
}

std::vector<SourceFile> LoadedCode::files() const {
  std::vector<SourceFile> files;
  for (const auto& [path, name] : read_) {
    const std::string normal = std::filesystem::path(name).lexically_normal();
    const auto replaced = view_.texts.find(view_.texts.contains(name) ? name : normal);
    if (replaced == view_.texts.end()) {
      const std::string relative = name.starts_with("root-") ? name.substr(name.find('/') + 1) : name;
      files.push_back({path, std::filesystem::path(relative).lexically_normal(), readFile(path, INT64_MAX)});
    }
  }
  return files;
}

}  // namespace kfcheck
