#include "harness/foreign/release/release.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/scenario/cube_forms.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRegistration = "kfc_register_obj.h";
constexpr std::array<std::string_view, 7> kFilesOfEveryRelease{
    kRegistration,         "kernel_kfc.h",      "matmul_intf.h", "matmul_client.h",
    "matmul_server_aux.h", "kernel_operator.h", "kernel_tpipe.h"};

std::vector<fs::path> withName(const std::vector<fs::path>& files, std::string_view name) {
  std::vector<fs::path> found;
  std::copy_if(files.begin(), files.end(), std::back_inserter(found),
               [&](const fs::path& file) { return file.filename() == name; });
  std::stable_sort(found.begin(), found.end(), [](const fs::path& left, const fs::path& right) {
    return std::distance(left.begin(), left.end()) < std::distance(right.begin(), right.end());
  });
  return found;
}

bool liesUnder(const fs::path& file, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end();
}

/// The innermost folder above the registration that has all the other files too.
std::optional<fs::path> rootAbove(const fs::path& registration, const std::vector<fs::path>& files) {
  for (fs::path root = registration; !root.empty();) {
    root = root.parent_path();
    const auto isThere = [&](std::string_view name) {
      const std::vector<fs::path> found = withName(files, name);
      return std::any_of(found.begin(), found.end(), [&](const fs::path& file) { return liesUnder(file, root); });
    };
    if (std::all_of(kFilesOfEveryRelease.begin(), kFilesOfEveryRelease.end(), isThere)) {
      return root;
    }
  }
  return std::nullopt;
}

std::optional<Chip> chipOfQueue(const fs::path& file) {
  const std::string path = "/" + file.string();
  if (path.ends_with("/dav_c220/kfc/kfc_comm.h")) {
    return Chip::Ascend2201;
  }
  // Its kfc_comm.h is the SSBuffer transport.
  if (path.ends_with("/dav_3510/kfc/kfc_comm_gm.h") || path.ends_with("/dav_c310/kfc/kfc_comm_gm.h")) {
    return Chip::Ascend3510;
  }
  return std::nullopt;
}

/// A release has a variant if one of its files has a word.
struct VariantSign {
  bool Release::Variants::*has;
  std::string_view what;
  std::string_view file;
  std::string_view word;
};

constexpr std::array<VariantSign, 7> kVariantSigns{{
    {&Release::Variants::superKernel, "super-kernel builds", "kernel_kfc.h", "__ASCENDC_ENABLE_SUPER_KERNEL__"},
    {&Release::Variants::jointRuns, "objects whose A and B are both ibShare", kRegistration, "enableABShare"},
    {&Release::Variants::dualMaster, "dual master", kRegistration, "enableMixDualMaster"},
    {&Release::Variants::partialOutput, "partial output", "matmul_client.h", "isPartialOutput"},
    {&Release::Variants::staticTiling, "static tiling", "constant_tiling.h", "GetMatmulApiTiling"},
    {&Release::Variants::scales, "MX scales", "matmul_client.h", "SetTensorScaleA"},
    {&Release::Variants::countsCoresInQuit, "launches with one vector core", "kfc_comm_client.h", "GetTaskRation"},
}};

}  // namespace

std::vector<fs::path> headersUnder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  const size_t prefix = (folder / "").string().size();
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "tests" || name == "test" || name == "examples" || name == "docs") {
      entry.disable_recursion_pending();
    } else if (name.ends_with(".h") || name.ends_with(".cppm")) {
      files.emplace_back(entry->path().string().substr(prefix));
    }
  }
  if (error) {
    throw InputError(folder.string(), 0, "cannot read the folder: " + error.message());
  }
  std::sort(files.begin(), files.end(),
            [](const fs::path& left, const fs::path& right) { return left.native() < right.native(); });
  return files;
}

std::optional<Release> Release::find(const fs::path& folder) {
  const std::vector<fs::path> files = headersUnder(folder);
  std::vector<fs::path> roots;
  for (const fs::path& registration : withName(files, kRegistration)) {
    // A checkout may hold an installed copy of itself, in a build folder.
    const std::optional<fs::path> root = rootAbove(registration, files);
    if (root &&
        std::none_of(roots.begin(), roots.end(), [&](const fs::path& outer) { return liesUnder(*root, outer); })) {
      roots.push_back(*root);
    }
  }
  if (roots.size() > 1) {
    throw InputError(folder.string(), 0,
                     fmt::format("there are several releases under this folder: {} and {}. Name one of them",
                                 roots[0].string(), roots[1].string()));
  }
  if (roots.empty()) {
    return std::nullopt;
  }
  Release release;
  release.root_ = roots.front().empty() ? folder : folder / roots.front();
  std::vector<fs::path> copies;
  for (const fs::path& registration : withName(files, kRegistration)) {
    if (const std::optional<fs::path> root = rootAbove(registration, files); root && *root != roots.front()) {
      copies.push_back(*root);
    }
  }
  for (const fs::path& file : files) {
    if (liesUnder(file, roots.front()) &&
        std::none_of(copies.begin(), copies.end(), [&](const fs::path& copy) { return liesUnder(file, copy); })) {
      const fs::path& kept =
          release.files_.emplace_back(roots.front().empty() ? file : file.lexically_relative(roots.front()));
      if (const std::optional<Chip> chip = chipOfQueue(kept)) {
        release.queues_.try_emplace(*chip, kept);
      }
    }
  }
  return release.queues_.empty() ? std::nullopt : std::optional(std::move(release));
}

std::string Release::explainAbsence(const fs::path& folder) {
  const std::vector<fs::path> files = headersUnder(folder);
  std::vector<std::string_view> missing;
  std::copy_if(kFilesOfEveryRelease.begin(), kFilesOfEveryRelease.end(), std::back_inserter(missing),
               [&](std::string_view name) { return withName(files, name).empty(); });
  if (std::none_of(files.begin(), files.end(), [](const fs::path& file) { return chipOfQueue(file).has_value(); })) {
    missing.emplace_back("a queue (dav_c220/kfc/kfc_comm.h or dav_3510/kfc/kfc_comm_gm.h)");
  }
  return fmt::format("A whole release would have {}; {}", fmt::join(missing, ", "), kKnownReleases);
}

bool Release::isProtocolFile(const fs::path& path) {
  const std::string name = path.filename();
  const bool isInFolder = path.parent_path().filename() == "kfc" && path.string().find("hccl") == std::string::npos;
  return isInFolder || name.starts_with("kfc_comm") || name.starts_with("matmul_server") ||
         name.find("scm_data_copy") != std::string::npos || name == kRegistration || name == "kernel_kfc.h" ||
         name == "matmul_client.h" || name == "matmul_intf.h";
}

bool Release::isEngineFile(const fs::path& path) {
  const fs::path normal = path.lexically_normal();
  const auto liesIn = [&](const char* folder) {
    return std::find(normal.begin(), normal.end(), folder) != normal.end();
  };
  const std::string name = normal.filename();
  const bool isForHost = liesIn("tiling") || name.starts_with("matmul_tiling") || name.starts_with("bmm_tiling");
  return liesIn("matmul") && !isForHost && !isProtocolFile(normal);
}

std::optional<fs::path> Release::file(std::string_view name) const {
  const std::vector<fs::path> found = withName(files_, name);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Chip> Release::chips() const {
  std::vector<Chip> chips;
  chips.reserve(queues_.size());
  for (const auto& [chip, queue] : queues_) {
    chips.push_back(chip);
  }
  return chips;
}

bool Release::mentions(std::string_view fileName, std::string_view word) const {
  const std::vector<fs::path> found = withName(files_, fileName);
  return std::any_of(found.begin(), found.end(),
                     [&](const fs::path& path) { return read(path).find(word) != std::string::npos; });
}

Release::Variants Release::variants() const {
  Variants variants{.ssbuf = queues_.contains(Chip::Ascend3510) &&
                             std::find(files_.begin(), files_.end(), ssbufQueue()) != files_.end()};
  for (const VariantSign& sign : kVariantSigns) {
    variants.*sign.has = mentions(sign.file, sign.word);
  }
  return variants;
}

std::string_view Release::nameOf(bool Variants::*variant) {
  const auto* sign = std::find_if(kVariantSigns.begin(), kVariantSigns.end(),
                                  [&](const VariantSign& each) { return each.has == variant; });
  return sign != kVariantSigns.end() ? sign->what : "SSBuffer transport";
}

std::vector<std::string> Release::lossesSince(const Release& older) const {
  std::vector<std::string> losses;
  for (const auto& [chip, queue] : older.queues_) {
    if (!queues_.contains(chip)) {
      losses.push_back(fmt::format("chip {} ({})", profile(chip).name, queue.string()));
    }
  }
  const Variants had = older.variants();
  const Variants has = variants();
  if (had.ssbuf && !has.ssbuf) {
    losses.push_back(fmt::format("the SSBuffer transport ({})", older.ssbufQueue().string()));
  }
  for (const VariantSign& sign : kVariantSigns) {
    if (had.*sign.has && !(has.*sign.has)) {
      losses.push_back(fmt::format("{} ({} in {})", sign.what, sign.word, sign.file));
    }
  }
  constexpr std::string_view kStructs = "kernel_struct_mm.h";
  for (const CubeStructSpec& spec : std::span(cubeStructs()).first(kVendorStructCount)) {
    if (older.mentions(kStructs, spec.name) && !mentions(kStructs, spec.name)) {
      losses.push_back(fmt::format("a struct of the cube's instructions ({} in {})", spec.name, kStructs));
    }
  }
  return losses;
}

std::string Release::read(const fs::path& path) const { return readFile(root_ / path, INT64_MAX); }

}  // namespace kfcheck
