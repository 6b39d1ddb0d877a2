#pragma once

#include "properties/generate/setter_writer.h"

namespace kfcheck {

/// Writes whole runs of one object on one core, each of which keeps the caller rules.
class RunWriter {
 public:
  RunWriter(const Draw& draw, ProgramWriter& out, InstanceId object, const DrawnTiling& tiling);

  /// Any kind of run that the object allows.
  void anyRun(int64_t times);
  /// An IterateAll on an ibShare object. The other core must write as many.
  void sharedTurn(int64_t times);
  void inits(int64_t times);
  void loneSetter();
  /// Waits for the requests that have been left outstanding.
  void settle();

 private:
  enum class Kind : uint8_t { Whole, SyncTiles, PartialSums, AsyncTiles, AheadTiles, Batch, Loops };

  Kind drawKind();
  void write(Kind kind, int64_t times, bool fake);
  /// These return whether a wait is owed.
  bool whole(bool fake, bool mayWaitLater);
  bool batch(bool loops, bool mayWaitLater);
  void syncTiles(bool partialSums);
  void asyncTiles();
  void aheadTiles();
  void fetchTile();

  TensorArgument output();
  int64_t atomic() { return features_.atomics && types_.c.position == Position::Gm ? choices_.below(4) : 0; }
  bool sequential() { return features_.sequential && choices_.oneIn(2); }
  bool asynchronous() { return features_.asynchronous && choices_.below(3) != 0; }
  void end(bool needed);

  Choices& choices_;
  const Features& features_;
  ProgramWriter& out_;
  InstanceId object_;
  const Signature& types_;
  SetterWriter setters_;
  bool hasWorkspace_ = false;
  int64_t outputs_ = 0;
  int64_t unawaited_ = 0;
};

}  // namespace kfcheck
