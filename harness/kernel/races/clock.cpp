#include "harness/kernel/races/clock.h"

#include <algorithm>

namespace kfcheck::kernel {
namespace {

template <class Counts>
void raiseTo(Counts& counts, const Counts& other) {
  for (size_t pipe = 0; pipe < counts.size(); ++pipe) {
    counts[pipe] = std::max(counts[pipe], other[pipe]);
  }
}

}  // namespace

void Clock::join(const Clock& other) {
  const bool isSameCore = other.core_ == core_;
  if (isSameCore) {
    raiseTo(own_, other.own_);
    if (others_ == nullptr || other.others_ == nullptr || others_ == other.others_) {
      others_ = others_ != nullptr ? others_ : other.others_;
      return;
    }
  }
  std::vector<Counts> all = others_ != nullptr ? *others_ : std::vector<Counts>();
  const size_t theirs = other.others_ != nullptr ? other.others_->size() : 0;
  all.resize(std::max({all.size(), theirs, core_.index() + 1, other.core_.index() + 1}));
  for (size_t core = 0; core < theirs; ++core) {
    raiseTo(all[core], (*other.others_)[core]);
  }
  if (!isSameCore) {
    raiseTo(all[other.core_.index()], other.own_);
    raiseTo(own_, all[core_.index()]);
  } else if (all == *other.others_) {
    others_ = other.others_;
    return;
  }
  if (others_ == nullptr || all != *others_) {
    others_ = std::make_shared<const std::vector<Counts>>(std::move(all));
  }
}

}  // namespace kfcheck::kernel
