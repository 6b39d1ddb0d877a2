#pragma once

#include <map>
#include <memory>
#include <optional>

#include "model/cube/walks.h"

namespace kfcheck::kernel {

/// The buffers of UB that TQue and TBuf have handed out. A copy is cheap, and keeps what it had.
class UbLayout {
 public:
  /// It takes the place of those that it overlaps.
  void add(Footprint buffer);
  [[nodiscard]] std::optional<Footprint> bufferAt(int64_t offset) const;

 private:
  /// The end of each, by its start.
  std::shared_ptr<const std::map<int64_t, int64_t>> ends_;
};

}  // namespace kfcheck::kernel
