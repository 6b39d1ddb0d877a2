#include "harness/checks/invariants/memory_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/checks/cube_checks.h"

namespace kfcheck {
namespace {

std::string_view verbFor(Access kind) { return kind == Access::Load ? "reads" : "writes"; }

}  // namespace

MemoryCheck::MemoryCheck(const Watched& watched, const Ledger& ledger) : watched_(watched), ledger_(ledger) {
  watched.machine.signals().scalarAccess.connect<&MemoryCheck::onScalarAccess>(this);
  watched.machine.signals().busError.connect<&MemoryCheck::onBusError>(this);
  watched.cube.signals.accessing.connect<&MemoryCheck::onAccessing>(this);
  watched.cube.unit.faulted.connect<&MemoryCheck::onCubeFault>(this);
  watched.protocol.copying.connect<&MemoryCheck::onCopying>(this);
  watched.protocol.copyingToL1.connect<&MemoryCheck::onCopyingToL1>(this);
  watched.protocol.truncated.connect<&MemoryCheck::onTruncated>(this);
  watched.protocol.assertionFailed.connect<&MemoryCheck::onClientAssertion>(this);
}

void MemoryCheck::onScalarAccess(Core& core, Range range, Access kind) {
  if (core.id() != CoreId::Aic || !ledger_.isServing()) {
    return;
  }
  const Posted& posted = *ledger_.inHand();
  if (Range{posted.slot, kMessageBytes}.contains(range) ||
      Range{{posted.message.get(Field::AddressTiling)}, sizeof(Tiling)}.contains(range)) {
    return;
  }
  // The rest of the workspace, such as release words and counters, is the service's to use.
  const bool countsInReverseRing = watched_.machine.launch().superKernel;
  const auto holdsData = [&](const CoreRegions& ofCore) {
    return (countsInReverseRing ? ofCore.ring : ofCore.rings).overlaps(range) || ofCore.staging.overlaps(range);
  };
  if (watched_.machine.map().tensors.overlaps(range) ||
      std::any_of(watched_.regions.begin(), watched_.regions.end(), holdsData)) {
    watched_.reportHere(CoreId::Aic, {Check::MemoryOutsideMessage, Subject(posted.kind()),
                                      fmt::format("Serving {} {} outside the message and what it staged.",
                                                  posted.kind(), verbFor(kind))});
  }
}

bool MemoryCheck::isAllocated(Range range) const {
  const std::optional<size_t> tensor = watched_.tensors.find(range.begin);
  return tensor ? watched_.tensors.range(*tensor).contains(range)
                : std::any_of(watched_.regions.begin(), watched_.regions.end(),
                              [&](const CoreRegions& ofCore) { return ofCore.staging.contains(range); });
}

void MemoryCheck::requireAllocated(CoreId actor, Range range, Access kind, std::string_view what) const {
  if (range.bytes != 0 && !isAllocated(range)) {
    watched_.findings.add(actor,
                          {Check::MemoryOutOfBounds, Subject(what),
                           fmt::format("{} {} {} bytes that lie in no one tensor.", what, verbFor(kind), range.bytes)});
  }
}

void MemoryCheck::onCopying(CoreId core, Range range, Access kind) {
  requireAllocated(core, range, kind, "A copy between UB and GM");
}

void MemoryCheck::onCopyingToL1(Range range, Access kind) {
  requireAllocated(CoreId::Aic, range, kind, "A copy into L1");
}

// The sizes that a service attaches to its views are nominal, so the judge is the allocation that the caller named.
void MemoryCheck::onAccessing(const Engine& engine, Role role, TensorView /*view*/, Range range) {
  const Request* request = ledger_.request();
  const std::optional<TensorRef> tensor =
      request == nullptr ? std::nullopt : (role == Role::C ? request->output : request->asked.tensor(role));
  std::optional<Range> allocation;
  if (tensor) {
    const Posted& posted = *ledger_.inHand();
    const Plan& plan = watched_.tensors.plan();
    const std::optional<StagedOperand>& staged = posted.staged[ordinal(role)];
    allocation = plan.position(*tensor) == Position::Ub && staged
                     ? staged->range
                     : watched_.tensors.range(plan.indexOf(tensor->id, posted.sender()));
  }
  if (const Range buffer = engine.l1Inputs()[ordinal(role)]; tensor && buffer.bytes != 0) {
    allocation = {watched_.machine.map().l1.begin + buffer.begin.value, buffer.bytes};
  }
  engineLeftItsOperand_ = allocation ? !allocation->contains(range) : !isAllocated(range);
  if (!engineLeftItsOperand_) {
    return;
  }
  const std::string_view verb = verbFor(role == Role::C ? Access::Store : Access::Load);
  watched_.reportHere(CoreId::Aic,
                      {Check::MemoryOutOfBounds, Subject(spell(role)),
                       allocation ? fmt::format("The engine {} {} at bytes {} to {} of '{}', which has {}.", verb,
                                                spell(role), static_cast<int64_t>(range.begin - allocation->begin),
                                                static_cast<int64_t>(range.end() - allocation->begin),
                                                watched_.scenario.tensor(tensor->id).name, allocation->bytes)
                                  : fmt::format("The engine {} {} outside every tensor.", verb, spell(role))});
}

void MemoryCheck::onBusError(Core& core, Range range) {
  if (core.id() != CoreId::Aic || !engineLeftItsOperand_) {
    watched_.reportHere(core.id(), {Check::MemoryOutOfBounds, "unmapped",
                                    fmt::format("{} touches {} bytes outside the workspace and all tensors.",
                                                name(core.id()), range.bytes)});
  }
}

// If the caller's tiling is the cause, a broken rule comes first and takes the blame.
void MemoryCheck::onCubeFault(const CubeFault& fault) {
  Finding finding = findingOf(fault, "an instruction of the engine");
  finding.blame = Blame::Implementation;
  watched_.reportHere(CoreId::Aic, std::move(finding));
}

void MemoryCheck::onTruncated(CoreId core, Field field, uint64_t value) {
  watched_.findings.add(core, {Check::ArithTruncation, Subject(name(field)),
                               fmt::format("{} has {} bits in a message, too few for {:#x}.", name(field),
                                           spanOf(watched_.wire, field).bits, value)});
}

void MemoryCheck::onClientAssertion(CoreId core, std::string_view assertion, std::optional<Quirk> quirk) {
  // The manual allows what a quirk's assertion refuses, and it works on the device, where assertions are compiled out.
  watched_.findings.add(core, {.check = Check::CrashAssertion,
                               .subject = Subject(assertion),
                               .message = fmt::format("In a debug build, the client asserts that {}.", assertion),
                               .severity = quirk ? Severity::Warning : Severity::Error,
                               .blame = quirk ? Blame::Implementation : Blame::Caller,
                               .quirk = quirk});
}

}  // namespace kfcheck
