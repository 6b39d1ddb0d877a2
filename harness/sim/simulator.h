#pragma once

#include "harness/checks/checkers.h"
#include "harness/sim/fiber.h"

namespace kfcheck {

/// Something that can happen next.
struct Move {
  enum class Kind : uint8_t {
    /// The core runs until its next access that others could notice.
    Run,
    /// The oldest item of one of the core's pipes takes effect.
    Land,
    /// The core's cache drops a line.
    Evict,
  };

  Kind kind = Kind::Run;
  CoreId core = CoreId::Aiv0;
  /// The pipe, or the line's place in the cache.
  uint32_t index = 0;

  bool operator==(const Move&) const = default;
};

/// Makes every decision of a run.
class Chooser {
 public:
  virtual ~Chooser() = default;
  /// One of the moves given, of which there is at least one, or an eviction of any cached line. Nothing ends the run.
  virtual std::optional<Move> choose(std::span<const Move> enabled, Machine& machine) = 0;
};

/// Interleaves the cores and their DMA. A core that can see nothing new is blocked, so a hang is found at once.
class Simulator : public Scheduler {
 public:
  Simulator(Chooser& chooser, int64_t stepLimit) : chooser_(chooser), stepLimit_(stepLimit) {}

  void start(CoreId core, std::function<void()> body) { fibers_[ordinal(core)].emplace(core, std::move(body)); }
  /// The cores stay where they stopped until unwind().
  Ending run(Machine& machine);
  void unwind();

  void yield(CoreId core) override;
  [[nodiscard]] int64_t steps() const { return steps_; }

 private:
  /// Makes moves until one is a core's. Returns nothing when the run is over.
  std::optional<CoreId> nextCore();
  [[nodiscard]] bool isLive(CoreId core) const { return fibers_[ordinal(core)] && !fibers_[ordinal(core)]->finished(); }

  Chooser& chooser_;
  int64_t stepLimit_;
  int64_t steps_ = 0;
  Machine* machine_ = nullptr;
  std::array<std::optional<Fiber>, kCoreCount> fibers_;
  std::optional<CoreId> next_;
  Ending ending_ = Ending::Completed;
};

}  // namespace kfcheck
