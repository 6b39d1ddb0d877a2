#include "harness/checks/invariants/result_check.h"

#include <fmt/core.h>

namespace kfcheck {

ResultCheck::ResultCheck(const Watched& watched, Oracle& oracle)
    : watched_(watched), reported_(watched.tensors.plan().instances.size()) {
  oracle.differs.connect<&ResultCheck::onDiffers>(this);
  oracle.raced.connect<&ResultCheck::onRaced>(this);
}

std::string ResultCheck::nameOf(size_t instance) const {
  return watched_.scenario.tensor(watched_.tensors.plan().instances[instance].id).name;
}

void ResultCheck::onDiffers(const Discrepancy& discrepancy) {
  if (reported_[discrepancy.instance]) {
    return;
  }
  reported_[discrepancy.instance] = true;
  const std::optional<CoreId> owner = watched_.tensors.plan().instances[discrepancy.instance].owner;
  const Bounds expected = discrepancy.expected;
  const std::string element = fmt::format("{}[{}]{} is {}", nameOf(discrepancy.instance), discrepancy.element,
                                          owner ? fmt::format(" of {}", name(*owner)) : "", discrepancy.actual);
  const std::string right =
      expected.isExact() ? fmt::format("{}", expected.low) : fmt::format("{} to {}", expected.low, expected.high);
  const Request* request = discrepancy.request;
  if (request == nullptr) {
    watched_.findings.add(discrepancy.core ? watched_.findings.placeOf(*discrepancy.core) : Place{owner},
                          {Check::ResultStrayWrite, "tensor",
                           fmt::format("{}. No request writes there, and it should hold {}.", element, right)});
    return;
  }
  const std::optional<CoreId> core = owner ? owner : discrepancy.core;
  watched_.findings.add({core, request->line, core ? request->number : CallNumber{}},
                        {Check::ResultMismatch, Subject(name(request->function)),
                         fmt::format("{}, where the reference has {}.", element, right)});
}

void ResultCheck::onRaced(const Race& race) {
  constexpr std::array<std::string_view, 3> kRaces{"uses '{}' while a request may still be writing it",
                                                   "overwrites '{}' while a request may still be reading it",
                                                   "overwrites '{}' while a request may still be writing it"};
  watched_.findings.add(
      race.core, {.check = Check::C20,
                  .subject = Subject(std::array{"read", "input", "output"}[ordinal(race.kind)]),
                  .message = fmt::format("{} {}.", name(race.core),
                                         fmt::format(fmt::runtime(kRaces[ordinal(race.kind)]), nameOf(race.instance))),
                  .blame = Blame::Caller});
}

void ResultCheck::requireGuardsIntact() const {
  for (size_t instance = 0; instance < reported_.size(); ++instance) {
    if (const std::optional<int64_t> byte = watched_.tensors.damagedGuard(instance)) {
      watched_.findings.add({Check::ResultStrayWrite, "guard",
                             fmt::format("Something wrote at byte {} of '{}', which has {}.", *byte, nameOf(instance),
                                         watched_.tensors.range(instance).bytes)});
    }
  }
}

}  // namespace kfcheck
