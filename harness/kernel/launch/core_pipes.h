#pragma once

#include <functional>
#include <memory>

#include "harness/kernel/launch/flag.h"

namespace kfcheck::kernel {

/// The pipes of one core. Each does its work in order, when the schedule lets it.
class CorePipes {
 public:
  struct Item {
    /// It holds up the pipe until this is raised.
    std::shared_ptr<Flag> awaited;
    /// It gets the clock of the pipe, and the raise that ended the wait.
    std::function<void(Clock&, const Flag::Raise*)> action;
    CodeSite site = CodeSite::None;
    bool usesMemory = false;
    Clock issued;

    [[nodiscard]] bool isReady() const { return awaited == nullptr || !awaited->raised.empty(); }
  };

  explicit CorePipes(CoreNumber core) { clocks_.fill(Clock(core)); }

  /// The scalar unit issues all work, so whatever it has waited for comes before it.
  void push(CorePipe pipe, Item item);
  /// Of an item that is ready.
  void perform(CorePipe pipe, const Item& item);
  /// Returns false if the pipe is empty or held up.
  bool step(CorePipe pipe);
  /// Until no pipe can go on. Returns whether any did.
  bool stepAll();

  [[nodiscard]] const std::deque<Item>& queue(CorePipe pipe) const { return queues_[ordinal(pipe)]; }
  [[nodiscard]] Clock& clock(CorePipe pipe) { return clocks_[ordinal(pipe)]; }
  [[nodiscard]] size_t pending() const { return pending_; }
  [[nodiscard]] bool willUseMemory() const { return pendingUses_ != 0; }

 private:
  std::array<std::deque<Item>, kCorePipeCount> queues_;
  std::array<Clock, kCorePipeCount> clocks_;
  size_t pending_ = 0;
  size_t pendingUses_ = 0;
};

/// All but the scalar unit, which runs the code.
constexpr std::array kQueuedPipes{CorePipe::Mte2,   CorePipe::Mte1, CorePipe::Matrix,
                                  CorePipe::Vector, CorePipe::Fix,  CorePipe::Mte3};

}  // namespace kfcheck::kernel
