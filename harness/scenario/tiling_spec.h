#pragma once

#include <optional>

#include "model/matmul/settings.h"

namespace kfcheck {

using TilingField = int32_t Tiling::*;
using TilingWords = std::array<int32_t, kTilingWords>;

/// The fields of a tiling that someone spelt out. The rest follow from them.
class TilingSpec {
 public:
  bool operator==(const TilingSpec&) const = default;

  static size_t indexOf(TilingField field) {
    static constexpr Tiling kProbe{};
    return (reinterpret_cast<uintptr_t>(&(kProbe.*field)) - reinterpret_cast<uintptr_t>(&kProbe)) / sizeof(int32_t);
  }
  std::optional<int32_t>& operator[](size_t word) { return words_.at(word); }
  std::optional<int32_t> operator[](size_t word) const { return words_.at(word); }
  std::optional<int32_t>& operator[](TilingField field) { return words_[indexOf(field)]; }
  std::optional<int32_t> operator[](TilingField field) const { return words_[indexOf(field)]; }

  /// Gives every other field the smallest value that the tiling rules allow.
  [[nodiscard]] Tiling complete(const Signature& signature) const;

 private:
  std::array<std::optional<int32_t>, kTilingWords> words_;
};

/// The smallest baseM, baseN and baseK that these types allow.
Shape leastBase(const Signature& types);

}  // namespace kfcheck
