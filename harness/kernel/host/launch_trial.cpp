#include "harness/kernel/host/launch_trial.h"

#include <fmt/core.h>

#include <cstring>

#include "harness/kernel/host/numbers.h"

namespace kfcheck::kernel {
namespace {

constexpr uint64_t kUsualSchedules = 8;
/// In the units of LaunchLog::work, for all schedules of a launch, and for one that is still run a second time.
constexpr uint64_t kUsualWork = uint64_t{1} << 28;
constexpr uint64_t kMostWorkRepeated = uint64_t{1} << 32;

uint64_t schedulesFor(uint64_t work) {
  return work > kMostWorkRepeated ? 1 : std::clamp<uint64_t>(kUsualWork / (work + 1), 2, kUsualSchedules);
}

void fillUnwritten(std::span<std::byte> bytes, std::span<const BlockMask> written, std::byte filler) {
  const BlockMask* const masks = written.data();
  for (size_t block = 0, next = 0; block < written.size(); block = next) {
    while (next < written.size() && masks[next] == masks[block]) {
      ++next;
    }
    const size_t end = std::min(next * kCopyBlockBytes, bytes.size());
    if (masks[block] == 0) {
      std::fill(bytes.data() + block * kCopyBlockBytes, bytes.data() + end, filler);
    }
    for (size_t at = block * kCopyBlockBytes; masks[block] != 0 && masks[block] != kWholeBlock && at < end; ++at) {
      bytes[at] = (masks[block] >> at % kCopyBlockBytes & 1) != 0 ? bytes[at] : filler;
    }
  }
}

}  // namespace

LaunchTrial::LaunchTrial(const LaunchRequest& request, const KernelSettings& settings, GlobalMemory& global,
                         KernelOutcome& outcome, std::string file)
    : request_(request),
      settings_(settings),
      global_(global),
      outcome_(outcome),
      file_(std::move(file)),
      ssbufs_(global.allocate(request.blocksRun * kSsbufBytes, "the SSBuffer")) {
  if (ssbufs_ == nullptr) {
    throw NotModelled("The program's allocations and launches have used up the 4 GiB of simulated memory.");
  }
  for (const auto& [address, allocation] : global.allocations()) {
    if (!allocation.isFreed) {
      const std::span<const std::byte> bytes = global.bytesOf(allocation.range);
      before_[&allocation].assign(bytes.begin(), bytes.end());
    }
  }
}

std::unique_ptr<LaunchRun> LaunchTrial::runOnce(Conditions conditions) {
  auto run = std::make_unique<LaunchRun>(request_, conditions, global_, ssbufs_->range.begin, settings_.keepsTimeline);
  const auto keep = [&] {
    const bool hadError = outcome_.hasError();
    for (const Finding& finding : run->log().findings.all()) {
      outcome_.add(finding);
    }
    if (const auto& print = run->log().products.failedCalls; print && outcome_.failedCalls.empty()) {
      outcome_.failedCalls = print();
    }
    if (settings_.keepsTimeline && !hadError && (outcome_.hasError() || outcome_.timeline.moments.empty())) {
      outcome_.timeline = run->log().timeline(file_);
    }
  };
  bool hasEnded = false;
  try {
    hasEnded = run->run();
  } catch (const NotModelled&) {
    keep();
    throw;
  }
  keep();
  return hasEnded ? std::move(run) : nullptr;
}

void LaunchTrial::restore(uint64_t garbage) {
  for (const auto& [allocation, contents] : before_) {
    const std::span<std::byte> bytes = global_.bytesOf(allocation->range);
    std::copy(contents.begin(), contents.end(), bytes.begin());
    // The device does not clear the SSBuffer either, but what the protocol needs of it is the business of scenarios.
    if (garbage != 0 && allocation != ssbufs_) {
      // It is a normal number in every format.
      fillUnwritten(bytes, allocation->written, static_cast<std::byte>(0x3A + garbage % 13));
    }
  }
}

std::vector<Range> LaunchTrial::differences(const Allocation& allocation) const {
  const std::span<const std::byte> now = global_.bytesOf(allocation.range);
  const std::vector<std::byte>& first = after_.at(&allocation);
  std::optional<double> scale;
  std::vector<Range> ranges;
  for (const auto& [block, mask, summed] : written_.at(&allocation)) {
    const size_t begin = block * kCopyBlockBytes;
    const size_t bytes = std::min(kCopyBlockBytes, now.size() - begin);
    if (std::memcmp(&now[begin], &first[begin], bytes) == 0) {
      continue;
    }
    for (size_t at = begin; at < begin + bytes; ++at) {
      if ((mask >> (at - begin) & 1) == 0 || now[at] == first[at]) {
        continue;
      }
      // The order of atomic additions is free, and it changes how their sum is rounded.
      if (summed && isFloating(*summed)) {
        scale = scale ? scale : typicalMagnitude(first, *summed);
        const size_t index = at / static_cast<size_t>(byteCount(*summed, 1));
        if (isClose(numberAt(now, *summed, index), numberAt(first, *summed, index), *scale,
                    8 * usualTolerance(*summed))) {
          continue;
        }
      }
      if (const Address address = allocation.range.begin + at; ranges.empty() || address - ranges.back().end() > 4) {
        ranges.push_back({address, 1});
      } else {
        ranges.back().bytes = address + 1 - ranges.back().begin;
      }
    }
  }
  return ranges;
}

bool LaunchTrial::compare(Conditions conditions, WrittenOutputs& outputs) {
  std::map<const Allocation*, std::vector<Range>> changed;
  for (const auto& [allocation, contents] : after_) {
    if (std::vector<Range> ranges =
            outputs[allocation].unstable.empty() ? differences(*allocation) : std::vector<Range>();
        !ranges.empty()) {
      changed[allocation] = std::move(ranges);
    }
  }
  if (changed.empty()) {
    return true;
  }
  // The first schedule with the same garbage tells which of the two it was.
  restore(conditions.garbage);
  if (runOnce({.garbage = conditions.garbage, .seed = conditions.seed}) == nullptr) {
    return false;
  }
  for (const auto& [allocation, ranges] : changed) {
    const std::vector<Range> byGarbage = differences(*allocation);
    for (const Range range : ranges) {
      const auto next = std::partition_point(byGarbage.begin(), byGarbage.end(),
                                             [&](Range other) { return other.end() <= range.begin; });
      const bool isGarbage = next != byGarbage.end() && next->overlaps(range);
      outputs[allocation].unstable.push_back(
          {range, isGarbage ? WrittenOutput::Cause::Garbage : WrittenOutput::Cause::Schedule});
    }
  }
  return true;
}

bool LaunchTrial::run(WrittenOutputs& outputs) {
  schedules_ = 1;
  std::unique_ptr<LaunchRun> first = runOnce({.seed = settings_.seed});
  if (first == nullptr) {
    return false;
  }
  outcome_.products.compared += first->log().products.compared;
  for (const auto& [reason, count] : first->log().products.unchecked) {
    outcome_.products.unchecked[reason] += count;
  }
  for (const auto& [allocation, contents] : before_) {
    const MemoryHistory* history = allocation != ssbufs_ ? first->memory().historyOfWrites(*allocation) : nullptr;
    if (history == nullptr) {
      continue;
    }
    const std::span<const std::byte> bytes = global_.bytesOf(allocation->range);
    after_[allocation].assign(bytes.begin(), bytes.end());
    outputs[allocation].addWriters(*history);
    outputs[allocation].unstable.clear();
    std::vector<WrittenBlock>& written = written_[allocation];
    history->forEachWrittenBlock([&](size_t block, BlockMask mask, const MemoryUse& writer) {
      written.push_back({block, mask, writer.use == Use::AtomicWrite ? writer.type : std::nullopt});
    });
  }
  const uint64_t wanted =
      settings_.schedules ? static_cast<uint64_t>(*settings_.schedules) : schedulesFor(first->log().work);
  first.reset();
  for (; schedules_ < wanted; ++schedules_) {
    const Conditions conditions{schedules_, schedules_, settings_.seed};
    restore(conditions.garbage);
    if (runOnce(conditions) == nullptr || !compare(conditions, outputs)) {
      ++schedules_;
      return false;
    }
  }
  restore(0);
  for (auto& [address, allocation] : global_.allocations()) {
    if (const auto contents = after_.find(&allocation); contents != after_.end()) {
      std::copy(contents->second.begin(), contents->second.end(), global_.bytesOf(allocation.range).begin());
      for (const WrittenBlock& written : written_[&allocation]) {
        allocation.written[written.block] |= written.bytes;
      }
    }
  }
  ssbufs_->isFreed = true;
  return true;
}

}  // namespace kfcheck::kernel
