#pragma once

#include <optional>

#include "model/cube/instructions.h"
#include "model/matmul/input_memory.h"
#include "model/matmul/scale_matrix.h"

namespace kfcheck {

struct ScaleSource {
  Address origin;
  ScaleMatrix matrix;
};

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
  /// Of an MX operand.
  std::optional<ScaleSource> scales;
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

/// A tile's part of A x B, over `depth` values of k from `firstK` on.
struct TileProduct {
  const Source& a;
  const Source& b;
  const Source* bias;
  Tile tile;
  int64_t depth;
  /// Adds to the sums that L0C holds.
  bool accumulate;
  int64_t firstK = 0;
};

/// Turns tiles into cube instructions: operands to L1, to L0A and L0B, Mmad into L0C, and Fixpipe out.
/// There is one set of buffers, whichever object computes.
class CubeUnit {
 public:
  explicit CubeUnit(Core& core) : core_(core), inputs_(core.machine()), state_(core.machine().launch().chip) {}

  void multiply(const TileProduct& product, const Tiling& tiling);
  /// Converts the sums and queues them on the Fix pipe.
  void output(const Destination& destination, ElementType accumulator, Tile tile);

  /// A register of the core, so it is common to all objects.
  [[nodiscard]] Hf32 hf32() const { return state_.registers.hf32; }
  void setHf32(Hf32 hf32) { state_.registers.hf32 = hf32; }

  /// An instruction was refused. The rest of its tile is dropped, and nothing is written for it.
  Signal<const CubeFault&> faulted;

 private:
  struct Steps;
  /// Everything that decides what a load leaves in L0B.
  using LoadKey = std::array<int64_t, 12>;

  [[nodiscard]] Steps planSteps(const TileProduct& product, const Tiling& tiling) const;
  void multiplyPanel(const TileProduct& product, const Steps& steps, Tile panel, int64_t offset);
  CubeOperand loadB(const Source& source, OperandPiece piece, int64_t l1Offset, int64_t l0Offset);
  void loadBias(const Source& bias, Tile panel, DataType accumulator);
  Transfer convertStripe(const Destination& destination, DataType accumulator, Tile tile, int64_t first,
                         int64_t stripe);

  Core& core_;
  InputMemory inputs_;
  CubeState state_;
  std::optional<LoadKey> inL0b_;
  bool tileDropped_ = false;
};

}  // namespace kfcheck
