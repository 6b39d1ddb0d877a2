#include "harness/kernel/launch/scalar_memory.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "harness/foreign/rewrite/ssbuf_address.h"
#include "harness/foreign/runtime/private_memory.h"
#include "harness/kernel/launch/kernel_core.h"
#include "model/cube/fault.h"

namespace kfcheck::kernel {
namespace {

int64_t offsetIn(const LaunchMemory::Region& region, Address address) {
  return static_cast<int64_t>(address - region.allocation->range.begin);
}

}  // namespace

ScalarMemory::ScalarMemory(KernelCore& core)
    : core_(core), cached_(core.block().machine.core(core.id())), memory_(core.block().device.memory) {}

std::byte* ScalarMemory::privateBytes(Range range, Use use) {
  if (core_.isOnHostStack(range)) {
    return hostBytes(range.begin);
  }
  const Module* module = Module::holding(range);
  const Module::Static* variable = module != nullptr ? module->staticHolding(range) : nullptr;
  if (variable == nullptr) {
    return module != nullptr && use == Use::Read ? hostBytes(range.begin) : nullptr;
  }
  statics_.resize(std::max(statics_.size(), variable->id + 1));
  std::vector<std::byte>& copy = statics_[variable->id];
  if (copy.empty()) {
    copy.assign(hostBytes(variable->range.begin), hostBytes(variable->range.end()));
  }
  return &copy[range.begin - variable->range.begin];
}

// The vendor's compiler orders a vector core's scalar unit with every pipe that uses the same bytes of UB.
std::byte* ScalarMemory::unifiedBuffer(Range range, Use use) {
  Buffer& buffer = *core_.block().buffersOf(core_.id()).view(Space::Ub, DataType::Uint8).buffer;
  if (core_.id() == CoreId::Aic || !Range{{}, static_cast<uint64_t>(buffer.size())}.contains(range)) {
    core_.halt(
        {Check::MemoryWildAccess, use == Use::Read ? "reads" : "writes",
         fmt::format("Scalar code on {} {} through a pointer that {}.", core_.log().describe(core_.number()),
                     use == Use::Read ? "reads" : "writes",
                     range.begin.value < 4 * kKiB
                         ? "is null, or leads to UB on a core that has none"
                         : "leads neither into UB, nor to a variable, nor to memory of the device"),
         "Inside the vendor's API, this is often a DeQue with no EnQue before it, or a queue with no InitBuffer."});
  }
  core_.letPipesCatchUp();
  const auto offset = static_cast<int64_t>(range.begin.value);
  const auto bytes = static_cast<int64_t>(range.bytes);
  record(memory_.regionOf(buffer), offset, range.bytes, use, core_.site(), [&](const MemoryUse& earlier) {
    if (earlier.tick.core == core_.number()) {
      core_.pipes().clock(CorePipe::Scalar).join(earlier.clock);
    }
    return earlier.tick.core == core_.number();
  });
  const ByteWindow window = buffer.open(0, {offset, offset + bytes});
  if (use == Use::Write) {
    window.mark(offset, bytes, true);
  } else {
    core_.loops().noteOutsideValue();
  }
  return window.data(offset);
}

std::optional<Range> ScalarMemory::inSsbuf(Range range) const {
  const bool isInside = core_.chip() == Chip::Ascend3510 && Range{{kSsbufBase}, kSsbufBytes}.contains(range);
  return isInside ? std::optional(Range{core_.block().ssbuf + (range.begin.value - kSsbufBase), range.bytes})
                  : std::nullopt;
}

const std::byte* ScalarMemory::load(Range range) {
  if (const std::optional<Range> shared = inSsbuf(range)) {
    loaded_.resize(range.bytes);
    loadDirectly(*shared, loaded_.data());
    return loaded_.data();
  }
  if (!GlobalMemory::extent().contains(range.begin)) {
    const std::byte* bytes = privateBytes(range, Use::Read);
    return bytes != nullptr ? bytes : unifiedBuffer(range, Use::Read);
  }
  (void)memory_.regionOf(range);
  const bool isPoll = pollsEveryLine_ || polledLines_.contains(range.begin.line().value);
  loaded_.resize(range.bytes);
  wasStale_ = false;
  cached_.load(range.begin, loaded_);
  noteLoad(range, isPoll);
  return loaded_.data();
}

// A poll is how cores pass messages: what its writer had done by then comes before all that the reader does next.
void ScalarMemory::noteLoad(Range range, bool isPoll) {
  // A loop that only reads its cache computes, however long it takes, and is no spin.
  if (std::exchange(hasInvalidated_, false)) {
    core_.loops().noteGlobalLoad(range.begin);
  } else {
    core_.loops().noteOutsideValue();
  }
  LaunchMemory::Region& region = memory_.regionOf(range);
  const int64_t offset = offsetIn(region, range.begin);
  if (!isPoll) {
    return record(region, offset, range.bytes, Use::Read, core_.site(), [&](const MemoryUse& earlier) {
      return earlier.tick.core == core_.number() && core_.id() != CoreId::Aic;
    });
  }
  if (!wasStale_) {
    region.history.learnWriters(core_.pipes().clock(CorePipe::Scalar), offset,
                                offset + static_cast<int64_t>(range.bytes));
  }
}

void ScalarMemory::loadDirectly(Range range, std::byte* into) {
  (void)memory_.regionOf(range);
  for (Address line = range.begin.line(); line < range.end(); line = line + kCacheLineBytes) {
    dcci(line);
  }
  wasStale_ = false;
  cached_.load(range.begin, {into, range.bytes});
  noteLoad(range, true);
}

void ScalarMemory::store(Range range, const std::byte* value) {
  if (const std::optional<Range> shared = inSsbuf(range)) {
    return storeDirectly(*shared, value);
  }
  if (!GlobalMemory::extent().contains(range.begin)) {
    std::byte* bytes = privateBytes(range, Use::Write);
    bytes = bytes != nullptr ? bytes : unifiedBuffer(range, Use::Write);
    if (std::memcmp(bytes, value, range.bytes) != 0) {
      core_.loops().noteChange({bytes, range.bytes}, value);
      std::memmove(bytes, value, range.bytes);
    }
    return;
  }
  (void)memory_.regionOf(range);
  core_.loops().noteProgress();
  cached_.setSite(core_.site());
  cached_.store(range.begin, {value, range.bytes});
  const Tick tick = core_.pipes().clock(CorePipe::Scalar).advance(CorePipe::Scalar);
  for (Address line = range.begin.line(); line < range.end(); line = line + kCacheLineBytes) {
    dirty_.try_emplace(line, tick, core_.site());
  }
}

void ScalarMemory::storeDirectly(Range range, const std::byte* value) {
  LaunchMemory::Region& region = memory_.regionOf(range);
  core_.loops().noteProgress();
  memory_.global().memory().write(range.begin, {value, range.bytes}, {.core = core_.id()});
  record(region, offsetIn(region, range.begin), range.bytes, Use::Write, core_.site(),
         [](const MemoryUse&) { return true; });
  core_.pause();
}

void ScalarMemory::record(LaunchMemory::Region& region, int64_t offset, uint64_t bytes, Use use, CodeSite site,
                          const std::function<bool(const MemoryUse&)>& isExcused) {
  Clock& clock = core_.pipes().clock(CorePipe::Scalar);
  const Tick tick = clock.advance(CorePipe::Scalar);
  memory_.record(region,
                 std::make_shared<MemoryUse>(MemoryUse{tick, clock, use, site, "scalar code", core_.nextIssue()}),
                 offset, Walk::run(static_cast<int64_t>(bytes)), isExcused);
}

void ScalarMemory::dcci(Address address) {
  if (polledLines_.insert(address.line().value).second) {
    core_.loops().noteProgress();
  }
  hasInvalidated_ = true;
  cached_.dcci(address);
}

void ScalarMemory::dcciAll() {
  pollsEveryLine_ = true;
  hasInvalidated_ = true;
  while (!cached_.cache().lines().empty()) {
    cached_.dcci(cached_.cache().lines().back().address);
  }
}

void ScalarMemory::requireWrittenBack(Address base, const Walk& walk, CodeSite site, const Clock& clock) {
  for (int64_t piece = 0; !dirty_.empty() && piece < walk.outer.count * walk.inner.count; ++piece) {
    const Range read{base + static_cast<uint64_t>(walk.at(piece / walk.inner.count, piece % walk.inner.count)),
                     static_cast<uint64_t>(walk.pieceBytes)};
    for (auto line = dirty_.lower_bound(read.begin.line()); line != dirty_.end() && line->first < read.end(); ++line) {
      const CachedLine* copy = cached_.cache().find(line->first);
      for (uint64_t byte = 0; copy != nullptr && clock.includes(line->second.first) && byte < kCacheLineBytes; ++byte) {
        if ((copy->dirtyBytes >> byte & 1) != 0 && read.contains(line->first + byte)) {
          return core_.log().report(
              core_.number(), site,
              {Check::CacheDirtyLine, "copy",
               fmt::format(
                   "A copy reads global memory that scalar code stored at {}, and that is still in the core's cache.",
                   core_.log().describe(line->second.second, site)),
               "Write the line back with DataCacheCleanAndInvalid after the store."});
        }
      }
    }
  }
}

// A line may age while the core polls it. It is a fault only if the core knows of the write, and gets the old value.
void ScalarMemory::onStaleLoad(Range range, const CachedLine& line) {
  const std::span<const std::byte> current = memory_.global().bytesOf(range);
  const auto differing = std::mismatch(current.begin(), current.end(), &line.bytes[range.begin - line.address]).first;
  const Address address = range.begin + static_cast<uint64_t>(differing - current.begin());
  if (differing == current.end() || (line.dirtyBytes >> (address - line.address) & 1) != 0) {
    return;
  }
  wasStale_ = true;
  LaunchMemory::Region& region = memory_.regionOf(range);
  const SharedUse writer = region.history.lastWriter(offsetIn(region, address));
  if (writer != nullptr && core_.pipes().clock(CorePipe::Scalar).includes(writer->tick)) {
    core_.report(
        {Check::CacheStaleRead, "load",
         fmt::format(
             "Scalar code on {} loads byte {} of {} from its cache, although {} at {} on {} has written it since.",
             core_.log().describe(core_.number()), offsetIn(region, address), region.allocation->name,
             writer->instruction, core_.log().describe(writer->site, core_.site()),
             core_.log().describe(writer->tick.core)),
         "Invalidate the line with DataCacheCleanAndInvalid before the load."});
  }
}

void ScalarMemory::onWriteUndone(const CachedLine& line) {
  core_.report(
      {.check = Check::CacheLostWrite,
       .subject = "line",
       .message = fmt::format(
           "The cache of {} writes back a whole line of {}, and so undoes another write to the same 64 bytes.",
           core_.log().describe(core_.number()), memory_.global().near(line.address)->name),
       .advice = "Let no two cores store scalars in one line of 64 bytes, or write with DataCopy or DataCopyPad.",
       .site = line.lastStore});
}

void ScalarMemory::onWrittenBack(Address line, uint64_t bytes) {
  const CodeSite site = dirty_.at(line).second;
  dirty_.erase(line);
  while (bytes != 0) {
    const int first = std::countr_zero(bytes);
    const int count = std::countr_one(bytes >> first);
    const Range run{line + static_cast<uint64_t>(first), static_cast<uint64_t>(count)};
    LaunchMemory::Region& region = memory_.regionOf(run);
    record(region, offsetIn(region, run.begin), run.bytes, Use::Write, site,
           [&](const MemoryUse& earlier) { return earlier.tick.core == core_.number(); });
    bytes = first + count == 64 ? 0 : bytes >> (first + count) << (first + count);
  }
}

}  // namespace kfcheck::kernel
