#pragma once

#include <span>

#include "model/machine/units.h"

namespace kfcheck {

/// Who last changed a line.
struct Writer {
  CoreId core = CoreId::Aic;
  bool byDma = false;
};

/// Counts the writes to one line. A cached copy with an older version is stale.
enum class LineVersion : uint32_t {};

/// Learns which bytes are used, other than to fill a cache line.
class MemoryObserver {
 public:
  virtual ~MemoryObserver() = default;
  virtual void onRead(Range range) = 0;
  /// Before the bytes change.
  virtual void onWrite(Range range) = 0;
};

/// The bytes of the machine. An address is also a host pointer into the storage, so compiled headers can follow it.
///
/// Fresh memory holds garbage. A line gets it when first touched, so a reset costs nothing.
class Memory {
 public:
  struct LineState {
    uint32_t epoch;
    LineVersion version;
    Writer writer;
  };

  /// The storage is aligned to a cache line; `lines` has one zeroed entry for each of its lines.
  Memory(std::span<std::byte> storage, std::span<LineState> lines);

  void reset(uint64_t garbageSeed);

  [[nodiscard]] Range range() const { return range_; }
  std::span<const std::byte> read(Range range);
  /// The bytes to change in place. They hold their old values.
  std::span<std::byte> modify(Range range, Writer writer);
  void write(Address address, std::span<const std::byte> data, Writer writer);
  /// Access that no core makes: versions stay as they are.
  std::span<std::byte> backdoor(Range range);
  /// Gives fresh lines their garbage. It is no use of them.
  void touchLines(Range range);
  /// A backdoor in constant time, for a range that has been touched since the last reset.
  std::span<std::byte> touchedBytes(Range range);

  /// Until the next reset. Null for none.
  void observe(MemoryObserver* observer) { observer_ = observer; }
  /// For one who reads through touchedBytes().
  void noteRead(Range range) const {
    if (observer_ != nullptr) {
      observer_->onRead(range);
    }
  }

  LineVersion version(Address line) { return touch(line).version; }
  Writer lastWriter(Address line) { return touch(line).writer; }
  /// One range at a time can be watched for writes by any core.
  void watch(Range range) { watched_ = range; }
  [[nodiscard]] bool isUnchangedSinceWatched(Range range) const { return watched_ == range; }
  /// Lines touched since the last reset.
  [[nodiscard]] uint64_t touchedLines() const { return touchedLines_; }

 private:
  LineState& stateOf(Address line) { return lines_[(line - range_.begin) / kCacheLineBytes]; }
  /// Takes a line into the present case. False if it is there already.
  bool claim(LineState& state);
  LineState& touch(Address line);
  void fillWithGarbage(Address line);

  std::span<std::byte> storage_;
  std::span<LineState> lines_;
  Range range_;
  Range watched_;
  uint32_t epoch_ = 1;
  uint64_t garbageSeed_ = 0;
  uint64_t touchedLines_ = 0;
  MemoryObserver* observer_ = nullptr;
};

}  // namespace kfcheck
