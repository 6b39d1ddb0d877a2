// What a triage does once the search is over: one finding for each cause, each with its reproducer.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/foreign/source_target.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/triage/triage.h"

namespace kfcheck {
namespace {

/// As "file:line".
std::vector<std::string> executedAmong(const ChangedLines& changed, SourceTarget::LineCoverage coverage) {
  std::vector<std::string> places;
  for (const auto& [file, lines] : changed) {
    for (const int line : lines) {
      if (coverage[file][line]) {
        places.push_back(fmt::format("{}:{}", file, line));
      }
    }
  }
  return places;
}

/// A fault often shows far from the edit, as when the service gets a wrong value from the client.
void pointAtChangedLines(ReportedFinding& finding, std::vector<std::string> places) {
  constexpr size_t kMostPlaces = 5;
  if (places.empty()) {
    return;
  }
  const std::string more = places.size() > kMostPlaces ? fmt::format(" and {} more", places.size() - kMostPlaces) : "";
  places.resize(std::min(places.size(), kMostPlaces));
  finding.finding.advice = fmt::format("{} Of the changed lines, the reproducer executes {}{}.", finding.advice(),
                                       fmt::join(places, ", "), more);
}

}  // namespace

std::filesystem::path Triage::pathOf(const Entry& entry) const {
  uint64_t hash = 0;
  for (const char letter : entry.finding.identity() + std::string(name(entry.brokenRule.value_or(Check::None)))) {
    hash = scramble(hash, static_cast<unsigned char>(letter));
  }
  return settings_.out / fmt::format("{}-{:08x}.toml", entry.finding.check, static_cast<uint32_t>(hash));
}

void Triage::saveReproducers() {
  for (auto& [identity, entry] : entries_) {
    try {
      if (entry.scenario && !std::exchange(entry.saved, true)) {
        writeFile(pathOf(entry), printScenario(*entry.scenario));
      }
    } catch (const InputError&) {  // conclude() tries again, and reports it.
    }
  }
}

void Triage::settleUnclearFindings() {
  for (const auto& [identity, entry] : entries_) {
    if (entry.novelty != Novelty::Unclear || statusOf(entry) == Status::Known) {
      continue;
    }
    // The smallest case that gives it is unlikely to meet whatever stopped the old code.
    examining([&, &unclear = entry] {
      const Scenario smallest = reproducers_.minimise(*unclear.scenario, unclear.finding, kEffortOfASecond, {});
      const Case prepared = runner_.prepare(smallest);
      OldCode::CaseComparison comparison(*old_, prepared, reproducers_.findingsOf(prepared));
      if (const Finding* finding = findSameKind(comparison.evidence().now.front(), unclear.finding)) {
        comparison.judge(Finding(*finding), Novelty::Known);
      }
      for (const FindingList& run : comparison.evidence().before) {
        noteGivenBefore(smallest, run);
      }
      return true;
    });
  }
}

void Triage::reproduce(const Entry& entry, ReportedFinding& into, Effort budget) {
  const bool isNew = into.status == Status::New;
  Scenario smallest = *entry.scenario;
  if (!entry.brokenRule) {
    smallest = old_ && isNew ? reproducers_.minimiseKeepingNew(smallest, entry.finding, budget, *old_, entry.novelty)
                             : reproducers_.minimiseKeepingBlame(smallest, entry.finding, budget);
  }
  if (old_ && isNew && !entry.brokenRule) {
    into.before = reproducers_.describeOnOldCode(smallest, entry.finding, *old_);
  }
  // A case that goes wrong on the old code too is told from it by its values, which need its data.
  if (entry.novelty != Novelty::Worse) {
    reproducers_.unpinIfNeedless(smallest, entry.finding);
  }
  into.reproducer = pathOf(entry);
  into.replay = settings_.replayCommand(into.reproducer);
  smallest.expect = name(entry.brokenRule.value_or(entry.finding.check));
  std::string text;
  const auto explain = [&] { text = reproducers_.explain(smallest, entry.finding, into); };
  if (SourceTarget* sources = runner_.target().sources(); sources != nullptr && old_ && isNew) {
    pointAtChangedLines(into, executedAmong(changedLines_, sources->coverageOf(explain)));
  } else {
    explain();
  }
  into.finding.severity = entry.severity;
  into.onChangedLine = isOnChangedLine(into.finding);
  if (entry.brokenRule) {
    into.finding.message = fmt::format("The change alters what happens to a caller who breaks {}. {}",
                                       *entry.brokenRule, into.finding.message);
    into.finding.advice = "No caller who keeps the rules is affected. Check that no guard was dropped by accident.";
  }
  try {
    writeFile(into.reproducer, text);
  } catch (const InputError& error) {
    undecided_.insert(fmt::format("A reproducer could not be saved: {}", error.what()));
  }
}

void Triage::conclude(Report& report) {
  settleUnclearFindings();
  std::vector<const Entry*> leaders;
  std::vector<ReportedFinding> merged;
  for (const auto& [identity, entry] : entries_) {
    const Finding& finding = entry.finding;
    const Status status = statusOf(entry);
    const auto same = std::find_if(merged.begin(), merged.end(), [&, &own = entry](const ReportedFinding& each) {
      const bool sameLine = finding.traits().grouping == Grouping::ByLine && finding.code.line != 0 &&
                            each.finding.code.file == finding.code.file && each.finding.code.line == finding.code.line;
      return each.status == status && each.finding.check == finding.check && each.finding.severity == own.severity &&
             (sameLine || haveOneCause(each.finding, finding));
    });
    if (same == merged.end()) {
      leaders.push_back(&entry);
      merged.push_back({.finding = finding,
                        .status = status,
                        .reproducer = entry.replay.reproducer,
                        .replay = entry.replay.command,
                        .onChangedLine = isOnChangedLine(finding)});
      merged.back().finding.severity = entry.severity;
      continue;
    }
    if (finding.subject != same->finding.subject &&
        std::count(same->alsoConcerns.begin(), same->alsoConcerns.end(), finding.subject) == 0) {
      same->alsoConcerns.push_back(finding.subject);
    }
    if (std::error_code ignored; entry.saved) {
      std::filesystem::remove(pathOf(entry), ignored);
    }
  }
  const Effort fresh = std::count_if(merged.begin(), merged.end(),
                                     [](const ReportedFinding& each) { return each.status == Status::New; });
  // Few readers open the reproducer of a known finding.
  const Effort forKnown = kEffortOfASecond / 40;
  const Effort forNew =
      std::clamp(4 * kEffortOfASecond / std::max<Effort>(1, fresh), 6 * forKnown, 2 * kEffortOfASecond);
  for (size_t i = 0; i < merged.size(); ++i) {
    if (leaders[i]->scenario) {
      examining([&] {
        reproduce(*leaders[i], merged[i], merged[i].status == Status::New ? forNew : forKnown);
        return true;
      });
    }
  }
  report.findings.insert(report.findings.end(), merged.begin(), merged.end());
  report.undecided.insert(report.undecided.end(), undecided_.begin(), undecided_.end());

  if (old_) {
    Comparison& comparison = report.comparison ? *report.comparison : report.comparison.emplace();
    if (old_->breakage() && !isGivenNow(*old_->breakage())) {
      comparison.repaired.push_back(*old_->breakage());
    }
    for (const std::string& kind : goneInSomeCase_) {
      if (!isGivenNow(givenBefore_.at(kind))) {
        comparison.repaired.push_back(givenBefore_.at(kind));
        repairedInOneCase_.erase(kind);
      }
    }
    for (const auto& [kind, finding] : repairedInOneCase_) {
      comparison.repaired.push_back(finding);
    }
  }
}

}  // namespace kfcheck
