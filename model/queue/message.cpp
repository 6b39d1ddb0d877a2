#include "model/queue/message.h"

#include <cstring>

#include "model/queue/wire_structs.h"

namespace kfcheck {
namespace {

// Wide enough for 64 bits that start in the middle of a byte.
using FieldBits = __uint128_t;

FieldBits maskOf(BitSpan span) { return ((FieldBits{1} << span.bits) - 1) << (span.first % 8); }

uint64_t extract(FieldBits window, BitSpan span) {
  return static_cast<uint64_t>((window & maskOf(span)) >> (span.first % 8));
}

// A copy of a fixed size is a single move.
bool fitsInWord(BitSpan span) {
  return span.bits != 0 && span.first % 8 + span.bits <= 64 && span.first / 8 + sizeof(uint64_t) <= kMessageBytes;
}

uint64_t wordMaskOf(BitSpan span) { return ~uint64_t{0} >> (64 - span.bits) << (span.first % 8); }

Mark toMark(uint64_t value, BitSpan span) {
  const bool isNone = span.bits == 0 || (value >> (span.bits - 1) & 1) != 0;
  return isNone ? Mark::None : static_cast<Mark>(value);
}

}  // namespace

const WireFormat& modelWireFormat() {
  static const WireFormat format = wire::measureFormat<wire::Message, wire::FunctionId>();
  return format;
}

#define KFCHECK_VENDOR_NAME(name, vendorName) #vendorName,

std::string_view name(Field field) {
  static constexpr std::array<std::string_view, kFieldCount> kPaths{KFCHECK_WIRE_FIELDS(KFCHECK_VENDOR_NAME)
                                                                        KFCHECK_SSBUF_FIELDS(KFCHECK_VENDOR_NAME)};
  const std::string_view path = kPaths[ordinal(field)];
  return path.substr(path.rfind('.') + 1);
}

std::string_view name(Function function) {
  static constexpr std::array<std::string_view, kFunctionCount> kNames{KFCHECK_WIRE_FUNCTIONS(KFCHECK_VENDOR_NAME)};
  return kNames[ordinal(function)];
}

std::optional<Function> functionWithCode(const WireFormat& format, FunctionCode code) {
  for (size_t i = 0; i < kFunctionCount; ++i) {
    if (format.functions[i] == code) {
      return static_cast<Function>(i);
    }
  }
  return std::nullopt;
}

uint64_t Message::get(Field field) const {
  const BitSpan span = spanOf(*format_, field);
  const Range where = bytesOf(span, {});
  if (fitsInWord(span)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes_[where.begin.value], sizeof word);
    return (word & wordMaskOf(span)) >> (span.first % 8);
  }
  FieldBits window = 0;
  std::memcpy(&window, &bytes_[where.begin.value], where.bytes);
  return extract(window, span);
}

void Message::set(Field field, uint64_t value) {
  const BitSpan span = spanOf(*format_, field);
  const Range where = bytesOf(span, {});
  if (fitsInWord(span)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes_[where.begin.value], sizeof word);
    word = (word & ~wordMaskOf(span)) | (value << (span.first % 8) & wordMaskOf(span));
    std::memcpy(&bytes_[where.begin.value], &word, sizeof word);
    return;
  }
  FieldBits window = 0;
  std::memcpy(&window, &bytes_[where.begin.value], where.bytes);
  window = (window & ~maskOf(span)) | (FieldBits{value} << (span.first % 8) & maskOf(span));
  std::memcpy(&bytes_[where.begin.value], &window, where.bytes);
}

Mark Message::mark() const { return toMark(get(Field::Mark), spanOf(*format_, Field::Mark)); }

void Message::clearFlags() {
  // The client zeroes the word as a whole, and so also the flags that only the target knows.
  constexpr size_t kWordBytes = sizeof(uint32_t);
  const size_t word = spanOf(*format_, Field::Atomic).first / 8 / kWordBytes;
  std::fill_n(&bytes_[word * kWordBytes], kWordBytes, std::byte{0});
  // A header may have moved one to another word.
  for (size_t flag = ordinal(Field::Atomic); flag <= ordinal(Field::Fake); ++flag) {
    set(static_cast<Field>(flag), 0);
  }
}

std::span<std::byte> Message::payload(Payload payload) {
  const Range where = bytesOf(format_->payloads[ordinal(payload)], {});
  return bytes().subspan(where.begin.value, where.bytes);
}

uint64_t SlotReader::get(Field field) {
  const BitSpan span = spanOf(format_, field);
  const Range range = bytesOf(span, slot_);
  FieldBits window = 0;
  load(range.begin, std::as_writable_bytes(std::span(&window, 1)).first(range.bytes));
  return extract(window, span);
}

Mark SlotReader::mark() { return toMark(get(Field::Mark), spanOf(format_, Field::Mark)); }

void SlotReader::load(Address address, std::span<std::byte> into) {
  if (into.empty()) {
    return;
  }
  if (core_.machine().map().ssbuf.contains(slot_)) {
    loadEachWordOnce(address - slot_, into);
    return;
  }
  // Receiving refreshes only the first line. The second may still be cached from the previous lap of the ring.
  if (!secondLineFresh_ && address + into.size() > slot_ + kCacheLineBytes) {
    core_.dcci(slot_ + kCacheLineBytes);
    secondLineFresh_ = true;
  }
  core_.load(address, into);
}

void SlotReader::loadEachWordOnce(uint64_t offset, std::span<std::byte> into) {
  for (uint64_t word = offset / kWordBytes; word * kWordBytes < offset + into.size(); ++word) {
    if (!loadedWords_[word]) {
      core_.load(slot_ + word * kWordBytes, std::span(copy_).subspan(word * kWordBytes, kWordBytes));
      loadedWords_.set(word);
    }
  }
  std::memcpy(into.data(), &copy_[offset], into.size());
}

}  // namespace kfcheck
