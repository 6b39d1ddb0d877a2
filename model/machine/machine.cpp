#include "model/machine/machine.h"

namespace kfcheck {

Machine::Machine(const Launch& launch, Memory& memory, const AddressMap& map, Scheduler& scheduler)
    : launch_(launch),
      memory_(memory),
      map_(map),
      scheduler_(scheduler),
      cores_{Core(*this, CoreId::Aiv0), Core(*this, CoreId::Aiv1), Core(*this, CoreId::Aic)} {}

void Machine::land(CoreId owner, PipeId pipe) {
  const Pipe::Item item = core(owner).pipe(pipe).pop();
  if (const auto* transfer = std::get_if<Transfer>(&item)) {
    write(owner, *transfer);
  } else {
    deliver(owner, pipe, std::get<Notification>(item));
  }
}

void Machine::write(CoreId owner, const Transfer& transfer) {
  const uint64_t rowBytes = transfer.rowBytes();
  const Writer writer{.core = owner, .byDma = true};
  // Each line is then written once either way.
  if (transfer.combine == nullptr && transfer.pitch == rowBytes && rowBytes % kCacheLineBytes == 0 &&
      transfer.destination.alignedTo(kCacheLineBytes)) {
    memory_.write(transfer.destination, transfer.data, writer);
    return;
  }
  for (uint64_t row = 0; row < transfer.rows; ++row) {
    const auto arriving = std::span(transfer.data).subspan(row * rowBytes, rowBytes);
    const Range target{transfer.destination + row * transfer.pitch, rowBytes};
    if (transfer.combine != nullptr) {
      transfer.combine(memory_.modify(target, writer), arriving);
    } else {
      memory_.write(target.begin, arriving, writer);
    }
  }
}

void Machine::deliver(CoreId sender, PipeId pipe, Notification notification) {
  if (isPairFlag(notification.id)) {
    raise(core(sender == CoreId::Aic ? vectorCoreOf(notification.id) : CoreId::Aic), notification.id, sender, pipe);
    return;
  }
  if (sender != CoreId::Aic && !allVectorCoresSent(sender, notification)) {
    return;
  }
  for (Core& receiver : cores_) {
    const bool addressed = (receiver.id() == CoreId::Aic) == (notification.audience == Audience::CubeCore);
    if (addressed) {
      raise(receiver, notification.id, sender, pipe);
    }
  }
}

void Machine::raise(Core& receiver, EventId id, CoreId sender, PipeId pipe) {
  if (!launch_.launches(receiver.id())) {
    return;
  }
  signals_.eventRaised(receiver, id, sender, pipe);
  if (!receiver.events().raise(id)) {
    signals_.eventOverflowed(receiver, id);
  }
}

bool Machine::allVectorCoresSent(CoreId sender, Notification notification) {
  auto& unmatched = unmatched_[ordinal(notification.audience)][ordinal(notification.id)];
  if (launch_.ratio == 1) {
    return true;
  }
  if (unmatched[ordinal(sibling(sender))] == 0) {
    ++unmatched[ordinal(sender)];
    return false;
  }
  --unmatched[ordinal(sibling(sender))];
  return true;
}

}  // namespace kfcheck
