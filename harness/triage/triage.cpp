#include "harness/triage/triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/sim/seeded_chooser.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/triage/shrink.h"

namespace kfcheck {
namespace {

std::string kindOf(const Finding& finding) { return finding.check + "|" + finding.subject; }

const Finding* sameKindIn(const Outcome& outcome, const Finding& wanted) {
  const auto found = std::find_if(outcome.findings.begin(), outcome.findings.end(), [&](const Finding& finding) {
    return finding.check == wanted.check && finding.subject == wanted.subject && finding.severity >= wanted.severity;
  });
  return found == outcome.findings.end() ? nullptr : &*found;
}

bool isOneOf(const Finding& finding, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return finding.check.starts_with(prefix); });
}

/// Whether it points at a fault of its own, even when it comes after another. The rest are mostly symptoms.
bool pointsAtCode(const Finding& finding) {
  return isOneOf(finding, {"cache.", "workspace.", "arith.", "iterate.setting-lost", "event.missing", "event.stray",
                           "event.early", "staging.unreleased"});
}

bool haveSameSizes(const TransportLimits& left, const TransportLimits& right) {
  return left.ringSlots == right.ringSlots && left.stagingBytes == right.stagingBytes &&
         left.eventWindow == right.eventWindow && left.maxBlocks == right.maxBlocks;
}

}  // namespace

/// One scenario on the headers before the change, run only as often as a question needs.
class Triage::OldSide {
 public:
  OldSide(Triage& triage, const Scenario& scenario) : triage_(triage), scenario_(scenario) {}

  bool gives(const Finding& finding) {
    // An edit that adds or drops an access shifts the whole schedule, so the same one proves little.
    constexpr size_t kSchedules = 24;
    for (size_t i = 0; i < kSchedules && (i < outcomes_.size() || runAnother()); ++i) {
      if (const Finding* same = sameKindIn(outcomes_[i], finding)) {
        triage_.givenBefore_.try_emplace(kindOf(finding), *same);
        return true;
      }
    }
    return false;
  }

  /// Whether they had the same chance to give a finding. For use after gives().
  [[nodiscard]] bool isComparable(const Case& now) const {
    return !outcomes_.empty() && outcomes_.front().ending == Ending::Completed && prepared_->keepsTheRules() &&
           haveSameSizes(triage_.before_->target().limits(now.build), triage_.runner_.target().limits(now.build));
  }

 private:
  bool runAnother() {
    try {
      if (!prepared_) {
        prepared_.emplace(triage_.before_->prepare(scenario_));
      }
    } catch (const BrokenTarget&) {
      return false;
    } catch (const InputError&) {
      return false;
    }
    outcomes_.push_back(triage_.before_->run(
        *prepared_, *scenario_.seed, outcomes_.empty() ? *scenario_.schedule : nthSchedule(0, outcomes_.size())));
    return true;
  }

  Triage& triage_;
  const Scenario& scenario_;
  std::optional<Case> prepared_;
  std::vector<Outcome> outcomes_;
};

Triage::Triage(Runner& runner, Settings settings) : runner_(runner), settings_(std::move(settings)) {
  if (settings_.before != nullptr) {
    before_.emplace(*settings_.before);
  }
}

bool Triage::counts(const Scenario& scenario, const Finding& finding) const {
  // What a search's own scenario bends or relies on is not news of the target. Its cube programs break rules on
  // purpose.
  if (finding.blame == Blame::Caller && (!finding.isError() || scenario.cube)) {
    return false;
  }
  if (finding.isError() || !scenario.postsRawMessages()) {
    return !finding.isRule() || finding.isError();
  }
  // A malformed message may be refused, or ask for nonsense. It should not trap, or be passed over in silence.
  return finding.check == "queue.unknown-accepted" ||
         (finding.code.line != 0 &&
          isOneOf(finding, {"crash.", "arith.", "memory.outside-message", "memory.wild-access"}));
}

bool Triage::needsNoLuck(const Case& prepared, const Finding& finding) {
  constexpr uint64_t kSchedules = 4;
  for (uint64_t i = 1; i <= kSchedules; ++i) {
    if (sameKindIn(runner_.run(prepared, *prepared.scenario.seed, nthSchedule(0, i)), finding) == nullptr) {
      return false;
    }
  }
  return true;
}

std::optional<Triage::Standing> Triage::standingOf(const Case& prepared, const Outcome& outcome, const Finding& finding,
                                                   OldSide& old) {
  if (finding.cause.empty()) {
    if ((settings_.baseline && settings_.baseline->contains(finding)) || (before_ && old.gives(finding))) {
      return Standing::Known;
    }
    return before_ && !old.isComparable(prepared) ? Standing::Doubtful : Standing::New;
  }
  // A finding that follows a known one is its symptom, unless the old headers show that one without it.
  const auto root = std::find_if(outcome.findings.begin(), outcome.findings.end(),
                                 [](const Finding& each) { return each.isError(); });
  if (before_ && pointsAtCode(finding) && old.gives(*root) && !old.gives(finding) && needsNoLuck(prepared, finding)) {
    return Standing::Doubtful;
  }
  return std::nullopt;
}

Triage::Result Triage::examine(const Scenario& scenario, Spectator* spectator) {
  std::optional<Case> prepared;
  try {
    prepared.emplace(runner_.prepare(scenario));
  } catch (const InputError&) {
    return Result::Dropped;
  }
  if (!prepared->keepsTheRules()) {
    return Result::Dropped;
  }
  const Outcome outcome = runner_.run(*prepared, *scenario.seed, *scenario.schedule, spectator);
  if (!outcome.findings.empty() &&
      std::any_of(outcome.findings.begin(), outcome.findings.end(),
                  [](const Finding& finding) { return finding.isRule() && finding.isError(); })) {
    return Result::Dropped;
  }
  Result result = Result::Nothing;
  OldSide old(*this, scenario);
  for (const Finding& finding : outcome.findings) {
    if (!counts(scenario, finding)) {
      continue;
    }
    const auto entry = entries_.find(finding.identity());
    const bool seen = entry != entries_.end() && entry->second.finding.severity >= finding.severity;
    // The same identity may have a second cause, so each case of a known one is put to the old headers again.
    if (seen && (!before_ || entry->second.standing == Standing::New || !finding.isError())) {
      continue;
    }
    const size_t knownKinds = givenBefore_.size();
    const std::optional<Standing> standing = standingOf(*prepared, outcome, finding, old);
    if (standing && (!seen || *standing > entry->second.standing)) {
      entries_.insert_or_assign(finding.identity(), Entry{finding, *standing, scenario});
      result = Result::News;
    }
    result = givenBefore_.size() != knownKinds ? Result::News : result;
  }
  return result;
}

Triage::Result Triage::examineBefore(const Scenario& scenario) {
  Result result = Result::Nothing;
  try {
    const Case prepared = before_->prepare(scenario);
    if (!prepared.keepsTheRules()) {
      return Result::Dropped;
    }
    for (const Finding& finding : before_->run(prepared, *scenario.seed, *scenario.schedule).findings) {
      if (finding.isRule() || !counts(scenario, finding)) {
        continue;
      }
      result = givenBefore_.try_emplace(kindOf(finding), finding).second ? Result::News : result;
      if (finding.cause.empty() && !goneInSomeCase_.contains(kindOf(finding)) && !isGivenNow(kindOf(finding)) &&
          sameKindIn(runner_.run(runner_.prepare(scenario), *scenario.seed, *scenario.schedule), finding) == nullptr) {
        goneInSomeCase_.insert(kindOf(finding));
        result = Result::News;
      }
    }
  } catch (const BrokenTarget& broken) {
    givenBefore_.try_emplace(kindOf(broken.finding), broken.finding);
    goneInSomeCase_.insert(kindOf(broken.finding));
  } catch (const InputError&) {
    return Result::Dropped;
  }
  return result;
}

bool Triage::isGivenNow(const std::string& kind) const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const auto& entry) { return kindOf(entry.second.finding) == kind; });
}

void Triage::add(const Finding& finding, bool givenBefore, Replay replay) {
  const Standing standing =
      givenBefore || (settings_.baseline && settings_.baseline->contains(finding)) ? Standing::Known : Standing::New;
  Entry& entry = entries_.try_emplace(finding.identity(), Entry{finding, standing}).first->second;
  entry.standing = std::max(entry.standing, standing);
  entry.replay = std::move(replay);
}

Status Triage::statusOf(const Entry& entry) const {
  const bool excused = entry.standing == Standing::Doubtful && givenBefore_.contains(kindOf(entry.finding));
  return entry.standing == Standing::Known || excused ? Status::Known : Status::New;
}

bool Triage::hasFailure() const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const auto& entry) {
    return entry.second.standing == Standing::New && (settings_.strict || entry.second.finding.isError());
  });
}

size_t Triage::count(Status status) const {
  return static_cast<size_t>(std::count_if(entries_.begin(), entries_.end(),
                                           [&](const auto& entry) { return statusOf(entry.second) == status; }));
}

Baseline Triage::asBaseline() const {
  // A short run may miss what an earlier one accepted.
  Baseline baseline = settings_.baseline.value_or(Baseline());
  for (const auto& [identity, entry] : entries_) {
    baseline.add(entry.finding);
  }
  return baseline;
}

std::filesystem::path Triage::pathOf(const Entry& entry) const {
  uint64_t hash = 0;
  for (const char letter : entry.finding.identity()) {
    hash = scramble(hash, static_cast<unsigned char>(letter));
  }
  return settings_.out / fmt::format("{}-{:08x}.toml", entry.finding.check, static_cast<uint32_t>(hash));
}

void Triage::saveReproducers() {
  for (auto& [identity, entry] : entries_) {
    if (entry.scenario && !std::exchange(entry.saved, true)) {
      writeFile(pathOf(entry), printScenario(*entry.scenario));
    }
  }
}

void Triage::reproduce(const Entry& entry, ReportedFinding& into, double patience) {
  const std::string identity = entry.finding.identity();
  const auto find = [&](const Outcome& outcome) {
    return std::find_if(outcome.findings.begin(), outcome.findings.end(), [&](const Finding& finding) {
      return finding.identity() == identity && finding.severity == entry.finding.severity &&
             (finding.cause.empty() || !entry.finding.cause.empty());
    });
  };
  // A smaller case must not slide from a new fault to a known one of the same kind.
  const bool mustStayNew = before_ && into.status == Status::New && givenBefore_.contains(kindOf(entry.finding));
  const ShrinkGoal goal{[&](const Case& prepared, const Outcome& outcome) {
                          return find(outcome) != outcome.findings.end() &&
                                 !(mustStayNew && OldSide(*this, prepared.scenario).gives(entry.finding));
                        },
                        std::chrono::duration<double>(patience)};
  Scenario smallest = shrink(runner_, *entry.scenario, goal);
  const uint64_t seed = *smallest.seed;
  const Schedule schedule = *smallest.schedule;
  if (!mustStayNew) {
    unpinIfNeedless(runner_, smallest, goal, settings_.seed);
  }
  smallest.expect = entry.finding.check;
  smallest.expectOnHeaders.clear();

  // The report quotes the file's own lines, so it comes from running what was written.
  const std::string text = printScenario(smallest);
  into.reproducer = pathOf(entry);
  into.replay = settings_.replayCommand(into.reproducer);
  writeFile(into.reproducer, text);
  const Scenario written = parseScenario(text, into.reproducer);
  const Case prepared = runner_.prepare(written);
  Witness witness;
  const Outcome outcome = written.schedule
                              ? runner_.run(prepared, seed, schedule, &witness)
                              : runner_.run(prepared, settings_.seed, nthSchedule(settings_.seed, 0), &witness);
  if (const auto finding = find(outcome); finding != outcome.findings.end()) {
    into.finding = *finding;
    into.finding.cause.clear();
    into.explanation = witness.explain(prepared, *finding);
    std::copy_if(outcome.findings.begin(), outcome.findings.end(), std::back_inserter(into.consequences),
                 [&](const Finding& each) { return each.cause == identity && each.isError(); });
  }
}

void Triage::conclude(Report& report) {
  std::vector<const Entry*> leaders;
  std::vector<ReportedFinding> merged;
  std::error_code ignored;
  for (const auto& [identity, entry] : entries_) {
    const Finding& finding = entry.finding;
    const Status status = statusOf(entry);
    // One line of a header that fails one check is one cause, whatever it was asked to do.
    const auto same = std::find_if(merged.begin(), merged.end(), [&](const ReportedFinding& each) {
      return each.status == status && each.finding.check == finding.check &&
             each.finding.severity == finding.severity && finding.code.line != 0 &&
             each.finding.code.file == finding.code.file && each.finding.code.line == finding.code.line &&
             !isOneOf(finding, {"iterate.setting-lost", "arith.offset"});
    });
    if (same == merged.end()) {
      leaders.push_back(&entry);
      merged.push_back({.finding = finding,
                        .status = status,
                        .reproducer = entry.replay.reproducer,
                        .replay = entry.replay.command});
    } else {
      same->alsoConcerns.push_back(finding.subject);
      if (entry.saved) {
        std::filesystem::remove(pathOf(entry), ignored);
      }
    }
  }
  const auto fresh = static_cast<double>(std::count_if(
      merged.begin(), merged.end(), [](const ReportedFinding& each) { return each.status == Status::New; }));
  // Known findings share a second and a half, since few readers will open them.
  const double knownPatience = std::min(0.15, 1.5 / std::max(1.0, static_cast<double>(merged.size()) - fresh));
  for (size_t i = 0; i < merged.size(); ++i) {
    if (leaders[i]->scenario) {
      reproduce(*leaders[i], merged[i],
                merged[i].status == Status::New ? std::clamp(6 / fresh, 0.3, 2.0) : knownPatience);
    }
  }
  report.findings.insert(report.findings.end(), merged.begin(), merged.end());

  if (before_) {
    Comparison& comparison = report.comparison ? *report.comparison : report.comparison.emplace();
    for (const std::string& kind : goneInSomeCase_) {
      if (!isGivenNow(kind)) {
        comparison.repaired.push_back(givenBefore_.at(kind));
      }
    }
  }
}

}  // namespace kfcheck
