#include "harness/scenario/scenario.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {

TensorId Scenario::tensorNamed(std::string_view name, int line) {
  const auto found =
      std::find_if(tensors.begin(), tensors.end(), [&](const TensorDecl& tensor) { return tensor.name == name; });
  const auto id = static_cast<TensorId>(found - tensors.begin());
  if (found == tensors.end()) {
    tensors.push_back({.name = std::string(name), .line = line});
  }
  return id;
}

bool Scenario::postsRawMessages() const {
  bool raw = false;
  for (const Program& calls : programs) {
    forEachCall(calls, [&](const CallSyntax& call, int) { raw = raw || call.op == Op::PostRaw; });
  }
  return raw;
}

bool Scenario::isDualMaster() const {
  return std::any_of(objects.begin(), objects.end(),
                     [](const ObjectDecl& object) { return object.signature.config.enableMixDualMaster; });
}

bool Scenario::sharesBothInputs() const {
  return std::any_of(objects.begin(), objects.end(),
                     [](const ObjectDecl& object) { return object.signature.sharesBothInputs(); });
}

std::vector<std::string> notesOn(const Scenario& scenario) {
  std::vector<std::string> notes;
  if (scenario.launch.transport == TransportKind::Ssbuf && !scenario.launch.usesSsbuf()) {
    notes.emplace_back(
        "A build for one vector core always has the GM transport. To launch a build for two with one, give mix_num = "
        "2.");
  }
  bool empty = scenario.programs[0].empty() && scenario.programs[1].empty();
  for (const CoreId core : kCores) {
    if (scenario.cube && !scenario.cube->of(core).empty()) {
      empty = false;
      if (!usesPipeFlags(scenario.cube->of(core))) {
        notes.push_back(fmt::format(
            "{}'s program has no pipe flag, so it runs in order, and a missing flag is not found.", name(core)));
      }
    }
  }
  if (empty) {
    notes.emplace_back("No core makes a call, so only start-up and quitting are checked.");
  }
  return notes;
}

void validateDefine(const std::string& name, const std::string& value) {
  const auto isWordLetter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      !std::all_of(name.begin(), name.end(), isWordLetter)) {
    throw InputError(fmt::format("'{}' is not a macro name", name));
  }
  // A scenario is data, and must not be able to put code into a header.
  const std::optional<int64_t> number = parseInteger(value);
  if (!number && !std::all_of(value.begin(), value.end(), isWordLetter)) {
    throw InputError(fmt::format("the value of {} must be a number or a single word, not '{}'", name, value));
  }
  if (name == "MAX_MSG_COUNT" && !(number >= limits::kMinRingSlots && number <= limits::kMaxRingSlots)) {
    throw InputError(fmt::format("MAX_MSG_COUNT is '{}'; the limit is {} to {}", value, limits::kMinRingSlots,
                                 limits::kMaxRingSlots));
  }
  if (name == "__MIX_CORE_AIC_RATION__" && number != 1 && number != 2) {
    throw InputError(fmt::format("{} is '{}'; it must be 1 or 2", name, value));
  }
}

}  // namespace kfcheck
