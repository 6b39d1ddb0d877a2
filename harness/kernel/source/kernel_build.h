// Compiles a kernel's source as the vendor's build would: once for the cube core, and once for the vector cores.
#pragma once

#include <optional>
#include <set>

#include "harness/foreign/compile_cache.h"
#include "harness/foreign/release/release.h"
#include "harness/scenario/scenario.h"

namespace kfcheck {

/// The headers under device/, which are compiled with a kernel.
std::span<const EmbeddedFile> kernelSupportFiles();

}  // namespace kfcheck

namespace kfcheck::kernel {

/// The platform's figures that are no part of a ChipProfile.
constexpr uint64_t kSystemWorkspaceBytes = 16 * kKiB * kKiB;
constexpr uint32_t cubeCoresOf(Chip chip) { return chip == Chip::Ascend2201 ? 24 : 32; }

struct KernelSource {
  std::filesystem::path file;
  /// A kernel that has only intrinsics needs none.
  std::optional<Release> release;
  Chip chip = Chip::Ascend2201;
  std::vector<std::filesystem::path> includeFolders;
  Defines defines;
  /// An operator is built for the graph framework, and has no `main`. These are compiled before and after it.
  bool isOperator = false;
  std::string before;
  std::string after;
};

struct KernelBuild {
  SourceView view;
  CompileCache::Result cube;
  /// It has the host code too.
  CompileCache::Result vector;
  /// The platform and the release's tiling library, if the host code includes them.
  std::vector<std::filesystem::path> hostLibraries;
  /// The vector cores of a block that the release's headers were told of.
  uint32_t mixNum = kMaxVectorCores;
  /// The names of the files in whose place kfcheck's own text was compiled.
  std::set<std::string> stoodIn;
};

/// `intrinsics` are the names that kfcheck decodes. Without `mixNum` it is guessed from the text.
/// Throws InputError for an error in the kernel's own files, and NotModelled.
KernelBuild buildKernel(const KernelSource& source, std::span<const std::string> intrinsics,
                        std::optional<uint32_t> mixNum = std::nullopt);

}  // namespace kfcheck::kernel
