#include "properties/explore/spent_polls.h"

#include <algorithm>

namespace kfcheck {

SpentPolls::SpentPolls(const Watched& watched) : watched_(watched) {
  watched.machine.signals().operating.connect<&SpentPolls::onOperating>(this);
  watched.protocol.account.foundEmpty.connect<&SpentPolls::onFoundEmpty>(this);
  watched.protocol.account.rolledBack.connect<&SpentPolls::onFoundEmpty>(this);
  watched.protocol.account.freed.connect<&SpentPolls::onFreed>(this);
}

bool SpentPolls::isSpent(Address line) const {
  const auto beginsSlot = [&](const CoreRegions& ofCore) {
    return ofCore.ring.contains(line) && (line - ofCore.ring.begin) % kMessageBytes == 0;
  };
  return std::any_of(watched_.regions.begin(), watched_.regions.end(), beginsSlot) &&
         std::find(refreshed_.begin(), refreshed_.end(), line) == refreshed_.end();
}

void SpentPolls::onOperating(Core& core, Operation operation, Range range) {
  if (core.id() != CoreId::Aic) {
    return;
  }
  if (operation == Operation::Dcci && isSpent(range.begin)) {
    refreshed_.push_back(range.begin);
  } else if (operation == Operation::Access || operation == Operation::Preload) {
    for (Address line = range.begin.line(); line < range.end(); line = line + kCacheLineBytes) {
      used_ = used_ || isSpent(line);
    }
  }
}

}  // namespace kfcheck
