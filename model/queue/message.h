#pragma once

#include <optional>
#include <span>

#include <bitset>
#include "model/machine/core.h"
#include "model/queue/identifiers.h"
#include "model/queue/wire_format.h"

namespace kfcheck {

/// The format of wire_structs.h.
const WireFormat& modelWireFormat();

/// The vendor's spelling.
std::string_view name(Field field);
std::string_view name(Function function);

constexpr BitSpan spanOf(const WireFormat& format, Field field) { return format.fields[ordinal(field)]; }
constexpr FunctionCode codeOf(const WireFormat& format, Function function) {
  return format.functions[ordinal(function)];
}
std::optional<Function> functionWithCode(const WireFormat& format, FunctionCode code);

/// The bytes of a slot that hold any bit of the span.
constexpr Range bytesOf(BitSpan span, Address slot) {
  return {slot + span.first / 8, ceilDiv(span.first % 8 + span.bits, 8U)};
}

/// A message in a core's own hands.
class Message {
 public:
  explicit Message(const WireFormat& format) : format_(&format) {}

  [[nodiscard]] uint64_t get(Field field) const;
  /// Keeps the bits that fit, as assignment to the member would.
  void set(Field field, uint64_t value);
  [[nodiscard]] Mark mark() const;
  void setMark(Mark mark) { set(Field::Mark, static_cast<uint64_t>(mark)); }
  /// Zeroes the flag word.
  void clearFlags();

  std::span<std::byte> payload(Payload payload);
  std::span<std::byte, kMessageBytes> bytes() { return bytes_; }
  [[nodiscard]] std::span<const std::byte, kMessageBytes> bytes() const { return bytes_; }

 private:
  const WireFormat* format_;
  std::array<std::byte, kMessageBytes> bytes_{};
};

/// A message in its slot, read field by field. One that the transport lacks is 0, and the mark None.
class SlotReader {
 public:
  SlotReader(Core& core, const WireFormat& format, Address slot) : core_(core), format_(format), slot_(slot) {}

  uint64_t get(Field field);
  bool flag(Field field) { return get(field) != 0; }
  int32_t getInt(Field field) { return static_cast<int32_t>(get(field)); }
  Mark mark();
  template <class Body>
  Body payload() {
    Body body{};
    load(bytesOf(format_.payloads[ordinal(Payload::Raw)], slot_).begin, std::as_writable_bytes(std::span(&body, 1)));
    return body;
  }

 private:
  static constexpr uint64_t kWordBytes = sizeof(uint32_t);

  void load(Address address, std::span<std::byte> into);
  /// The SSBuffer has no cache to do this.
  void loadEachWordOnce(uint64_t offset, std::span<std::byte> into);

  Core& core_;
  const WireFormat& format_;
  Address slot_;
  bool secondLineFresh_ = false;
  std::array<std::byte, kMessageBytes> copy_{};
  std::bitset<kMessageBytes / kWordBytes> loadedWords_;
};

}  // namespace kfcheck
