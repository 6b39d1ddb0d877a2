#pragma once

#include <memory>
#include <span>
#include <string>

#include "harness/checks/watched.h"
#include "harness/support/files.h"

namespace kfcheck {

/// The instructions of the cube core, which a release's own engine needs and its KFC layer does not.
class EngineHardware {
 public:
  virtual ~EngineHardware() = default;

  /// Source that declares them, and the headers that it includes. One more, kfcheck_l1_start(), gives the offset from
  /// which the engine may use L1.
  [[nodiscard]] virtual std::string intrinsics() const = 0;
  [[nodiscard]] virtual std::span<const EmbeddedFile> headers() const = 0;
  /// They work on the machine of this case for as long as the result lives.
  [[nodiscard]] virtual std::shared_ptr<void> attachTo(const Watched& watched) const = 0;
};

}  // namespace kfcheck
