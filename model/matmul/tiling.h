// Freestanding: the header shim compiles it too.
#pragma once

#include <cstdint>

namespace kfcheck {

/// The vendor's TCubeTiling, word for word. docs/scenarios.md explains the fields.
struct Tiling {
  int32_t usedCoreNum;
  int32_t M, N, Ka, Kb;
  int32_t singleCoreM, singleCoreN, singleCoreK;
  int32_t baseM, baseN, baseK;
  int32_t depthA1, depthB1;
  int32_t stepM, stepN;
  int32_t isBias;
  int32_t transLength;
  int32_t iterateOrder;
  int32_t shareMode, shareL1Size, shareL0CSize, shareUbSize;
  int32_t batchM, batchN, singleBatchM, singleBatchN;
  int32_t stepKa, stepKb;
  int32_t depthAL1CacheUB, depthBL1CacheUB;
  int32_t dbL0A, dbL0B, dbL0C;
  int32_t ALayoutInfoB, ALayoutInfoS, ALayoutInfoN, ALayoutInfoG, ALayoutInfoD;
  int32_t BLayoutInfoB, BLayoutInfoS, BLayoutInfoN, BLayoutInfoG, BLayoutInfoD;
  int32_t CLayoutInfoB, CLayoutInfoS1, CLayoutInfoN, CLayoutInfoG, CLayoutInfoS2;
  int32_t BatchNum;
  int32_t reserved;

  constexpr bool operator==(const Tiling&) const = default;
};

constexpr uint32_t kTilingWords = 50;
static_assert(sizeof(Tiling) == kTilingWords * sizeof(int32_t));

}  // namespace kfcheck
