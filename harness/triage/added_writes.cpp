#include "harness/triage/added_writes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/sim/seeded_chooser.h"

namespace kfcheck {
namespace {

/// By the offset of a cache line in the workspace: the code that first copied to it.
using WrittenLines = std::map<uint64_t, CodeSite>;

class CopyRecorder : public Spectator {
 public:
  void begin(const Watched& watched, Checkers& /*checkers*/) override {
    workspace_ = watched.machine.map().workspace;
    watched.machine.signals().transferIssued.connect<&CopyRecorder::onTransfer>(this);
  }

  WrittenLines lines;

 private:
  void onTransfer(Core& core, PipeId /*pipe*/, const Transfer& transfer) {
    for (uint64_t index = 0; index < transfer.rows; ++index) {
      const Range row = transfer.row(index);
      for (uint64_t byte = 0; byte < row.bytes && workspace_.contains(row); byte += kCacheLineBytes) {
        lines.emplace(((row.begin - workspace_.begin) + byte) / kCacheLineBytes * kCacheLineBytes, core.site());
      }
    }
  }

  Range workspace_;
};

WrittenLines linesWrittenBy(Runner& runner, const Scenario& scenario, uint64_t schedule) {
  CopyRecorder recorder;
  runner.run(runner.prepare(scenario), *scenario.seed, nthSchedule(0, schedule), &recorder);
  return std::move(recorder.lines);
}

}  // namespace

std::optional<Finding> findAddedWrite(Runner& now, Runner& before, const Scenario& scenario) {
  constexpr uint64_t kSchedules = 8;
  WrittenLines added = linesWrittenBy(now, scenario, 0);
  for (uint64_t i = 0; i < kSchedules && !added.empty(); ++i) {
    const WrittenLines old = linesWrittenBy(before, scenario, i);
    const WrittenLines again = i == 0 ? added : linesWrittenBy(now, scenario, i);
    std::erase_if(added, [&](const auto& line) { return old.contains(line.first) || !again.contains(line.first); });
  }
  if (added.empty()) {
    return std::nullopt;
  }
  const auto [offset, site] = *added.begin();
  return Finding{
      .check = Check::WorkspaceOverlap,
      .subject = "outside the rules",
      .message = fmt::format("In block {}, copies reach {} bytes of the workspace, from offset {} on, that the "
                             "old code left alone.",
                             scenario.launch.block, added.size() * kCacheLineBytes, offset),
      .code = now.target().locate(site)};
}

}  // namespace kfcheck
