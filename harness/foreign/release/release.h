#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/machine/chip.h"

namespace kfcheck {

/// A source checkout or an installed toolkit that has the whole KFC layer, and the basic API under it.
///
/// Its files are found by name, since their folders differ between releases and move between commits. Every path but
/// the root is relative to the root.
class Release {
 public:
  /// Nothing if the folder lacks a file that every release has. Throws InputError if it holds several releases.
  static std::optional<Release> find(const std::filesystem::path& folder);
  /// For a message: what find() looked for in vain, and which releases kfcheck knows.
  static std::string explainAbsence(const std::filesystem::path& folder);
  static constexpr std::string_view kKnownReleases = "kfcheck knows CANN 8.1, and asc-devkit from March to July 2026";

  /// Whether a file belongs to the KFC layer, as opposed to the engine and the basic API.
  static bool isProtocolFile(const std::filesystem::path& path);
  /// Whether it belongs to the device's side of the matmul library, and not to its KFC layer.
  static bool isEngineFile(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// Its headers, sorted.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }
  /// The file of this name that is nearest to the root.
  [[nodiscard]] std::optional<std::filesystem::path> file(std::string_view name) const;
  /// The chips for which it has the GM transport, and the queue header of each.
  [[nodiscard]] const std::map<Chip, std::filesystem::path>& queues() const { return queues_; }
  [[nodiscard]] std::vector<Chip> chips() const;
  /// The folder of the basic API's implementation for a chip.
  [[nodiscard]] std::string chipFolder(Chip chip) const {
    return queues_.at(chip).parent_path().parent_path().filename();
  }
  /// What its KFC layer has besides the plain GM transport, by the names that it uses.
  struct Variants {
    bool ssbuf, superKernel, jointRuns, dualMaster, partialOutput, staticTiling, scales, countsCoresInQuit;
  };
  [[nodiscard]] Variants variants() const;
  /// For messages: "dual master", for example.
  static std::string_view nameOf(bool Variants::*variant);
  /// The chips, variants and structs that only `older` has, each with what it is recognised by.
  [[nodiscard]] std::vector<std::string> lossesSince(const Release& older) const;
  /// The queue header of the SSBuffer transport, if it has chip 3510.
  [[nodiscard]] std::filesystem::path ssbufQueue() const {
    return queues_.at(Chip::Ascend3510).parent_path() / "kfc_comm.h";
  }

  [[nodiscard]] std::string read(const std::filesystem::path& path) const;

 private:
  [[nodiscard]] bool mentions(std::string_view fileName, std::string_view word) const;

  std::filesystem::path root_;
  std::vector<std::filesystem::path> files_;
  std::map<Chip, std::filesystem::path> queues_;
};

/// The headers in and under a folder, sorted, but for those of tests, examples and hidden folders. Throws InputError.
std::vector<std::filesystem::path> headersUnder(const std::filesystem::path& folder);

}  // namespace kfcheck
