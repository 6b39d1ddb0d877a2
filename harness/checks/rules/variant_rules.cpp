#include "harness/checks/rules/variant_rules.h"

#include <fmt/core.h>

#include "harness/checks/rules/scale_rules.h"
#include "harness/reference/local_workspace.h"
#include "harness/scenario/vocabulary.h"
#include "model/matmul/l1_inputs.h"

namespace kfcheck {
namespace {

void checkDualMasterObject(RuleBook& book, const ObjectDecl& object) {
  const Signature& types = object.signature;
  const Launch& launch = book.scenario.launch;
  const auto require = [&](bool holds, const char* subject, std::string_view fault) {
    if (!holds) {
      book.broken(Check::C27, subject, fmt::format("In a kernel with enableMixDualMaster, {} {}.", object.name, fault));
    }
  };
  require(types.config.enableMixDualMaster, "objects", "does not have it");
  if (!types.config.enableMixDualMaster) {
    return;
  }
  require(launch.mixNum == 1 || types.sharesBothInputs(), "ratio",
          "has two vector cores and does not share both A and B");
  require(types.a.position == Position::Gm && types.b.position == Position::Gm && types.bias.position == Position::Gm,
          "position", "has an input outside GM");
  if (types.config.base != ConfigTemplate::Norm) {
    book.warn(
        Check::C27, "template",
        fmt::format("{} has enableMixDualMaster, which the manual lists for the NORM template alone.", object.name));
  }
}

void checkStaticTiling(RuleBook& book, const ObjectDecl& object) {
  using enum ConfigOption;
  const ConfigOptions& options = object.signature.config.options;
  for (const ConfigOption option : {SingleCoreM, SingleCoreN, SingleCoreK, BasicM, BasicN, BasicK}) {
    if (options[option] == 0) {
      book.refuse(
          "a static tiling that leaves one of singleCoreM, singleCoreN, singleCoreK, basicM, basicN and basicK open");
    }
  }
  const Tiling tiling = object.tiling.complete(object.signature);
  if (const Shape single = Shape::of(tiling);
      OrgShape::of(tiling) != OrgShape{single.m, single.n, single.k, single.k, single.n}) {
    book.broken(
        Check::T21, "static tiling",
        fmt::format("{} has a static tiling, whose M, N and K are those of a single core whatever the tiling says.",
                    object.name),
        "Give the single-core shape in the tiling, and the whole with SetOrgShape.");
  }
}

}  // namespace

void checkVariantOfObject(RuleBook& book, InstanceId id) {
  const ObjectDecl& object = book.scenario.object(id);
  const Signature& types = object.signature;
  if (book.scenario.isDualMaster()) {
    checkDualMasterObject(book, object);
  }
  if (types.config.isPartialOutput && types.config.base != ConfigTemplate::Mdl) {
    book.broken(Check::C28, "template",
                fmt::format("{} has isPartialOutput, which needs the MDL template.", object.name));
  }
  checkScalesOfObject(book, id);
  if (types.config.isStatic) {
    checkStaticTiling(book, object);
  }
  if (!book.scenario.launch.usesSsbuf()) {
    return;
  }
  if (ordinal(id) == book.limits.maxObjects) {
    book.broken(Check::C26, "objects",
                fmt::format("The kernel has {} objects, and the SSBuffer transport takes {}.",
                            book.scenario.objects.size(), book.limits.maxObjects));
  }
  if (types.sharesBothInputs() && (types.stages() || types.c.position != Position::Gm)) {
    book.refuse(
        "an object that shares both A and B, and whose local input or result is split between the vector cores,");
  }
}

void VariantRules::check(const Call& call, const Effect& effect) {
  if (!specOf(call.op).onObject()) {
    checkStatement(call);
    return;
  }
  const Signature& types = book_.typesOf(call);
  if (effect.request && effect.request->startsRun() && book_.scenario.launch.usesSsbuf() && types.stagesInputs()) {
    checkInputsFromUb(call, *effect.request);
  }
  checkScalesOfCall(book_, call, effect);
  if (book_.plan.runsJointly(types)) {
    checkJointRun(call);
  }
  if (types.config.enableMixDualMaster) {
    checkDualMaster(call);
  }
  if (types.config.isPartialOutput) {
    checkPartialOutput(call);
  }
  if (book_.plan.runsJointly(types) || types.config.enableMixDualMaster) {
    countUnawaitedRuns(call, effect);
  }
}

void VariantRules::checkStatement(const Call& call) {
  const Scenario& scenario = book_.scenario;
  if (call.op == Op::PostRaw && (scenario.launch.usesSsbuf() || scenario.isDualMaster())) {
    throw InputError(scenario.file, call.line, "PostRaw needs the GM transport, and a kernel that has messages");
  }
  if (!isDataCopy(call.op) || book_.plan.position(call.tensors[0]) != Position::Tscm) {
    return;
  }
  if (scenario.isDualMaster()) {
    book_.broken(Check::C27, "call",
                 "A copy into TSCM needs a message, and a kernel with enableMixDualMaster has none.");
  } else if (scenario.sharesBothInputs() && book_.core() == CoreId::Aiv1 && scenario.launch.usesSsbuf() &&
             book_.plan.position(call.tensors[1]) == Position::Gm) {
    book_.refuse(
        "a copy into TSCM by aiv1, whose ring the cube core serves only at the end if A and B are both shared,");
  }
}

void VariantRules::checkInputsFromUb(const Call& call, const Request& request) {
  const Signature& types = *request.signature;
  if (request.isBatch()) {
    book_.broken(Check::C26, "batch",
                 fmt::format("{} has an input in UB, which the SSBuffer transport copies for no batch call.",
                             book_.nameOf(call)));
    return;
  }
  if (!request.asked.isComplete() || request.fake) {
    return;
  }
  const Shape shape = request.asked.shape;
  const Shape room = Shape::of(*request.asked.tiling);
  for (const Role role : kL1InputRoles) {
    const OperandType type = types.operand(role);
    if (type.position != Position::Ub || !request.asked.tensor(role)) {
      continue;
    }
    const auto extentOf = [&](Shape of) {
      return role == Role::Bias ? StoredExtent{1, of.n}
                                : storedExtent(isScale(role) ? inputScaledBy(role) : role, of, false);
    };
    if (extentOf(shape).rows > extentOf(room).rows || extentOf(shape).columns > extentOf(room).columns) {
      book_.broken(
          Check::C26, "tail",
          fmt::format("{} has a tail above the tiling's single-core shape, which is all of {} that L1 has room for.",
                      book_.nameOf(call), spell(role)));
    }
  }
  uint64_t bytes = 0;
  for (const Range buffer : l1InputsOf(types, *request.asked.tiling)) {
    bytes += buffer.bytes;
  }
  if (const uint64_t l1Bytes = profile(book_.scenario.launch.chip).l1Bytes; bytes > l1Bytes) {
    book_.broken(
        Check::C26, "L1",
        fmt::format("{}'s inputs from UB take {} bytes of L1, which has {}.", book_.nameOf(call), bytes, l1Bytes));
  }
  checkLocalWorkspace(call, request);
}

void VariantRules::checkLocalWorkspace(const Call& call, const Request& request) {
  const Signature& types = *request.signature;
  for (const Role role : {Role::A, Role::B}) {
    const OperandType type = types.operand(role);
    const int64_t bytes = byteCount(dataTypeOf(type.element), elementsInL1(role, type.element, request.asked.shape));
    if (types.config.options[ConfigOption::VecNd2Nz] != 0 && type.position == Position::Ub &&
        type.format == Format::Nd && bytes > request.asked.tiling->transLength) {
      book_.broken(Check::C26, "transLength",
                   fmt::format("{} converts {} bytes of {} on the vector unit, and the tiling's transLength is {}.",
                               book_.nameOf(call), bytes, spell(role), request.asked.tiling->transLength));
    }
  }
  const std::optional<TensorRef> room = request.asked.localWorkspace;
  const int64_t has = room ? byteCount(dataTypeOf(book_.plan.type(*room)), book_.plan.length(*room, book_.core())) : 0;
  if (const int64_t needed = localWorkspaceBytes(request); has < needed) {
    book_.broken(Check::C26, "local workspace",
                 fmt::format("{} pads or converts an input in UB, which takes {} bytes of local workspace. It has {}.",
                             book_.nameOf(call), needed, room ? std::to_string(has) : "none"),
                 "Call SetLocalWorkspace first, with a tensor of that size.");
  }
}

void VariantRules::checkJointRun(const Call& call) {
  if (call.op == Op::IterateAll && call.flag(Param::Fake)) {
    book_.broken(
        Check::C15, "joint",
        fmt::format("{} has fakeMsg=true, but with A and B both shared the cores take no turns.", book_.nameOf(call)));
  }
}

void VariantRules::checkDualMaster(const Call& call) {
  const bool namesLocalTensor =
      !specOf(call.op).tensors.empty() && book_.plan.position(call.tensors[0]) != Position::Gm;
  if (!existsInDualMaster(call.op) || namesLocalTensor) {
    book_.broken(Check::C27, "call",
                 fmt::format("{} is called with enableMixDualMaster, which has only IterateAll, between tensors in GM.",
                             book_.nameOf(call)));
  }
}

void VariantRules::checkPartialOutput(const Call& call) {
  if (call.op == Op::IterateAll || call.op == Op::SetBias || kindOf(call.op) == CallKind::BatchRun) {
    book_.broken(Check::C28, "call",
                 fmt::format("{} is called on an object with isPartialOutput.", book_.nameOf(call)));
  }
}

void VariantRules::countUnawaitedRuns(const Call& call, const Effect& effect) {
  if (effect.request) {
    unawaitedRuns_.push_back(effect.number);
  }
  if (unawaitedRuns_.size() > kMaxEventCount) {
    book_.broken(
        Check::C13, "joint runs",
        fmt::format("{} is the 16th run that is not known to be done, and each raises an event on the cube core.",
                    book_.nameOf(call)),
        "Wait for a run before 15 more have been asked for: an event counter has 4 bits.");
  }
  while (effect.await && !unawaitedRuns_.empty() && unawaitedRuns_.front() <= effect.await->request->number) {
    unawaitedRuns_.pop_front();
  }
}

}  // namespace kfcheck
