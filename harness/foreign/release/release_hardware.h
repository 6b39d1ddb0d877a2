#pragma once

#include <memory>
#include <span>
#include <string>

#include "harness/checks/watched.h"
#include "harness/support/files.h"

namespace kfcheck {

/// The instructions of one unit of the chip, which kfcheck's machine leaves to the decoders of kernels.
class UnitHardware {
 public:
  virtual ~UnitHardware() = default;

  /// Source that declares them, and the headers that it includes.
  [[nodiscard]] virtual std::string intrinsics() const = 0;
  [[nodiscard]] virtual std::span<const EmbeddedFile> headers() const = 0;
  /// They work on the machine of this case for as long as the result lives.
  [[nodiscard]] virtual std::shared_ptr<void> attachTo(const Watched& watched) const = 0;
};

struct ReleaseHardware {
  /// That of chip 3510, on which the SSBuffer's client pads and converts its inputs.
  const UnitHardware& vectorUnit;
  /// For the release's own engine, and null if kfcheck's computes. One more intrinsic, kfcheck_l1_start(), gives the
  /// offset from which the engine may use L1.
  const UnitHardware* cubeUnit = nullptr;
};

}  // namespace kfcheck
