#include "harness/kernel/matmul/call_record.h"

#include <fmt/core.h>

#include <bit>

#include "harness/kernel/matmul/record_scenario.h"
#include "harness/support/input_error.h"

namespace kfcheck::kernel {
namespace {

constexpr size_t kMostRecordedObjects = 32;
/// A scenario with more would take too long to minimise.
constexpr size_t kMostKeptCalls = 2000;

/// The intent and the rules count the objects once, so there is a place for each that may come.
std::shared_ptr<Scenario> emptyRecord(Chip chip) {
  auto scenario = std::make_shared<Scenario>();
  scenario->launch.chip = chip;
  scenario->namesChip = true;
  // The release's own client runs, so a quirk of it shows by its consequence.
  scenario->client = ClientKind::Intended;
  scenario->objects.resize(kMostRecordedObjects, {.registersTiling = false});
  return scenario;
}

void noteFailure(Datapath& path, const std::shared_ptr<Scenario>& record) {
  if (!path.products().failedCalls) {
    path.products().failedCalls = [record] { return printRecord(*record); };
  }
}

/// The rules know the vector cores alone.
CoreId callerOf(const Issuer& core) { return core.id() == CoreId::Aic ? CoreId::Aiv0 : core.id(); }

bool givesResult(std::string_view call) {
  return call.starts_with("IterateAll") || call.ends_with("Batch") || call == "GetTensorC";
}

/// Whether the arguments are those of this overload.
bool fits(const CallSpec& spec, const RecordedCall& recorded) {
  const std::vector<RecordedValue>& arguments = recorded.arguments;
  const auto required =
      std::count_if(spec.params.begin(), spec.params.end(), [](const ParamSpec& param) { return !param.fallback; });
  if ((spec.name != recorded.name && spec.alias != recorded.name) ||
      arguments.size() < spec.tensors.size() + static_cast<size_t>(required) ||
      arguments.size() > spec.tensors.size() + spec.params.size()) {
    return false;
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    const RecordedValue::Kind kind = arguments[i].kind;
    if (kind == RecordedValue::Kind::Unknown || (kind == RecordedValue::Kind::Tensor) != (i < spec.tensors.size())) {
      return false;
    }
  }
  return true;
}

/// Narrows an argument as the parameter's type does.
int64_t narrowed(const ParamSpec& param, const RecordedValue& argument) {
  const bool isReal = argument.kind == RecordedValue::Kind::Real;
  const auto integer = static_cast<int64_t>(argument.bits);
  if (param.kind == ParamSpec::Kind::Real) {
    return isReal ? integer : std::bit_cast<int64_t>(static_cast<double>(integer));
  }
  const int64_t value = isReal ? std::llround(std::trunc(std::bit_cast<double>(argument.bits))) : integer;
  if (param.kind == ParamSpec::Kind::Flag) {
    return value != 0 ? 1 : 0;
  }
  if (param.min == INT32_MIN) {
    return static_cast<int32_t>(value);
  }
  return param.max == UINT8_MAX ? static_cast<uint8_t>(value) : value;
}

}  // namespace

CallRecord::CallRecord(const Issuer& core)
    : scenario_(emptyRecord(core.chip())),
      tensors_(*scenario_, plan_),
      intent_(*scenario_, plan_.types.positions, callerOf(core)),
      judge_(*scenario_, plan_, intent_, callerOf(core)),
      results_(*scenario_, plan_, tensors_, [scenario = scenario_](Datapath& path, Finding finding) {
        noteFailure(path, scenario);
        path.report(std::move(finding));
      }) {
  plan_.settersUsed.resize(kMostRecordedObjects);
}

size_t CallRecord::declare(const RecordedObject& object) {
  const size_t number = objects_.size();
  MatmulObject& declared = objects_.emplace_back(object);
  if (number >= kMostRecordedObjects) {
    declared.obstacle = fmt::format("the core has made more than {} objects", kMostRecordedObjects);
  } else {
    scenario_->objects[number].name = number == 0 ? "mm" : fmt::format("mm{}", number + 1);
  }
  if (object.isClient) {
    scenario_->launch.ratio = scenario_->launch.mixNum = object.mixNum;
    scenario_->launch.transport = object.usesSsbuf ? TransportKind::Ssbuf : TransportKind::Gm;
  }
  return number;
}

void CallRecord::configure(size_t object, std::string_view field, int64_t value) {
  objects_.at(object).configure(field, value);
}

void CallRecord::setTiling(Issuer& core, size_t object, const std::optional<Tiling>& tiling, bool registers) {
  MatmulObject& declared = objects_.at(object);
  declared.isRegistered = true;
  if (!declared.obstacle.empty()) {
    return;
  }
  ObjectDecl& kept = scenario_->objects[object];
  kept.signature = declared.signature;
  if (!tiling) {
    return;
  }
  Call init{.op = Op::Init, .object = static_cast<InstanceId>(object)};
  const auto words = std::bit_cast<TilingWords>(*tiling);
  const bool isFirst = !intent_.object(init.object).asked.tiling;
  for (size_t word = 0; word < words.size(); ++word) {
    if (isFirst) {
      kept.tiling[word] = words[word];
    } else if (kept.tiling[word] != words[word]) {
      init.fields.push_back({word, words[word]});
    }
  }
  kept.registersTiling = kept.registersTiling || (registers && isFirst);
  if (!registers || !isFirst) {
    keep(init);
  }
  follow(core, init, registers);
}

std::optional<Call> CallRecord::callOf(Issuer& core, size_t object, const RecordedCall& recorded) {
  const MatmulObject& declared = objects_[object];
  const std::span<const CallSpec> table = callTable();
  const auto spec =
      std::find_if(table.begin(), table.end(), [&](const CallSpec& each) { return fits(each, recorded); });
  // The engine's own IterateBatch has other parameters than the client's.
  if (spec == table.end() || (!declared.isClient && kindOf(spec->op) == CallKind::BatchRun)) {
    return std::nullopt;
  }
  Call call{.op = spec->op, .object = static_cast<InstanceId>(object), .line = core.line()};
  for (size_t i = 0; i < spec->tensors.size(); ++i) {
    const Role role = *spec->tensors[i].role;
    const RecordedValue& value = recorded.arguments[i];
    const bool isCopiedWhole = declared.isClient && !declared.usesSsbuf && value.memory == RecordedMemory::Ub;
    const std::optional<TensorRef> tensor =
        tensors_.find(core, value, role, declared.signature.operand(role).element, isCopiedWhole);
    if (!tensor) {
      return std::nullopt;
    }
    call.tensors[i] = *tensor;
  }
  for (size_t i = 0; i < spec->params.size(); ++i) {
    const ParamSpec& param = spec->params[i];
    const size_t index = spec->tensors.size() + i;
    call.values[ordinal(param.param)] =
        index < recorded.arguments.size() ? narrowed(param, recorded.arguments[index]) : *param.fallback;
  }
  for (size_t i = 0; i < spec->templateParams.size(); ++i) {
    call.values[ordinal(spec->templateParams[i].param)] = recorded.switches[i] ? 1 : 0;
  }
  // The engine itself is always synchronous.
  if (!declared.isClient && !spec->templateParams.empty()) {
    call.values[ordinal(Param::Sync)] = 1;
    call.values[ordinal(Param::Wait)] = call.values[ordinal(Param::Fake)] = 0;
  }
  return call;
}

void CallRecord::call(Issuer& core, size_t object, const RecordedCall& recorded) {
  MatmulObject& declared = objects_.at(object);
  open_.emplace_back();
  // On a vector core the engine's instructions do nothing.
  if (!declared.isClient && core.id() != CoreId::Aic) {
    return;
  }
  if (declared.obstacle.empty() && !declared.isRegistered) {
    declared.obstacle = "the object has not been registered";
  }
  if (declared.obstacle.empty()) {
    const std::optional<Call> call = callOf(core, object, recorded);
    const std::optional<Effect> effect = call ? follow(core, *call, false) : std::nullopt;
    if (effect) {
      keep(*call);
      results_.onCall(core, declared, *call, *effect);
      open_.back() = {object, *call, *effect};
      return;
    }
    declared.obstacle = fmt::format("the reference cannot follow a call of {}", recorded.name);
  }
  isJudged_ = isJudged_ && !declared.isClient;
  const bool iteratesIntoTensor = recorded.name == "Iterate" && recorded.arguments.size() > 1;
  if (iteratesIntoTensor || (givesResult(recorded.name) && !recorded.name.starts_with("Wait"))) {
    countUnchecked(core, declared.obstacle);
  }
}

void CallRecord::returned(Issuer& core, std::optional<bool> result) {
  const std::optional<OpenCall> open = std::move(open_.back());
  open_.pop_back();
  if (!open) {
    return;
  }
  MatmulObject& declared = objects_[open->object];
  if (open->call.op == Op::Iterate && result != open->effect.iterate.more && declared.doubt.empty()) {
    declared.doubt = "Iterate makes another number of tiles than the reference";
    isJudged_ = isJudged_ && !declared.isClient;
  }
  results_.onReturn(core, declared, open->call, open->effect);
}

std::optional<Effect> CallRecord::follow(Issuer& core, const Call& call, bool registers) {
  const MatmulObject& object = objects_[ordinal(call.object)];
  const CallNumber number{std::ssize(sites_)};
  sites_.push_back(core.site());
  judge(core, [&] { judge_.beforeCall(object, call, number, registers); });
  Effect effect;
  try {
    effect = intent_.apply(call);
  } catch (const InputError&) {
    return std::nullopt;
  }
  plan_.settersUsed[ordinal(call.object)][ordinal(callerOf(core))] |= intent_.object(call.object).pending;
  judge(core, [&] { judge_.afterCall(object, call, effect); });
  return effect;
}

void CallRecord::judge(Issuer& core, const std::function<void()>& rules) {
  if (!isJudged_) {
    return;
  }
  try {
    rules();
  } catch (const InputError&) {
    isJudged_ = false;
    for (MatmulObject& object : objects_) {
      object.doubt =
          object.doubt.empty() ? "the core makes a form of call that the reference does not know" : object.doubt;
    }
  }
  for (Finding& finding : judge_.takeFindings()) {
    if (finding.isError()) {
      core.issue(CorePipe::Scalar, [&](Datapath& path) { noteFailure(path, scenario_); });
    }
    finding.site = sites_.at(static_cast<size_t>(finding.place.call));
    finding.repeats.clear();
    core.report(std::move(finding));
  }
}

void CallRecord::keep(const Call& call) {
  if (Program& program = scenario_->programs[0]; program.size() < kMostKeptCalls) {
    program.push_back({.line = call.line, .call = syntaxOf(call)});
  }
}

void CallRecord::finish(Issuer& core) {
  judge(core, [&] { judge_.finish(); });
  results_.finish(core);
}

}  // namespace kfcheck::kernel
