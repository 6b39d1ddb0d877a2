#include "harness/kernel/scenario/scenario_issuer.h"

#include <fmt/core.h>

#include "harness/checks/cube_checks.h"
#include "harness/kernel/instruction/control.h"
#include "harness/support/not_modelled.h"

namespace kfcheck::kernel {

DecoderTable tableOf(std::initializer_list<std::vector<Decoder>> groups) {
  DecoderTable table;
  for (const std::vector<Decoder>& group : groups) {
    for (const Decoder& decoder : group) {
      table.emplace(decoder.name, decoder);
    }
  }
  return table;
}

ScenarioIssuer::ScenarioIssuer(const Watched& watched, CoreId core) : watched_(watched), core_(core) {
  control = initialControl(watched.machine.launch().chip);
}

uint64_t ScenarioIssuer::execute(const Instruction& instruction) {
  const Activation::Hook hook;
  hook->noteProgress();
  activation_ = &*hook;
  std::optional<Finding> finding;
  try {
    return decode(instruction);
  } catch (const CubeFault& fault) {
    if (fault.kind() == CubeFault::Kind::Unsupported) {
      throw NotModelled(fmt::format("kfcheck does not model this form of {}: {}.", instruction.name, fault.what()));
    }
    finding =
        findingOf(fault, fmt::format("the {}'s {}", core_ == CoreId::Aic ? "engine" : "client", instruction.name));
  }
  // If the caller is the cause, a broken rule comes first and takes the blame.
  finding->blame = Blame::Implementation;
  hook->halt(std::move(*finding));
}

}  // namespace kfcheck::kernel
