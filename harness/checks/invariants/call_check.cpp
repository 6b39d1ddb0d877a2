#include "harness/checks/invariants/call_check.h"

#include <fmt/format.h>

#include <utility>

namespace kfcheck {
namespace {

/// An org shape may ride with the next request, and End may be left out, so neither is owed at once.
std::optional<Function> messageOwedBy(const Call& call, const Effect& effect) {
  if (effect.request) {
    return effect.request->function;
  }
  if (call.op == Op::Init) {
    return Function::Init;
  }
  if (call.op == Op::SetHf32) {
    return Function::SetHf32;
  }
  return call.op == Op::SetUserDefInfo ? std::optional(Function::SetUserDefInfo) : std::nullopt;
}

bool makesResults(Function function) {
  return function == Function::Iterate || function == Function::GetTensorC || function == Function::IterateAll ||
         function == Function::IterateBatch || function == Function::IterateNBatch;
}

}  // namespace

CallCheck::CallCheck(const Watched& watched, const Ledger& ledger) : watched_(watched), ledger_(ledger) {
  watched.ring.posted.connect<&CallCheck::onPosted>(this);
}

std::optional<Function> CallCheck::owedBy(CoreId core, const Call& call, const Effect& effect) const {
  const std::optional<Function> message = messageOwedBy(call, effect);
  if (!message || watched_.scenario.isDualMaster()) {
    return std::nullopt;
  }
  const bool follows =
      core == CoreId::Aiv1 && watched_.tensors.plan().runsJointly(watched_.scenario.object(call.object).signature);
  return follows ? std::nullopt : message;
}

void CallCheck::onPosted(const Visit& visit, const Post& post) {
  const CoreId core = visit.ring;
  const auto [call, effect] = ledger_.current(core);
  if (!post.function) {
    return;
  }
  const bool owed = call != nullptr && call->object == post.instance && owedBy(core, *call, *effect) == post.function;
  if ((owed && !std::exchange(hasPosted_[ordinal(core)], true)) || !makesResults(*post.function)) {
    return;
  }
  watched_.reportHere(
      core, {Check::QueueNoCall, Subject(name(*post.function)),
             fmt::format("{} posts {} for object {}, which {} does not ask for.", name(core), name(*post.function),
                         ordinal(post.instance), call != nullptr ? call->print(watched_.scenario) : "the kernel")});
}

void CallCheck::onReturn(CoreId core, const Call& call, const Effect& effect) {
  const std::optional<Function> owed = owedBy(core, call, effect);
  if (!std::exchange(hasPosted_[ordinal(core)], false) && owed) {
    watched_.reportHere(core, {Check::QueueNoMessage, Subject(name(*owed)),
                               fmt::format("{} returns from {} without having posted {}.", name(core),
                                           call.print(watched_.scenario), name(*owed))});
  }
}

}  // namespace kfcheck
