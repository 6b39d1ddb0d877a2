#include "harness/kernel/launch/launch_log.h"

#include <fmt/core.h>

#include <filesystem>

namespace kfcheck::kernel {
namespace {

std::string_view verbOf(Use use) { return use == Use::Read ? "read" : "write"; }

}  // namespace

void LaunchLog::report(CoreNumber core, CodeSite site, Finding finding) {
  finding.site = finding.site == CodeSite::None ? site : finding.site;
  finding.code = request_.locate(finding.site);
  finding.blame = Blame::Caller;
  finding.place = {.core = core.id};
  failedBlock_ = finding.isError() ? failedBlock_.value_or(core.block) : failedBlock_;
  findings.add(std::move(finding));
}

void LaunchLog::halt(CoreNumber core, CodeSite site, Finding finding) {
  report(core, site, std::move(finding));
  throw LaunchHalted{};
}

std::string LaunchLog::describe(CoreNumber core) const {
  return request_.blocks == 1 ? std::string(name(core.id)) : fmt::format("{} of block {}", name(core.id), core.block);
}

std::string LaunchLog::describe(CodeSite site, CodeSite near) const {
  const SourceLocation place = request_.locate(site);
  if (place.line == 0) {
    return "the kernel's start";
  }
  return place.file == request_.locate(near).file
             ? fmt::format("line {}", place.line)
             : fmt::format("{}:{}", std::filesystem::path(place.file).filename().string(), place.line);
}

void LaunchLog::reportRace(const MemoryUse& earlier, const MemoryUse& later, Space space, std::string_view memory,
                           int64_t offset) {
  // Two vector cores often do the same work, and the second then writes what the first has written and may be reading.
  // Neither order changes a byte. A write over other values, in any schedule, is an error.
  const bool isHarmless = !(later.use == Use::Read ? earlier : later).changesBytes;
  if (!races_.emplace(std::min(earlier.site, later.site), std::max(earlier.site, later.site), space, isHarmless)
           .second) {
    return;
  }
  // The schedule chose which came first. The finding goes where the author can add a wait: at the later of one core's
  // two, at a vector core, whose requests a cube core serves, and otherwise at the reader.
  const bool isOneCore = earlier.tick.core == later.tick.core;
  const auto weight = [&](const MemoryUse& use) {
    return std::tuple(isOneCore ? use.issued : 0, use.tick.core.id != CoreId::Aic, use.use == Use::Read);
  };
  const bool isSwapped = weight(earlier) > weight(later);
  const MemoryUse& first = isSwapped ? later : earlier;
  const MemoryUse& second = isSwapped ? earlier : later;
  report(
      second.tick.core, second.site,
      {.check = Check::KernelRace,
       .subject = Subject(fmt::format("{} of {} on {} against a {} on {}", verbOf(second.use), name(space),
                                      name(second.tick.pipe), verbOf(first.use), name(first.tick.pipe))),
       .message = fmt::format(
           "On {}, {} ({}) {}s {} at byte {}. Nothing orders that with the {} of the same bytes by {} ({}) at {}{}.{}",
           describe(second.tick.core), second.instruction, name(second.tick.pipe), verbOf(second.use), memory, offset,
           verbOf(first.use), first.instruction, name(first.tick.pipe), describe(first.site, second.site),
           isOneCore ? "" : " on " + describe(first.tick.core), isHarmless ? " Here the write changes no byte." : ""),
       .advice = adviseOnRace(first, second, space),
       .severity = isHarmless ? Severity::Warning : Severity::Error});
}

std::string LaunchLog::adviseOnRace(const MemoryUse& first, const MemoryUse& second, Space space) const {
  if (first.tick.core == second.tick.core) {
    const std::string flags = fmt::format("Put SetFlag and WaitFlag with HardEvent::{} between them",
                                          name(PipeEvent{first.tick.pipe, second.tick.pipe}));
    if (space == Space::Gm) {
      return flags + ".";
    }
    return flags + (second.use == Use::Read
                        ? ", or pass the tensor through EnQue and DeQue."
                        : ", or give the tensor back with FreeTensor and take it with AllocTensor. If "
                          "these are two tensors, one of them outgrows its buffer.");
  }
  if (first.tick.core.block == second.tick.core.block && first.tick.core.id == CoreId::Aic) {
    return "Wait for the cube core first: with WaitIterateAll, GetTensorC or a synchronous call for a Matmul object, "
           "and "
           "otherwise with CrossCoreSetFlag and CrossCoreWaitFlag.";
  }
  return fmt::format(
      "Check each core's offset and length. If the cores are meant to share these bytes, order them with {}.",
      first.tick.core.block == second.tick.core.block ? "CrossCoreSetFlag and CrossCoreWaitFlag" : "SyncAll");
}

std::vector<size_t> LaunchLog::note(CoreNumber core, Moment::Kind kind, std::string_view label, CodeSite site,
                                    std::vector<size_t> causes) {
  constexpr size_t kMostMoments = 1'000'000;
  if (!keepsTimeline_ || (moments_.size() >= kMostMoments && kind != Moment::Kind::Blocked)) {
    return {};
  }
  moments_.push_back(
      {core.block, site, {.kind = kind, .core = core.id, .label = std::string(label), .causes = std::move(causes)}});
  return {moments_.size() - 1};
}

Timeline LaunchLog::timeline(const std::string& file) const {
  Timeline timeline;
  std::map<size_t, size_t> places;
  for (size_t at = 0; at < moments_.size(); ++at) {
    if (moments_[at].block != failedBlock_.value_or(0)) {
      continue;
    }
    places[at] = timeline.moments.size();
    Moment& moment = timeline.moments.emplace_back(moments_[at].moment);
    const SourceLocation place = request_.locate(moments_[at].site);
    moment.line = place.file == file ? place.line : 0;
    moment.end = timeline.moments.size();
    std::erase_if(moment.causes, [&](size_t cause) { return !places.contains(cause); });
    std::transform(moment.causes.begin(), moment.causes.end(), moment.causes.begin(),
                   [&](size_t cause) { return places[cause]; });
  }
  return timeline;
}

}  // namespace kfcheck::kernel
