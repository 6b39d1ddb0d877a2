#pragma once

#include "harness/checks/ledger.h"

namespace kfcheck {

/// Live blocks of a staging ring never overlap, and each mark is released to its owner after its last use.
class StagingCheck {
 public:
  /// Why a core waits for room for ever.
  struct Shortage {
    std::string subject;
    std::string explanation;
    std::optional<Quirk> quirk;
  };

  StagingCheck(const Watched& watched, Ledger& ledger);

  /// Nothing unless the core is in the middle of reserving.
  [[nodiscard]] std::optional<Shortage> shortageOf(CoreId core) const;

 private:
  struct Block {
    StagedBlock staged;
    /// The wraps before it.
    size_t lap = 0;
    /// The kind of the message that carried its mark, once that has been served without a release.
    std::string keptBy;
    Place place;
    bool mayBeKept = false;
  };
  struct Ring {
    std::vector<Block> blocks;
    /// These count the leading blocks that are released, that have been judged if not, and that served messages cover.
    size_t released = 0;
    size_t judged = 0;
    size_t served = 0;
    std::optional<uint64_t> wanted;
    bool releasedZero = false;
  };

  void onReserving(CoreId core, uint64_t bytes);
  void onReserved(CoreId core, const StagedBlock& block);
  void onCopying(CoreId core, Range range, Access kind);
  void onReleased(CoreId core, Mark mark);
  void onAccessing(const Engine& engine, Role role, TensorView view, Range range);
  void onScalarAccess(Core& core, Range range, Access kind);
  void onDone(const Posted& posted);

  /// Returns whether the mark names an unreleased block of the ring that the message could know of.
  static bool releaseUpTo(Ring& ring, Mark mark, const Posted& posted);
  Ring& ringOf(CoreId core) { return rings_[ordinal(core)]; }

  const Watched& watched_;
  const Ledger& ledger_;
  std::array<Ring, kMaxVectorCores> rings_;
};

}  // namespace kfcheck
