#include "model/machine/core.h"

#include <algorithm>
#include <cstring>

#include "model/machine/machine.h"

namespace kfcheck {
namespace {

/// Calls `visit(line, part)` for each line that the range touches, with the part of the range inside it.
template <class Visit>
void forEachLine(Range range, Visit visit) {
  for (Address line = range.begin.line(); line < range.end(); line = line + kCacheLineBytes) {
    const Address begin = std::max(line, range.begin);
    visit(line, Range{begin, std::min(line + kCacheLineBytes, range.end()) - begin});
  }
}

uint64_t byteMask(Range part) {
  const uint64_t ones = part.bytes == kCacheLineBytes ? ~uint64_t{0} : (uint64_t{1} << part.bytes) - 1;
  return ones << (part.begin - part.begin.line());
}

}  // namespace

Core::Core(Machine& machine, CoreId id) : machine_(machine), id_(id), cache_(machine.memory(), id) {}

void Core::load(Address address, std::span<std::byte> into) {
  if (const Range range{address, into.size()}; machine_.map().ssbuf.contains(range)) {
    awaitTurnInSsbuf(range);
    std::memcpy(into.data(), machine_.memory().read(range).data(), range.bytes);
    if (polled_.empty() || polled_.back().address != address.line()) {
      polled_.push_back({address.line(), machine_.memory().version(address.line())});
    }
    machine_.signals().ssbufAccess(*this, range, Access::Load);
    note(Operation::Loaded, range);
    return;
  }
  access({address, into.size()}, Access::Load);
  readCached(address, into);
}

void Core::store(Address address, std::span<const std::byte> data) {
  if (const Range range{address, data.size()}; machine_.map().ssbuf.contains(range)) {
    awaitTurnInSsbuf(range);
    machine_.memory().write(address, data, {.core = id_});
    machine_.signals().ssbufAccess(*this, range, Access::Store);
    note(Operation::Stored, range);
    return;
  }
  access({address, data.size()}, Access::Store);
  writeCached(address, data);
}

void Core::awaitTurnInSsbuf(Range range) {
  note(Operation::Access, range);
  pause();
}

void Core::access(Range range, Access kind) {
  requireMapped(range);
  machine_.signals().scalarAccess(*this, range, kind);
  note(Operation::Access, range);
  bool misses = false;
  forEachLine(range, [&](Address line, Range) { misses = misses || cache_.find(line) == nullptr; });
  if (misses) {
    pause();
  }
  forEachLine(range, [&](Address address, Range part) {
    CachedLine& line = cache_.fetch(address);
    if (kind == Access::Load) {
      noteLoad(line, part);
    } else {
      line.dirtyBytes |= byteMask(part);
      line.lastStore = site_;
    }
  });
  note(kind == Access::Load ? Operation::Loaded : Operation::Stored, range);
}

void Core::noteLoad(CachedLine& line, Range range) {
  if (cache_.isStale(line)) {
    machine_.signals().staleLoad(*this, range, line);
  }
  // A first look at a copy that has aged is worth repeating. A later one is not: nothing has refreshed the line.
  const LineVersion seen = line.loadedSinceFill ? machine_.memory().version(line.address) : line.version;
  line.loadedSinceFill = true;
  if (polled_.empty() || polled_.back().address != line.address) {
    polled_.push_back({line.address, seen});
  }
}

void Core::readCached(Address address, std::span<std::byte> into) {
  forEachLine({address, into.size()}, [&](Address line, Range part) {
    std::memcpy(&into[part.begin - address], &cache_.fetch(line).bytes[part.begin - line], part.bytes);
  });
}

void Core::writeCached(Address address, std::span<const std::byte> data) {
  forEachLine({address, data.size()}, [&](Address line, Range part) {
    std::memcpy(&cache_.fetch(line).bytes[part.begin - line], &data[part.begin - address], part.bytes);
  });
}

void Core::dcci(Address address) {
  note(Operation::Dcci, {address.line(), kCacheLineBytes});
  const CachedLine* line = cache_.find(address.line());
  if (line != nullptr && line->dirtyBytes != 0) {
    pause();
    line = cache_.find(address.line());
  }
  if (line != nullptr) {
    evict(*line);
  }
}

void Core::evict(const CachedLine& line) {
  if (cache_.wouldUndoWrite(line)) {
    machine_.signals().writeUndone(*this, line);
  }
  const Address address = line.address;
  const uint64_t dirtyBytes = line.dirtyBytes;
  cache_.cleanAndInvalidate(line);
  if (dirtyBytes != 0) {
    machine_.signals().writtenBack(*this, address, dirtyBytes);
  }
}

void Core::preload(Address address) {
  const Range line{address.line(), kCacheLineBytes};
  if (!machine_.map().isGlobal(line)) {
    return;
  }
  note(Operation::Preload, line);
  if (cache_.find(line.begin) == nullptr) {
    pause();
    cache_.fetch(line.begin);
  }
  note(Operation::Preloaded, line);
}

Ticket Core::issue(PipeId pipe, Transfer transfer) {
  if (!machine_.map().l1.contains(transfer.extent()) && !machine_.map().ub.contains(transfer.extent())) {
    requireMapped(transfer.extent());
  }
  machine_.signals().transferIssued(*this, pipe, transfer);
  return enqueue(pipe, std::move(transfer));
}

void Core::notify(PipeId pipe, Notification notification) {
  machine_.signals().notifyIssued(*this, pipe, notification);
  enqueue(pipe, notification);
}

Ticket Core::enqueue(PipeId pipe, Pipe::Item item) {
  Pipe& queue = this->pipe(pipe);
  if (queue.full()) {
    awaitLanded(pipe, queue.next());
  }
  return queue.push(std::move(item));
}

void Core::awaitLanded(PipeId pipe, Ticket ticket) {
  if (!this->pipe(pipe).hasLanded(ticket)) {
    block(AwaitsPipe{pipe, ticket});
  }
}

void Core::waitEvent(EventId id) {
  block(AwaitsEvent{id});
  events_.consume(id);
  machine_.signals().eventConsumed(*this, id);
}

void Core::yield() {
  note(Operation::Yield);
  pause();
}

void Core::note(Operation operation, Range range) { machine_.signals().operating(*this, operation, range); }

void Core::pause() {
  ++pauses_;
  machine_.scheduler().yield(id_);
}

void Core::halt() {
  machine_.halt();
  for (;;) {
    yield();
  }
}

void Core::block(Wait wait) {
  wait_ = wait;
  pause();
  wait_ = {};
}

bool Core::giveLoopAnotherChance() {
  const auto* spin = std::get_if<AwaitsChange>(&wait_);
  if (spin == nullptr || !spin->mayEndByItself) {
    return false;
  }
  wait_ = {};
  return true;
}

bool Core::canRun() const {
  if (const auto* event = std::get_if<AwaitsEvent>(&wait_)) {
    return events_.count(event->id) != 0;
  }
  if (const auto* dma = std::get_if<AwaitsPipe>(&wait_)) {
    return pipes_[ordinal(dma->pipe)].hasLanded(dma->ticket);
  }
  return !std::holds_alternative<AwaitsChange>(wait_) || polledLineChanged();
}

bool Core::polledLineChanged() const {
  return std::any_of(polled_.begin(), polled_.end(),
                     [&](const PolledLine& line) { return machine_.memory().version(line.address) != line.seen; });
}

void Core::requireMapped(Range range) {
  if (!machine_.map().isGlobal(range)) {
    machine_.signals().busError(*this, range);
    halt();
  }
}

}  // namespace kfcheck
