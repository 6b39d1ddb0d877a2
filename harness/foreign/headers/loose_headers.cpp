#include "harness/foreign/headers/loose_headers.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/foreign/includes.h"

namespace kfcheck {
namespace {

namespace fs = std::filesystem;

// Deep, so that an include which climbs a vendor tree stays among the stubs.
constexpr std::string_view kStubs = "generated/stubs/-/-/-/-/-/-/-/-/-/-";

bool isSuppliedByShim(const std::string& file) {
  constexpr std::array<std::string_view, 4> kFamilies{"kernel_operator", "kernel_utils", "kernel_tpipe",
                                                      "kernel_tensor"};
  constexpr std::array<std::string_view, 19> kFiles{
      "kernel_basic_intf.h", "kernel_common.h",   "kernel_event.h",  "kernel_log.h", "kernel_macros.h",
      "kernel_reg.h",        "kernel_tiling.h",   "kernel_type.h",   "kfc_comm.h",   "kfc_comm_gm.h",
      "kfc_comm_client.h",   "kfc_comm_server.h", "kfc_log.h",       "matmul.h",     "tiling.h",
      "hardware.h",          "stub_def.h",        "sys_constants.h", "sys_macros.h"};
  return std::any_of(kFamilies.begin(), kFamilies.end(),
                     [&](std::string_view family) { return file.starts_with(family); }) ||
         std::find(kFiles.begin(), kFiles.end(), file) != kFiles.end();
}

/// Where the user's own -I options lead an include.
std::optional<fs::path> findOnIncludePath(const std::string& included) {
  const std::vector<std::string> flags = extraCompilerFlags();
  for (size_t i = 0; i < flags.size(); ++i) {
    const bool isOwnWord = i > 0 && (flags[i - 1] == "-I" || flags[i - 1] == "-isystem" || flags[i - 1] == "-iquote");
    std::error_code ignored;
    if (const fs::path file =
            fs::path(isOwnWord ? flags[i] : flags[i].substr(std::min<size_t>(2, flags[i].size()))) / included;
        (isOwnWord || flags[i].starts_with("-I")) && fs::is_regular_file(file, ignored)) {
      return file;
    }
  }
  return std::nullopt;
}

}  // namespace

LooseHeaders::LooseHeaders(std::vector<HeaderFile> headers, std::span<const EmbeddedFile> support)
    : headers_(std::move(headers)), reached_(headers_.size()), cache_(makeView(), support) {}

SourceView LooseHeaders::makeView() {
  SourceView view;
  for (const HeaderFile& header : headers_) {
    view.roots.push_back(header.path.parent_path());
  }
  for (size_t root = 0; root < headers_.size(); ++root) {
    const std::string name = SourceView::nameIn(root, headers_[root].path.filename());
    view.texts[name] = headers_[root].text;
    followIncludes(view, root, name, headers_[root].text);
  }
  return view;
}

void LooseHeaders::followIncludes(SourceView& view, size_t root, const std::string& name, const std::string& text) {
  if (!reached_[root].try_emplace(fs::path(*view.pathOf(name)).lexically_normal(), text).second) {
    return;
  }
  for (const std::string& included : includedNames(text)) {
    const std::string file = fs::path(included).filename();
    std::error_code ignored;
    std::optional<std::string> found = (fs::path(name).parent_path() / included).string();
    if (!fs::is_regular_file(*view.pathOf(*found), ignored)) {
      found = findOnIncludePath(included);
    }
    const auto isHeader = [&](const HeaderFile& header) {
      return fs::equivalent(header.path, *view.pathOf(*found), ignored);
    };
    if (found && std::any_of(headers_.begin(), headers_.end(), isHeader)) {
      continue;
    }
    if (found && !isSuppliedByShim(file)) {
      view.layout += *found + "\n";
      followIncludes(view, root, *found, readFile(*view.pathOf(*found), INT64_MAX));
      continue;
    }
    // Stubs are searched last, so a standard header is still the real one.
    const std::string stub = found ? *found : (fs::path(kStubs) / included).lexically_normal().string();
    if (!file.empty() && (found || stub.starts_with("generated/stubs/"))) {
      view.texts[stub] = "";
    }
    if (file.ends_with(".h")) {
      stoodIn_.insert(file);
    }
  }
}

size_t LooseHeaders::rootOf(const HeaderFile& header) const {
  const auto found =
      std::find_if(headers_.begin(), headers_.end(), [&](const HeaderFile& each) { return each.path == header.path; });
  return static_cast<size_t>(found - headers_.begin());
}

std::string LooseHeaders::include(const HeaderFile& header) const {
  return fmt::format("#include \"{}\"\n", SourceView::nameIn(rootOf(header), header.path.filename()));
}

CompileCache::Unit LooseHeaders::unit(std::string source, std::vector<std::string> flags) {
  return {.source = std::move(source), .flags = std::move(flags), .lastFolders = {std::string(kStubs)}};
}

std::vector<std::string> LooseHeaders::textsOf(const HeaderFile& header) const {
  std::vector<std::string> texts;
  for (const auto& [name, text] : reached_.at(rootOf(header))) {
    texts.push_back(text);
  }
  return texts;
}

}  // namespace kfcheck
