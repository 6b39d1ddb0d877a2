// The user's headers.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "harness/foreign/release/release.h"

namespace kfcheck {

constexpr std::string_view kQueueHeaderName = "kfc_comm_gm.h";
constexpr std::string_view kServiceHeaderName = "matmul_server.h";

struct HeaderFile {
  /// As the user named it.
  std::filesystem::path path;
  std::string text;

  /// Throws InputError.
  static HeaderFile read(const std::filesystem::path& path);
};

/// A whole release, or else loose headers. The model stands in for a loose header that is absent.
struct HeaderFiles {
  std::optional<HeaderFile> queue;
  std::optional<HeaderFile> service;
  /// kernel_struct_mm.h and mem.h, which only cube programs use.
  std::optional<HeaderFile> cubeStructs;
  std::optional<HeaderFile> cubeBuffers;
  std::shared_ptr<const Release> release;
  /// The folder of the loose headers, and the files of the KFC layer in it, be they tested or not.
  std::filesystem::path folder;
  std::vector<std::filesystem::path> otherProtocolFiles;

  /// A file that is named goes before one that is found in the folder. Any argument may be empty. Throws InputError.
  static HeaderFiles find(const std::filesystem::path& folder, const std::filesystem::path& queue = {},
                          const std::filesystem::path& service = {});
  [[nodiscard]] bool empty() const { return !queue && !service && !release; }
  /// The loose queue and service, as far as they are there.
  [[nodiscard]] std::vector<HeaderFile> protocolHeaders() const;
};

/// The one file of this name in or under a folder. Throws InputError if several below it differ.
/// Below the folder itself, only a file that contains `marker` counts.
std::optional<HeaderFile> findHeader(const std::filesystem::path& folder, std::string_view name,
                                     std::string_view marker = "");

}  // namespace kfcheck
