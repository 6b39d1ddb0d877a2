#pragma once

#include <optional>

#include "model/machine/machine.h"
#include "model/matmul/addressing.h"

namespace kfcheck {

/// An input as the cube unit reads it.
struct Source {
  ElementType type{};
  Address origin;
  Storage storage;
  bool transposed = false;
  /// If not empty, it holds the bytes from `origin` on, and memory is not read.
  std::span<const std::byte> copy;
  /// The bits of a value that stands for every element.
  std::optional<uint64_t> scalar;
};

/// The parameters of a quantised output: one word for all columns, or a word for each.
struct Quantiser {
  uint64_t scalar = 0;
  std::optional<Address> vector;
};

struct Destination {
  ElementType type{};
  /// The tile's first element.
  Address origin;
  Storage storage;
  Atomic atomic = Atomic::Store;
  std::optional<Quantiser> quantiser;
};

/// The arithmetic of the cube core. It has one accumulator, whichever object computes.
class CubeUnit {
 public:
  explicit CubeUnit(Core& core) : core_(core) {}

  /// Starts the accumulator at zero, or at the tile's columns of a bias.
  void begin(ElementType accumulator, Tile tile, const Source* bias);
  /// Adds the tile's part of A x B, over the first `depth` values of k.
  void multiply(const Source& a, const Source& b, Tile tile, int64_t depth);
  /// Converts the accumulator and queues it on the Fix pipe.
  void output(const Destination& destination, Tile tile);

  /// A register of the core, so it is common to all objects.
  [[nodiscard]] Hf32 hf32() const { return hf32_; }
  void setHf32(Hf32 hf32) { hf32_ = hf32; }

 private:
  template <class Number>
  struct Buffers {
    std::vector<Number> a, b, sums;
  };

  template <class Number>
  void load(const Source& source, Tile window, std::vector<Number>& into);
  template <class Number>
  void begin(Buffers<Number>& buffers, Tile tile, const Source* bias);
  template <class Number>
  void multiply(Buffers<Number>& buffers, const Source& a, const Source& b, Tile tile, int64_t depth);
  template <class Number>
  void output(Buffers<Number>& buffers, const Destination& destination, Tile tile);

  Core& core_;
  Hf32 hf32_;
  bool accumulatesFloats_ = true;
  Buffers<float> floats_;
  /// Unsigned, because integer sums wrap.
  Buffers<uint32_t> integers_;
};

}  // namespace kfcheck
