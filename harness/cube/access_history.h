#pragma once

#include <map>

#include "harness/checks/findings.h"
#include "harness/cube/pipe_clock.h"
#include "harness/scenario/scenario.h"
#include "model/cube/cube_state.h"

namespace kfcheck {

/// What one instruction does to one tensor.
struct TensorUse {
  /// Two uses with the same handshake need no flag between them.
  enum class Handshake : uint8_t { None, UnitFlag, Atomic };

  const CubeStatement* statement = nullptr;
  TensorId tensor{};
  PipeTick tick;
  bool writes = false;
  Handshake handshake = Handshake::None;
};

/// Who last used each byte. It finds uses that no flag orders, and tensors that overwrite each other's live data.
class AccessHistory {
 public:
  AccessHistory(const CubeProgram& program, Findings& findings) : program_(program), findings_(findings) {}

  void record(const TensorUse& use, const PipeClock& before, const OperandAccess& access);

 private:
  /// Bytes with one history, up to the start of the next span.
  struct Span {
    std::optional<TensorUse> write;
    /// The last of each pipe since that write.
    std::vector<TensorUse> reads;
    /// The tensor whose data a write through another tensor replaced.
    std::optional<TensorId> displaced;
  };
  using Spans = std::map<int64_t, Span>;

  void recordBytes(const TensorUse& use, const PipeClock& before, Spans& spans, Footprint bytes);
  void read(const TensorUse& use, Span& span);
  void requireOrdered(const TensorUse& earlier, const TensorUse& use, const PipeClock& before);
  [[nodiscard]] const CubeTensor& declared(TensorId id) const { return program_.tensors[ordinal(id)]; }

  const CubeProgram& program_;
  Findings& findings_;
  std::map<const Buffer*, Spans> buffers_;
};

}  // namespace kfcheck
