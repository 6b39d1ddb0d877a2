// The pipes of a core, as programs name them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/machine/units.h"

namespace kfcheck {

enum class CorePipe : uint8_t { Scalar, Vector, Matrix, Mte1, Mte2, Mte3, Fix, All };
/// Without All.
constexpr size_t kCorePipeCount = ordinal(CorePipe::All);
constexpr int64_t kPipeFlagIds = 8;

/// The vendor's HardEvent: work of the pipe `to` waits for work of the pipe `from`.
struct PipeEvent {
  CorePipe from{};
  CorePipe to{};

  /// As an argument of a call.
  [[nodiscard]] constexpr int64_t code() const {
    return static_cast<int64_t>(ordinal(from) * kCorePipeCount + ordinal(to));
  }
  static constexpr PipeEvent ofCode(int64_t code) {
    constexpr auto kCount = static_cast<int64_t>(kCorePipeCount);
    return {static_cast<CorePipe>(code / kCount), static_cast<CorePipe>(code % kCount)};
  }
};

/// "PIPE_MTE2"
std::string_view name(CorePipe pipe);
/// "MTE2_MTE1"
std::string name(PipeEvent event);
/// In any letter case.
std::optional<CorePipe> pipeNamed(std::string_view word);
std::optional<PipeEvent> pipeEventNamed(std::string_view word);

}  // namespace kfcheck
