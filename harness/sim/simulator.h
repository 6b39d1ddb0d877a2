#pragma once

#include <bitset>

#include <functional>
#include "harness/checks/checkers.h"
#include "harness/sim/fiber.h"

namespace kfcheck {

/// Something that can happen next.
struct Move {
  using Kind = MoveKind;

  Kind kind = Kind::Run;
  CoreId core = CoreId::Aiv0;
  /// The pipe, the piece, or the line's place in the cache.
  uint32_t index = 0;

  bool operator==(const Move&) const = default;
};

/// Makes every decision of a run.
class Chooser {
 public:
  virtual ~Chooser() = default;
  /// One of the moves given, of which there is at least one, or an eviction of any cached line. Nothing ends the run.
  virtual std::optional<Move> choose(std::span<const Move> enabled, Machine& machine) = 0;
  /// The last move has been made, and the final checks come next.
  virtual void runEnded(Ending /*ending*/) {}
  /// The bytes of each piece of a post, or 0 if posts land all at once.
  [[nodiscard]] virtual uint32_t splitPosts() const { return 0; }
  [[nodiscard]] virtual bool evaluatesAssertions() const { return true; }
  [[nodiscard]] virtual bool cutsCountsShort() const { return false; }
};

/// Interleaves the cores and their DMA. A core that can see nothing new is blocked, so a hang is found at once.
class Simulator : public Scheduler {
 public:
  Simulator(Chooser& chooser, int64_t stepLimit)
      : chooser_(chooser), stepLimit_(stepLimit), pieceBytes_(chooser.splitPosts()) {}

  void start(CoreId core, std::function<void()> body) { fibers_[ordinal(core)].emplace(core, std::move(body)); }
  /// The cores stay where they stopped until unwind().
  Ending run(Machine& machine);
  void unwind();

  void yield(CoreId core) override;
  [[nodiscard]] int64_t steps() const { return steps_; }

 private:
  /// Makes moves until one is a core's. Returns nothing when the run is over.
  std::optional<CoreId> nextCore();
  [[nodiscard]] bool landsInPieces(const Pipe& pipe) const;
  void landPiece(CoreId core, uint32_t piece);
  [[nodiscard]] bool isLive(CoreId core) const { return fibers_[ordinal(core)] && !fibers_[ordinal(core)]->finished(); }

  Chooser& chooser_;
  int64_t stepLimit_;
  uint32_t pieceBytes_;
  /// By core: the pieces of its oldest post that have landed.
  std::array<std::bitset<kMostPieces>, kCoreCount> landedPieces_{};
  int64_t steps_ = 0;
  Machine* machine_ = nullptr;
  std::array<std::optional<Fiber>, kCoreCount> fibers_;
  std::optional<CoreId> next_;
  Ending ending_ = Ending::Completed;
};

}  // namespace kfcheck
