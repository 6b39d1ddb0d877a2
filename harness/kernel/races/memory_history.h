#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>

#include "harness/kernel/races/clock.h"
#include "model/cube/cube_state.h"

namespace kfcheck::kernel {

/// What one instruction does to one operand.
struct MemoryUse {
  Tick tick;
  /// It includes the tick.
  Clock clock;
  Use use = Use::Read;
  CodeSite site = CodeSite::None;
  std::string_view instruction;
  /// Its place in the order in which its core issued work.
  uint64_t issued = 0;
  /// Of the elements, as far as it is known. A copy has that of what it copies.
  std::optional<DataType> type;
  /// False for a write that found its own values there already.
  bool changesBytes = true;
};

using SharedUse = std::shared_ptr<const MemoryUse>;

/// Who last used each byte of one buffer or allocation.
class MemoryHistory {
 public:
  /// Gets an earlier use that nothing orders before the new one, and the offset of a block where both touch a byte.
  using OnConflict = std::function<void(const MemoryUse& earlier, int64_t offset)>;

  explicit MemoryHistory(int64_t bytes) : blocks_(static_cast<size_t>(ceilDiv(bytes, kBlockBytes))) {}
  MemoryHistory(const MemoryHistory&) = delete;
  MemoryHistory& operator=(const MemoryHistory&) = delete;

  /// The walk counts from `offset`, and stays inside the memory.
  void record(const SharedUse& use, int64_t offset, Walk walk, const OnConflict& onConflict);

  [[nodiscard]] bool isWritten() const { return !cells_.empty(); }
  /// Null if there is none.
  [[nodiscard]] SharedUse lastWriter(int64_t offset) const;
  /// For one who polls these bytes: all that came before the writes which it sees comes before what it does next.
  void learnWriters(Clock& clock, int64_t begin, int64_t end) const;
  /// In order: each block that anyone has written to, the bytes that they wrote, and who wrote the first of those.
  void forEachWrittenBlock(
      const std::function<void(size_t block, BlockMask bytes, const MemoryUse& writer)>& visit) const;

 private:
  struct Entry {
    SharedUse use;
    BlockMask bytes = 0;
  };
  /// The uses of a block that no later one has made irrelevant. Blocks with the same history share it.
  struct Uses {
    std::vector<Entry> entries;
    int64_t blocks = 0;
  };
  struct Read {
    SharedUse use;
    int64_t offset;
    Walk walk;
  };
  /// The place of some Uses. The first has no entries.
  using Cell = uint32_t;

  void recordRun(const SharedUse& use, Footprint run, const OnConflict& onConflict);
  Cell successor(Cell cell, const Entry& entry, int64_t offset, const OnConflict& onConflict);

  size_t blocks_;
  std::vector<Cell> cells_;
  std::vector<Uses> uses_{1};
  std::vector<Cell> idle_;
  /// Reads cannot conflict with each other, so those of an input are only listed.
  std::vector<Read> readsBeforeAnyWrite_;
  /// For the use in hand: what each cell and mask have led to, and the last of those.
  std::unordered_map<uint64_t, Cell> successors_;
  std::optional<std::pair<uint64_t, Cell>> lastSuccessor_;
};

}  // namespace kfcheck::kernel
