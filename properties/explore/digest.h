#pragma once

#include <xxhash.h>

#include <span>

#include "harness/sim/simulator.h"

namespace kfcheck {

/// A 64-bit hash of a sequence of values.
class Digest {
 public:
  template <class... Values>
  static Digest of(const Values&... values) {
    return Digest().add(values...);
  }
  static Digest ofBytes(std::span<const std::byte> bytes) { return Digest(XXH3_64bits(bytes.data(), bytes.size())); }

  Digest() = default;

  template <class... Values>
  Digest& add(const Values&... values) {
    ((value_ = scramble(value_ ^ word(values))), ...);
    return *this;
  }
  /// For the members of a set, whose order must not matter.
  void include(Digest member) { value_ += member.value_; }
  void exclude(Digest member) { value_ -= member.value_; }

  [[nodiscard]] uint64_t value() const { return value_; }
  auto operator<=>(const Digest&) const = default;

 private:
  explicit Digest(uint64_t value) : value_(value) {}

  static uint64_t word(Digest digest) { return digest.value_; }
  static uint64_t word(Address address) { return address.value; }
  static uint64_t word(Range range) { return scramble(range.begin.value) + range.bytes; }
  static uint64_t word(const std::string& text) { return XXH3_64bits(text.data(), text.size()); }
  static uint64_t word(const RingCursor& cursor) { return of(cursor.start, cursor.slot, cursor.position).value_; }
  template <class Value>
  static uint64_t word(const std::optional<Value>& value) {
    return value ? scramble(word(*value)) : 0;
  }
  template <class Scalar>
  static uint64_t word(const Scalar& scalar) {
    return static_cast<uint64_t>(scalar);
  }

  uint64_t value_ = 0;
};

/// The same for the same finding in any run on one target.
inline Digest digestOf(const Finding& finding) {
  return Digest::of(finding.check, finding.subject.key(), finding.site, finding.severity);
}

inline Digest digestOf(const Findings& findings) {
  Digest digest;
  for (const Finding& finding : findings.all()) {
    digest.include(digestOf(finding));
  }
  return digest;
}

inline Digest finalState(Ending ending, Digest findings, Digest memory) {
  // How far the other cores had come when one crashed says nothing.
  const bool cutShort = ending == Ending::Halted || ending == Ending::OutOfSteps;
  return Digest::of(ending, findings, cutShort ? Digest() : memory);
}

}  // namespace kfcheck

template <>
struct std::hash<kfcheck::Digest> {
  size_t operator()(kfcheck::Digest digest) const noexcept { return digest.value(); }
};
