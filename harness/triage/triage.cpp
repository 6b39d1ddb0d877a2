#include "harness/triage/triage.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/support/input_error.h"
#include "harness/support/not_modelled.h"
#include "harness/triage/added_writes.h"
#include "harness/triage/case_repairs.h"

namespace kfcheck {
namespace {

std::string kindOf(const Finding& finding) { return fmt::format("{}|{}", finding.check, finding.subject); }

enum class Worth : uint8_t { None, IfNew, Always };

/// Whether a finding in a search's own scenario says anything of the target.
Worth worthOf(const Finding& finding, const Scenario& scenario) {
  // Generated scenarios bend the advisory rules, and generated cube programs break rules on purpose.
  if (finding.isRule() || (finding.blame == Blame::Caller && (!finding.isError() || scenario.cube))) {
    return Worth::None;
  }
  if (!scenario.postsRawMessages()) {
    return Worth::Always;
  }
  switch (finding.traits().raw) {
    case UnderRawMessages::Expected:
      return Worth::None;
    case UnderRawMessages::ErrorOnChangedLine:
      return Worth::IfNew;
    case UnderRawMessages::ReportedInCode:
      return finding.code.line != 0 ? Worth::Always : Worth::IfNew;
    case UnderRawMessages::Reported:
    case UnderRawMessages::Error:
      break;
  }
  return Worth::Always;
}

bool isBrokenRule(const Finding& finding) { return finding.isRule() && finding.isError(); }

/// Without the rules, and with nothing put down to them.
FindingList behaviourIn(FindingList findings) {
  std::erase_if(findings, [](const Finding& finding) { return finding.isRule(); });
  for (Finding& finding : findings) {
    finding.cause.clear();
  }
  return findings;
}

}  // namespace

Triage::Triage(Runner& runner, Settings settings)
    : runner_(runner), settings_(std::move(settings)), reproducers_(runner.target(), settings_.seed) {
  if (settings_.before != nullptr) {
    old_.emplace(*settings_.before, runner.target());
  }
}

void Triage::note(std::string news) {
  if (news_.insert(news).second) {
    lastNews_.push_back(std::move(news));
  }
}

void Triage::record(const std::string& key, Entry entry) {
  note(fmt::format("found {} {} {}", key, name(entry.severity), ordinal(entry.novelty)));
  entries_.insert_or_assign(key, std::move(entry));
}

void Triage::noteGivenBefore(const Scenario& scenario, const FindingList& findings) {
  for (const Finding& finding : findings) {
    if (worthOf(finding, scenario) == Worth::None) {
      continue;
    }
    const auto [known, isFirst] = givenBefore_.try_emplace(kindOf(finding), finding);
    if (isFirst || known->second.severity < finding.severity) {
      known->second = finding;
      note(fmt::format("before {} {}", known->first, name(finding.severity)));
    }
  }
}

Triage::Result Triage::examining(const std::function<bool()>& work) {
  lastNews_.clear();
  bool ran = true;
  try {
    ran = work();
  } catch (const InputError&) {
    ran = false;
  } catch (const NotModelled& gap) {
    undecided_.emplace(gap.what());
    note(gap.what());
  }
  if (!ran) {
    return Result::Dropped;
  }
  return lastNews_.empty() ? Result::Nothing : Result::News;
}

Triage::Result Triage::examine(const Scenario& scenario, Spectator* spectator) {
  effort_ += kEffortOfEmptyCase;
  costOfLastCase_ = kEffortOfEmptyCase;
  return examining([&] {
    const Case prepared = runner_.prepare(scenario);
    if (!prepared.keepsTheRules()) {
      return false;
    }
    effort_ += effortOf(prepared.plan) - kEffortOfEmptyCase;
    const Outcome outcome = runner_.run(prepared, *scenario.seed, *scenario.schedule, spectator);
    const FindingList& findings = outcome.findings;
    costOfLastCase_ = effortOf(prepared.plan, outcome.steps);
    if (std::any_of(findings.begin(), findings.end(), isBrokenRule)) {
      return false;
    }
    if (old_) {
      judgeAgainstOldCode(prepared, findings);
    } else {
      judgeAlone(scenario, findings);
    }
    return true;
  });
}

std::optional<Novelty> Triage::noveltyOnRecord(const Finding& finding, Severity severity) const {
  const auto entry = entries_.find(finding.identity());
  if (entry == entries_.end() || entry->second.severity < severity) {
    return std::nullopt;
  }
  // A warning does not take the place of an error.
  return entry->second.severity > severity ? Novelty::New : entry->second.novelty;
}

bool Triage::isAccepted(const Finding& finding) const {
  return settings_.baseline && settings_.baseline->contains(finding);
}

bool Triage::isOnChangedLine(const Finding& finding) const {
  const auto file = changedLines_.find(finding.code.file);
  return file != changedLines_.end() && std::binary_search(file->second.begin(), file->second.end(), finding.code.line);
}

void Triage::judgeAlone(const Scenario& scenario, const FindingList& findings) {
  for (const Finding& finding : findings) {
    if (finding.cause.empty() && worthOf(finding, scenario) == Worth::Always &&
        !noveltyOnRecord(finding, finding.severity)) {
      record(finding.identity(),
             {finding, finding.severity, isAccepted(finding) ? Novelty::Known : Novelty::New, scenario});
    }
  }
}

void Triage::judgeAgainstOldCode(const Case& prepared, const FindingList& findings) {
  const Scenario& scenario = prepared.scenario;
  std::optional<OldCode::CaseComparison> comparison;
  std::set<std::string> knownCauses;
  for (const Finding& finding : findings) {
    const Worth worth = worthOf(finding, scenario);
    // What follows from a new fault is told with it. What follows from a known one must have followed before too.
    const bool isEffect = !finding.cause.empty();
    if (worth == Worth::None || (isEffect && !knownCauses.contains(finding.cause))) {
      continue;
    }
    const bool isPromoted = finding.traits().raw == UnderRawMessages::ErrorOnChangedLine && isOnChangedLine(finding);
    const Severity severity = isPromoted ? Severity::Error : finding.severity;
    std::optional<Novelty> onRecord = noveltyOnRecord(finding, severity);
    if (isEffect || worth == Worth::IfNew) {
      onRecord = std::max(onRecord.value_or(Novelty::Unclear), Novelty::Unclear);
    }
    if (onRecord == Novelty::New) {
      continue;
    }
    if (!comparison) {
      comparison.emplace(*old_, prepared, findings);
    }
    const Novelty novelty =
        isAccepted(finding) ? Novelty::Known : comparison->judge(finding, onRecord.value_or(Novelty::Known));
    if (noveltyOf(finding, comparison->evidence()) == Novelty::Known) {
      knownCauses.insert(finding.identity());
    }
    if (!onRecord || novelty > *onRecord) {
      record(finding.identity(), {finding, severity, novelty, scenario});
    }
  }
  if (comparison) {
    for (const FindingList& run : comparison->evidence().before) {
      noteGivenBefore(scenario, run);
    }
  }
}

Triage::Result Triage::examineBefore(const Scenario& scenario) {
  return examining([&] {
    const std::optional<Case> prepared = old_->prepare(scenario);
    if (!prepared || !prepared->keepsTheRules()) {
      return false;
    }
    FindingList findings;
    try {
      findings = old_->runner().run(*prepared, *scenario.seed, *scenario.schedule).findings;
    } catch (const NotModelled&) {
      return false;
    }
    std::erase_if(findings, [&](const Finding& finding) { return worthOf(finding, scenario) != Worth::Always; });
    noteGivenBefore(scenario, findings);
    for (const Finding& finding : findings) {
      if (finding.cause.empty() && !goneInSomeCase_.contains(kindOf(finding)) && !isGivenNow(finding) &&
          !reproducers_.givesSameKind(scenario, finding)) {
        goneInSomeCase_.insert(kindOf(finding));
        note("gone " + kindOf(finding));
      }
    }
    return true;
  });
}

void Triage::lookForRepairs(const Scenario& scenario) {
  examining([&] {
    for (Finding finding : repairsIn(scenario, *old_, settings_.seed)) {
      const std::string kind = kindOf(finding);
      finding.subject = Subject(fmt::format("{}, at least in {}", finding.subject, scenario.file));
      repairedInOneCase_.try_emplace(kind, std::move(finding));
    }
    return true;
  });
}

Triage::Result Triage::examineOutsideRules(const Scenario& scenario) {
  return examining([&] {
    const Case prepared = runner_.prepare(scenario);
    const auto rule = std::find_if(prepared.rules.begin(), prepared.rules.end(), isBrokenRule);
    if (rule == prepared.rules.end()) {
      return false;
    }
    const FindingList findings = behaviourIn(runner_.run(prepared, *scenario.seed, *scenario.schedule).findings);
    OldCode::CaseComparison comparison(*old_, prepared, findings);
    if (comparison.evidence().before.empty() || !comparison.evidence().sameLimits) {
      return false;
    }
    const auto changed = std::find_if(findings.begin(), findings.end(), [&](const Finding& finding) {
      return finding.isError() && comparison.judge(finding, Novelty::Known) != Novelty::Known &&
             std::all_of(comparison.evidence().now.begin(), comparison.evidence().now.end(),
                         [&](const FindingList& run) { return findSameKind(run, finding) != nullptr; });
    });
    std::optional<Finding> difference;
    if (changed != findings.end()) {
      // A fault that shows within the rules has been reported there.
      if (noveltyOnRecord(*changed, Severity::Error).value_or(Novelty::Known) == Novelty::Known) {
        difference = *changed;
      }
    } else if (comparison.evidence().sameGarbage &&
               scenario.launch.block >= runner_.target().limits(prepared.build).maxBlocks) {
      difference = findAddedWrite(old_->runnerOfNewCode(), old_->runner(), scenario);
    }
    if (const std::string id(name(rule->check)); difference && !entries_.contains(id)) {
      record(id, {*difference, Severity::Warning, Novelty::New, scenario, rule->check});
    }
    return true;
  });
}

bool Triage::isGivenNow(const Finding& finding) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const auto& entry) {
    return entry.second.finding.check == finding.check && entry.second.finding.subject == finding.subject;
  });
}

void Triage::add(const Finding& finding, bool givenBefore, Replay replay) {
  const Novelty novelty = givenBefore || isAccepted(finding) ? Novelty::Known : Novelty::New;
  Entry& entry = entries_.try_emplace(finding.identity(), Entry{finding, finding.severity, novelty}).first->second;
  entry.novelty = std::max(entry.novelty, novelty);
  entry.replay = std::move(replay);
}

Status Triage::statusOf(const Entry& entry) const {
  if (entry.novelty != Novelty::Unclear) {
    return entry.novelty == Novelty::Known ? Status::Known : Status::New;
  }
  // A repair lets a case go on to a fault that the old code shows in other cases. Once a batch applies one core's org
  // shape, for example, that shape can leak to the other core's next request, as those of other requests always did.
  const Finding& finding = entry.finding;
  const bool isGivenElsewhere = std::any_of(givenBefore_.begin(), givenBefore_.end(), [&](const auto& given) {
    const Finding& old = given.second;
    return old.check == finding.check && old.severity >= finding.severity &&
           old.generalSubject() == finding.generalSubject();
  });
  return isGivenElsewhere ? Status::Known : Status::New;
}

bool Triage::hasFailure() const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const auto& entry) {
    return entry.second.novelty >= Novelty::Worse && (settings_.strict || entry.second.severity == Severity::Error);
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
    // Accepting what a broken rule gives would accept the same finding within the rules.
    if (!entry.brokenRule) {
      baseline.add(entry.finding);
    }
  }
  return baseline;
}

}  // namespace kfcheck
