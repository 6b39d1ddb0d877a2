#include "harness/checks/ledger.h"

#include <algorithm>

namespace kfcheck {

std::string Posted::kind() const {
  if (!function) {
    return "a raw message";
  }
  std::string kind(name(*function));
  if (function == Function::IterateAll && message.get(Field::Fake) != 0) {
    return "fake " + kind;
  }
  return function == Function::Iterate ? (message.get(Field::Sync) != 0 ? "synchronous " : "asynchronous ") + kind
                                       : kind;
}

int64_t resultsOwed(const Request& request) {
  if (request.fake || request.isSyncIterate()) {
    return 0;
  }
  return request.function == Function::IterateAll ? std::ssize(*request.tiles) : request.results;
}

Ledger::Ledger(const Watched& watched) : watched_(watched) {
  for (Sender& sender : senders_) {
    sender.staged.resize(watched.scenario.objects.size());
  }
  ProtocolSignals& protocol = watched.protocol;
  protocol.reserved.connect<&Ledger::onReserved>(this);
  protocol.staged.connect<&Ledger::onStaged>(this);
  watched.ring.posted.connect<&Ledger::onPosted>(this);
  watched.ring.received.connect<&Ledger::onReceived>(this);
  watched.ring.rolledBack.connect<&Ledger::onRolledBack>(this);
  watched.ring.serving.connect<&Ledger::onServing>(this);
  watched.ring.served.connect<&Ledger::onServed>(this);
  protocol.quirk.connect<&Ledger::onQuirk>(this);
  watched.cube.signals.resultIssued.connect<&Ledger::onResult>(this);
  watched.machine.signals().notifyIssued.connect<&Ledger::onNotify>(this);
}

void Ledger::enterCall(CoreId core, const Call& call, const Effect& effect) {
  of(core).current = {&call, &effect};
  of(core).records.emplace_back();
  of(core).jointRuns += effect.request && effect.request->jointRun ? 1 : 0;
  watched_.ring.expectRawPosts(core, call.op == Op::PostRaw);
  watched_.findings.moveTo(core, {core, call.line, effect.number});
}

void Ledger::leaveCall(CoreId core) {
  of(core).current = {};
  watched_.ring.expectRawPosts(core, false);
}

void Ledger::onReserved(CoreId core, const StagedBlock& /*block*/) { ++of(core).blocksReserved; }

void Ledger::onStaged(CoreId core, InstanceId object, Role role, Range range) {
  of(core).staged[ordinal(object)][ordinal(role)] = {range, BlockNumber{of(core).blocksReserved - 1}};
}

void Ledger::onPosted(const Visit& visit, const Post& post) {
  const CoreId core = visit.ring;
  Sender& sender = of(core);
  const Effect* effect = sender.current.effect;
  Posted& posted = sender.queued.emplace_back(Posted{post.slot, post.message, post.function, post.instance});
  posted.place = effect != nullptr ? watched_.findings.placeOf(core) : Place{core};
  posted.blocksReserved = sender.blocksReserved;
  // A message for an object that the kernel lacks means nothing, like a raw one.
  if (ordinal(post.instance) >= sender.staged.size() && post.function != Function::Quit) {
    posted.function.reset();
  }
  if (const Call* call = sender.current.call; call != nullptr && call->object == post.instance) {
    if (effect->request && effect->request->function == post.function) {
      posted.request = effect->request;
      posted.staged = sender.staged[ordinal(post.instance)];
    } else if (call->op == Op::SetHf32) {
      posted.hf32 = call->hf32();
    } else if (call->op == Op::SetUserDefInfo) {
      posted.userDefInfo = call->word();
    }
  }
  recordOf(posted).state = CallRecord::State::Queued;
}

void Ledger::onReceived(const Visit& visit) {
  const CoreId core = visit.ring;
  Sender& sender = of(core);
  sender.derailed = sender.derailed || sender.queued.empty() || sender.queued.front().slot != visit.slot;
  inHand_ = sender.derailed ? std::nullopt : std::optional(sender.queued.front());
  resultsIssued_ = 0;
  watched_.findings.moveTo(CoreId::Aic, inHand_ ? inHand_->place : Place{core});
}

void Ledger::onRolledBack(const Visit& /*visit*/) { inHand_.reset(); }

void Ledger::onServing(CoreId /*core*/) { serving_ = true; }

void Ledger::onServed(CoreId core) {
  if (inHand_) {
    done(*inHand_);
    recordOf(*inHand_).state = CallRecord::State::Served;
    of(core).queued.pop_front();
  }
  serving_ = false;
}

void Ledger::onResult(const Engine& /*engine*/) { ++resultsIssued_; }

void Ledger::onNotify(Core& core, PipeId /*pipe*/, Notification /*notification*/) {
  if (core.id() == CoreId::Aic && isServing()) {
    ++recordOf(*inHand_).events;
  }
}

void Ledger::onQuirk(CoreId /*core*/, Quirk quirk) {
  if (std::find(quirks_.begin(), quirks_.end(), quirk) == quirks_.end()) {
    quirks_.push_back(quirk);
  }
}

}  // namespace kfcheck
