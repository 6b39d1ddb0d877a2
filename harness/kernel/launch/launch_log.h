#pragma once

#include <set>
#include <tuple>

#include "harness/checks/findings.h"
#include "harness/kernel/instruction/issuer.h"
#include "harness/kernel/launch/launch_request.h"
#include "harness/kernel/races/memory_history.h"
#include "harness/report/timeline.h"
#include "harness/support/not_modelled.h"

namespace kfcheck::kernel {

/// Thrown after the finding that ends a launch.
struct LaunchHalted {};

/// Something that is not modelled, with the line that led to it.
struct NotModelledAt : NotModelled {
  NotModelledAt(const NotModelled& gap, CodeSite at) : NotModelled(gap), site(at) {}

  CodeSite site;
};

/// What one run of a launch gave, in the terms of the kernel's author.
class LaunchLog {
 public:
  LaunchLog(const LaunchRequest& request, bool keepsTimeline) : request_(request), keepsTimeline_(keepsTimeline) {}

  void report(CoreNumber core, CodeSite site, Finding finding);
  [[noreturn]] void halt(CoreNumber core, CodeSite site, Finding finding);
  /// `memory` names the buffer or the allocation.
  void reportRace(const MemoryUse& earlier, const MemoryUse& later, Space space, std::string_view memory,
                  int64_t offset);

  /// "aiv0 of block 3"
  [[nodiscard]] std::string describe(CoreNumber core) const;
  /// "line 12", with the file if that is not the one of `near`.
  [[nodiscard]] std::string describe(CodeSite site, CodeSite near) const;

  /// Returns its place in the timeline, if that is kept.
  std::vector<size_t> note(CoreNumber core, Moment::Kind kind, std::string_view label, CodeSite site,
                           std::vector<size_t> causes = {});
  /// That of the block of the first error, or else of the first block. Only lines of `file` are named in it.
  [[nodiscard]] Timeline timeline(const std::string& file) const;

  Findings findings;
  ProductTally products;
  /// Counts instructions and the bytes that they use, so that a number of schedules does not depend on the clock.
  uint64_t work = 0;

 private:
  struct NotedMoment {
    uint32_t block;
    CodeSite site;
    Moment moment;
  };

  [[nodiscard]] std::string adviseOnRace(const MemoryUse& first, const MemoryUse& second, Space space) const;

  const LaunchRequest& request_;
  bool keepsTimeline_;
  std::vector<NotedMoment> moments_;
  std::optional<uint32_t> failedBlock_;
  std::set<std::tuple<CodeSite, CodeSite, Space, bool>> races_;
};

}  // namespace kfcheck::kernel
