#pragma once

#include <optional>
#include <vector>

#include "harness/foreign/device/hooks.h"
#include "model/machine/core.h"

namespace kfcheck {

/// The queue of the machine that holds a pipe's work, if that work takes time here.
std::optional<PipeId> queueOf(hook::Pipe pipe);

/// The pipes of one core run side by side, and only flags and barriers order them. This keeps what each pipe has been
/// told about the others.
class PipeOrder {
 public:
  /// False if the flag is set already, so that one of the two would be lost.
  bool setFlag(Core& core, hook::Pipe from, hook::Pipe to, uint32_t id);
  /// False if the flag is not set, so that the pipe would wait for ever.
  bool waitFlag(Core& core, hook::Pipe from, hook::Pipe to, uint32_t id);
  void barrierOnAll(Core& core);
  /// A flag of mode 4 holds up one pipe. Here the whole core waits for it, and these tell what would not have.
  void waitForOtherCore(hook::Pipe pipe);
  [[nodiscard]] bool isBehindOtherCore(hook::Pipe pipe) const { return knownTo(pipe).flagWaits >= lastFlagWait_; }
  /// What follows has nothing to do with the waits so far.
  void forgetOtherCore() { lastFlagWait_ = 0; }

  /// Notes work on one of the kernel's tensors in UB, which the vector unit fills and reads.
  void noteWorkOnTensor(hook::Pipe pipe) { tensorWork_[ordinal(pipe)] = period_; }
  [[nodiscard]] uint64_t lastWorkOnTensor(hook::Pipe pipe) const { return tensorWork_[ordinal(pipe)]; }
  [[nodiscard]] bool followsWorkOnTensor(hook::Pipe pipe, hook::Pipe earlier) const {
    return knownTo(pipe).periods[ordinal(earlier)] >= lastWorkOnTensor(earlier);
  }

  /// Before work on a pipe: holds the core until all that the pipe waits for has landed.
  void awaitTurn(Core& core, hook::Pipe pipe) const;
  /// Notes a use of the core's own buffers. Returns the pipe of an earlier use that it may overtake and disturb.
  std::optional<hook::Pipe> use(hook::Pipe pipe, Range range, Access kind);
  /// For bytes that the kernel has had in between, and whose uses it has to order itself.
  void forgetUsesOf(Range range);

 private:
  static constexpr size_t kPipeCount = ordinal(hook::Pipe::All);
  static constexpr size_t kUsesKept = 32;

  /// What is known to be finished. Each flag that is set ends a period.
  struct Knowledge {
    std::array<uint64_t, kPipeCount> periods{};
    std::array<Ticket, kPipes.size()> tickets{};
    uint64_t flagWaits = 0;

    void add(const Knowledge& other);
  };
  struct Flag {
    hook::Pipe from, to;
    uint32_t id;
    Knowledge carried;

    [[nodiscard]] bool is(hook::Pipe source, hook::Pipe waiter, uint32_t number) const {
      return from == source && to == waiter && id == number;
    }
  };
  struct Use {
    hook::Pipe pipe;
    Range range;
    Access kind;
    uint64_t period;
  };

  /// The scalar unit issues all work, so whatever it has waited for is finished for every pipe.
  [[nodiscard]] Knowledge knownTo(hook::Pipe pipe) const;
  [[nodiscard]] Knowledge afterAllOf(Core& core, hook::Pipe pipe) const;

  std::array<Knowledge, kPipeCount> known_{};
  /// The period of each pipe's latest.
  std::array<uint64_t, kPipeCount> tensorWork_{};
  std::vector<Flag> flags_;
  std::vector<Use> uses_;
  uint64_t period_ = 1;
  uint64_t flagWaits_ = 0;
  uint64_t lastFlagWait_ = 0;
};

}  // namespace kfcheck
