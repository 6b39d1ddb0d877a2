#pragma once

#include "model/machine/units.h"

namespace kfcheck {

enum class Chip : uint8_t { Ascend2201, Ascend3510 };

struct ChipProfile {
  std::string_view name;
  uint64_t ubBytes;
  uint64_t stagingBytes;
  uint64_t l1Bytes;
  uint64_t l0aBytes;
  uint64_t l0bBytes;
  uint64_t l0cBytes;
  uint64_t biasTableBytes;
  uint32_t maxBlocks;
  uint32_t hf32FractionBits;
  /// Otherwise each vector core clears its own part.
  bool cubeClearsWorkspace;
  /// Otherwise the release word is written by a scalar store and a dcci.
  bool releasesByDma;
};

constexpr ChipProfile kAscend2201{.name = "2201",
                                  .ubBytes = 192 * kKiB,
                                  .stagingBytes = 192 * kKiB,
                                  .l1Bytes = 512 * kKiB,
                                  .l0aBytes = 64 * kKiB,
                                  .l0bBytes = 64 * kKiB,
                                  .l0cBytes = 128 * kKiB,
                                  .biasTableBytes = kKiB,
                                  .maxBlocks = 25,
                                  .hf32FractionBits = 11,
                                  .cubeClearsWorkspace = true,
                                  .releasesByDma = true};

constexpr ChipProfile kAscend3510{.name = "3510",
                                  .ubBytes = 248 * kKiB,
                                  .stagingBytes = 256 * kKiB,
                                  .l1Bytes = 512 * kKiB,
                                  .l0aBytes = 64 * kKiB,
                                  .l0bBytes = 64 * kKiB,
                                  .l0cBytes = 256 * kKiB,
                                  .biasTableBytes = 4 * kKiB,
                                  .maxBlocks = 36,
                                  .hf32FractionBits = 10,
                                  .cubeClearsWorkspace = false,
                                  .releasesByDma = false};

constexpr const ChipProfile& profile(Chip chip) { return chip == Chip::Ascend2201 ? kAscend2201 : kAscend3510; }

/// How messages travel: through rings in global memory, or through chip 3510's SSBuffer.
enum class TransportKind : uint8_t { Gm, Ssbuf };

/// The memory that the scalar units of a block share. It has no cache.
constexpr uint64_t kSsbufBytes = 3 * kKiB;

/// Where a kernel runs, and what it was built for.
struct Launch {
  Chip chip = Chip::Ascend3510;
  uint32_t block = 0;
  /// Vector cores launched per block.
  uint32_t ratio = 2;
  /// Vector cores per block that the code was built for (MIX_NUM).
  uint32_t mixNum = 2;
  /// As asked for. A build for one vector core has the GM transport whatever this says.
  TransportKind transport = TransportKind::Gm;
  /// The kernel is fused with others, so it must leave every event counter at 0.
  bool superKernel = false;

  constexpr bool operator==(const Launch&) const = default;
  [[nodiscard]] constexpr bool launches(CoreId core) const { return core == CoreId::Aic || ordinal(core) < ratio; }
  [[nodiscard]] constexpr bool usesSsbuf() const {
    return transport == TransportKind::Ssbuf && mixNum == kMaxVectorCores;
  }
};

}  // namespace kfcheck
