#include "harness/report/explanation.h"

#include <fmt/core.h>

#include <algorithm>

namespace kfcheck {

void Witness::end(const Watched& watched, Checkers& checkers) {
  if (watched.findings.all().empty()) {
    return;
  }
  halted_ = watched.machine.halted();
  for (const CoreId core : kVectorCores) {
    records_[ordinal(core)] = checkers.ledger().records(core);
    stuck_[ordinal(core)] = checkers.ledger().current(core).call != nullptr;
  }
  const auto finished = [&](CoreId core) {
    return !watched.machine.launch().launches(core) || checkers.liveness().phaseOf(core) == CorePhase::Finished;
  };
  for (const CoreId core : kCores) {
    const bool tells = !std::all_of(kCores.begin(), kCores.end(), finished) && watched.machine.launch().launches(core);
    cores_[ordinal(core)] = tells ? checkers.liveness().stateOf(core) : "";
  }
}

std::string Witness::noteOn(CoreId core, const Call& call, const Effect& effect) const {
  const std::vector<CallRecord>& records = records_[ordinal(core)];
  if (ordinal(effect.number) >= records.size()) {
    return "not reached";
  }
  const CallRecord record = records[ordinal(effect.number)];
  std::string note;
  if (record.state == CallRecord::State::Queued) {
    note = "posted, not served";
  } else if (record.state == CallRecord::State::Served) {
    note = "served";
    if (effect.request && effect.request->answer == Request::Answer::Never && call.op != Op::Iterate) {
      note += "; asked for no event";
    } else if (effect.request && call.op != Op::Iterate) {
      note += fmt::format("; {} event{}", record.events, record.events == 1 ? "" : "s");
    }
  }
  if (stuck_[ordinal(core)] && ordinal(effect.number) + 1 == records.size()) {
    note += fmt::format("{}{}", note.empty() ? "" : "; ", halted_ ? "stopped" : "blocked");
  }
  return note;
}

std::vector<Explanation::Step> Witness::stepsUpTo(const Case& prepared, CoreId core, size_t lastCall,
                                                  size_t most) const {
  std::vector<Explanation::Step> steps;
  Intent intent(prepared.scenario, prepared.plan.types.positions);
  interpret(prepared.scenario, core, [&](const Call& call) {
    const Effect effect = intent.apply(call);
    if (ordinal(effect.number) <= lastCall && lastCall - ordinal(effect.number) < most) {
      steps.push_back({call.line, call.print(prepared.scenario), noteOn(core, call, effect)});
    }
    return effect.iterate;
  });
  return steps;
}

Explanation Witness::explain(const Case& prepared, const Finding& finding) const {
  constexpr size_t kStepsShown = 8;
  constexpr size_t kStepsOfOtherCore = 6;
  const Scenario& scenario = prepared.scenario;
  Explanation explanation{.cores = cores_};
  if (scenario.cube) {
    for (auto& [line, text] : cubeStatementsUpTo(*scenario.cube, finding.place.line, kStepsShown)) {
      explanation.steps.push_back({line, std::move(text)});
    }
  }
  const std::optional<CoreId> own = finding.place.core;
  if (own && finding.place.call != CallNumber{}) {
    explanation.steps = stepsUpTo(prepared, *own, ordinal(finding.place.call), kStepsShown);
  }
  // Cores that run the same calls on objects of their own have nothing to add to each other.
  const bool coresMeet = std::any_of(scenario.objects.begin(), scenario.objects.end(), [](const ObjectDecl& object) {
    return object.signature.isShared() || object.signature.sharesInput();
  });
  if (!coresMeet && (scenario.sameOnBoth || finding.isRule())) {
    return explanation;
  }
  for (const CoreId core : kVectorCores) {
    // Calls are numbered from 1.
    if (const size_t records = records_[ordinal(core)].size(); core != own && records > 1) {
      explanation.otherCores.emplace_back(core, stepsUpTo(prepared, core, records - 1, kStepsOfOtherCore));
    }
  }
  return explanation;
}

}  // namespace kfcheck
