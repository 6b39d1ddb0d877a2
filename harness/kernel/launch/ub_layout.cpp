#include "harness/kernel/launch/ub_layout.h"

namespace kfcheck::kernel {

void UbLayout::add(Footprint buffer) {
  if (const std::optional<Footprint> known = bufferAt(buffer.begin);
      known && known->begin == buffer.begin && known->end == buffer.end) {
    return;
  }
  std::map<int64_t, int64_t> ends = ends_ != nullptr ? *ends_ : std::map<int64_t, int64_t>();
  std::erase_if(ends, [&](const auto& other) { return other.first < buffer.end && buffer.begin < other.second; });
  ends[buffer.begin] = buffer.end;
  ends_ = std::make_shared<const std::map<int64_t, int64_t>>(std::move(ends));
}

std::optional<Footprint> UbLayout::bufferAt(int64_t offset) const {
  if (ends_ == nullptr || ends_->upper_bound(offset) == ends_->begin()) {
    return std::nullopt;
  }
  const auto [begin, end] = *std::prev(ends_->upper_bound(offset));
  return offset < end ? std::optional(Footprint{begin, end}) : std::nullopt;
}

}  // namespace kfcheck::kernel
