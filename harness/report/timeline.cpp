#include "harness/report/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include "harness/checks/event_names.h"

namespace kfcheck {
namespace {

constexpr std::string_view kPosts = "posts ";

}  // namespace

std::string_view name(Moment::Kind kind) {
  constexpr std::array<std::string_view, ordinal(Moment::Kind::Blocked) + 1> kNames{
      "call", "post", "serve", "rollback", "send", "take", "finish", "blocked"};
  return kNames[ordinal(kind)];
}

Timeline timelineOf(const CubeProgram& program) {
  Timeline timeline;
  for (PrintedLine& statement : cubeStatementsUpTo(program, INT32_MAX, SIZE_MAX)) {
    timeline.moments.push_back({.core = CoreId::Aic,
                                .label = std::move(statement.text),
                                .line = statement.line,
                                .end = timeline.moments.size() + 1});
  }
  return timeline;
}

void TimelineRecorder::begin(const Watched& watched, Checkers& checkers) {
  *this = {};
  checkers_ = &checkers;
  timeline_.ringSlots = watched.limits.ringSlots;
  for (const CoreId core : kVectorCores) {
    if (!watched.machine.launch().launches(core)) {
      continue;
    }
    Intent intent(watched.scenario, watched.tensors.plan().types.positions);
    interpret(watched.scenario, core, [&](const Call& call) {
      laneOf(core).calls.emplace_back(call.line, call.print(watched.scenario));
      return intent.apply(call).iterate;
    });
  }
  watched.ring.posted.connect<&TimelineRecorder::onPosted>(this);
  watched.ring.serving.connect<&TimelineRecorder::onServing>(this);
  watched.ring.served.connect<&TimelineRecorder::onServed>(this);
  watched.ring.rolledBack.connect<&TimelineRecorder::onRolledBack>(this);
  watched.ring.freed.connect<&TimelineRecorder::onFreed>(this);
  MachineSignals& machine = watched.machine.signals();
  machine.notifyIssued.connect<&TimelineRecorder::onNotify>(this);
  machine.eventRaised.connect<&TimelineRecorder::onRaised>(this);
  machine.eventOverflowed.connect<&TimelineRecorder::onOverflowed>(this);
  machine.eventConsumed.connect<&TimelineRecorder::onConsumed>(this);
}

void TimelineRecorder::end(const Watched& /*watched*/, Checkers& checkers) {
  catchUp();
  for (const CoreId core : kCores) {
    const CorePhase phase = checkers.liveness().phaseOf(core);
    if (phase != CorePhase::NotLaunched && phase != CorePhase::Finished) {
      append({phase == CorePhase::Unregistered ? Moment::Kind::Finish : Moment::Kind::Blocked, core,
              checkers.liveness().stateOf(core)});
    }
  }
  for (const CoreId core : kCores) {
    close(core);
  }
}

size_t TimelineRecorder::append(Moment moment) {
  std::vector<Moment>& moments = timeline_.moments;
  const std::optional<size_t> within = laneOf(moment.core).open;
  moment.line = moment.line == 0 && within ? moments[*within].line : moment.line;
  moment.end = moments.size() + 1;
  moment.occupancy = occupancy_;
  moments.push_back(std::move(moment));
  return moments.size() - 1;
}

size_t TimelineRecorder::record(Moment moment) {
  catchUp();
  return append(std::move(moment));
}

void TimelineRecorder::close(CoreId core) {
  if (const std::optional<size_t> open = std::exchange(laneOf(core).open, std::nullopt)) {
    timeline_.moments[*open].end = timeline_.moments.size();
  }
}

// Entering or leaving a call gives no signal, and no other core can tell when it happened. So the ledger is asked.
void TimelineRecorder::catchUp() {
  const Ledger& ledger = checkers_->ledger();
  for (const CoreId core : kVectorCores) {
    Lane& lane = laneOf(core);
    while (lane.callsSeen < std::min(lane.calls.size(), ledger.records(core).size() - 1)) {
      close(core);
      auto& [line, text] = lane.calls[lane.callsSeen++];
      lane.open = append({Moment::Kind::Call, core, std::move(text), line, static_cast<CallNumber>(lane.callsSeen)});
    }
    if (ledger.current(core).call == nullptr) {
      close(core);
    }
  }
  for (const CoreId core : kCores) {
    if (checkers_->liveness().phaseOf(core) == CorePhase::Finished && !std::exchange(laneOf(core).finished, true)) {
      append({Moment::Kind::Finish, core, "finished"});
    }
  }
}

void TimelineRecorder::onPosted(const Visit& visit, const Post& post) {
  const CoreId core = visit.ring;
  catchUp();
  ++occupancy_[ordinal(core)];
  laneOf(core).unserved.push_back(append(
      {Moment::Kind::Post, core, std::string(kPosts) += (post.function ? name(*post.function) : "a raw message")}));
}

Moment TimelineRecorder::answerTo(Moment::Kind kind, CoreId sender, std::string_view verb) {
  const std::deque<size_t>& unserved = laneOf(sender).unserved;
  if (unserved.empty() || checkers_->ledger().derailed(sender)) {
    return {kind, CoreId::Aic, fmt::format("{} the wrong slot of {}", verb, name(sender))};
  }
  const Moment& post = timeline_.moments[unserved.front()];
  return {.kind = kind,
          .core = CoreId::Aic,
          .label = fmt::format("{} {}'s {}", verb, name(sender), post.label.substr(kPosts.size())),
          .line = post.line,
          .causes = {unserved.front()}};
}

void TimelineRecorder::onServing(CoreId sender) {
  close(CoreId::Aic);
  laneOf(CoreId::Aic).open = record(answerTo(Moment::Kind::Serve, sender, "serves"));
}

void TimelineRecorder::onServed(CoreId sender) {
  if (!laneOf(CoreId::Aic).open) {
    record(answerTo(Moment::Kind::Serve, sender, "drops"));
  }
  close(CoreId::Aic);
  if (!laneOf(sender).unserved.empty()) {
    laneOf(sender).unserved.pop_front();
  }
}

void TimelineRecorder::onRolledBack(const Visit& visit) {
  record(answerTo(Moment::Kind::RollBack, visit.ring, "rolls back"));
}

void TimelineRecorder::onFreed(CoreId sender, Address /*slot*/) {
  catchUp();
  occupancy_[ordinal(sender)] -= occupancy_[ordinal(sender)] != 0 ? 1U : 0U;
}

void TimelineRecorder::onNotify(Core& sender, PipeId /*pipe*/, Notification notification) {
  laneOf(sender.id())
      .sent[ordinal(notification.audience)][ordinal(notification.id)]
      .push_back(record({Moment::Kind::SendEvent, sender.id(), "sends " + name(notification.id)}));
}

// The nth event from the vector cores is the work of the nth that each of them sent.
void TimelineRecorder::onRaised(Core& receiver, EventId id, CoreId sender, PipeId /*pipe*/) {
  Lane& lane = laneOf(receiver.id());
  const bool fromCube = sender == CoreId::Aic;
  const Audience audience = receiver.id() == CoreId::Aic ? Audience::CubeCore : Audience::VectorCores;
  const size_t nth = lane.raised[fromCube ? 1 : 0][ordinal(id)]++;
  std::vector<size_t>& senders = lane.pending[ordinal(id)].emplace_back();
  for (const CoreId core : kCores) {
    const std::vector<size_t>& sent = laneOf(core).sent[ordinal(audience)][ordinal(id)];
    if ((core == CoreId::Aic) == fromCube && core != receiver.id() && nth < sent.size()) {
      senders.push_back(sent[nth]);
    }
  }
}

void TimelineRecorder::onOverflowed(Core& receiver, EventId id) { laneOf(receiver.id()).pending[ordinal(id)].clear(); }

void TimelineRecorder::onConsumed(Core& receiver, EventId id) {
  Moment moment{Moment::Kind::TakeEvent, receiver.id(), "takes " + name(id)};
  if (auto& pending = laneOf(receiver.id()).pending[ordinal(id)]; !pending.empty()) {
    moment.causes = std::move(pending.front());
    pending.pop_front();
  }
  record(std::move(moment));
}

}  // namespace kfcheck
