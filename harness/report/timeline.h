// What the cores did in one schedule, in order. The trace and the page are drawn from it.
#pragma once

#include <deque>
#include "harness/sim/runner.h"

namespace kfcheck {

/// One thing that a core did. Its place in the timeline is its time: the model has order, but no clock.
struct Moment {
  enum class Kind : uint8_t { Call, Post, Serve, RollBack, SendEvent, TakeEvent, Finish, Blocked };

  Kind kind = Kind::Call;
  CoreId core = CoreId::Aiv0;
  std::string label;
  /// Of the scenario, or 0.
  int line = 0;
  CallNumber call{};
  /// The first moment after a call or a service has ended. Other moments take no time.
  size_t end = 0;
  /// The posts or events that it answers.
  std::vector<size_t> causes;
  /// The taken slots of each ring when it happened.
  std::array<uint32_t, kMaxVectorCores> occupancy{};

  [[nodiscard]] bool lasts() const { return kind == Kind::Call || kind == Kind::Serve; }
  [[nodiscard]] bool isAt(Place place) const {
    return kind == Kind::Call && place.core.value_or(CoreId::Aic) == core && place.call == call && place.line == line;
  }
};

std::string_view name(Moment::Kind kind);

struct Timeline {
  std::vector<Moment> moments;
  uint32_t ringSlots = 0;
};

/// A cube program has one order only. Its loops are shown as written.
Timeline timelineOf(const CubeProgram& program);

class TimelineRecorder : public Spectator {
 public:
  void begin(const Watched& watched, Checkers& checkers) override;
  void end(const Watched& watched, Checkers& checkers) override;

  Timeline take() { return std::move(timeline_); }

 private:
  template <class Value>
  using ByEvent = std::array<Value, kEventCounterCount>;

  struct Lane {
    /// The core's calls as the scenario has them, and how many of them are in the timeline.
    std::vector<std::pair<int, std::string>> calls;
    size_t callsSeen = 0;
    std::optional<size_t> open;
    std::deque<size_t> unserved;
    bool finished = false;
    /// By audience: the moments at which it sent an event.
    std::array<ByEvent<std::vector<size_t>>, 2> sent;
    /// From the vector cores and from the cube core: how many events have reached it.
    std::array<ByEvent<size_t>, 2> raised{};
    /// The senders of each event that it has yet to take.
    ByEvent<std::deque<std::vector<size_t>>> pending;
  };

  Lane& laneOf(CoreId core) { return lanes_[ordinal(core)]; }
  size_t append(Moment moment);
  size_t record(Moment moment);
  void close(CoreId core);
  void catchUp();
  Moment answerTo(Moment::Kind kind, CoreId sender, std::string_view verb);

  void onPosted(const Visit& visit, const Post& post);
  void onServing(CoreId sender);
  void onServed(CoreId sender);
  void onRolledBack(const Visit& visit);
  void onFreed(CoreId sender, Address slot);
  void onNotify(Core& sender, PipeId pipe, Notification notification);
  void onRaised(Core& receiver, EventId id, CoreId sender, PipeId pipe);
  void onOverflowed(Core& receiver, EventId id);
  void onConsumed(Core& receiver, EventId id);

  Checkers* checkers_ = nullptr;
  std::array<Lane, kCoreCount> lanes_;
  std::array<uint32_t, kMaxVectorCores> occupancy_{};
  Timeline timeline_;
};

}  // namespace kfcheck
