#include "harness/reference/expected_tensor.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kfcheck {
namespace {

/// A NaN is not. It counts, since a loop that may stop early does not vectorise.
bool areBelow(std::span<const float> values, float limit) {
  return std::count_if(values.begin(), values.end(), [&](float value) { return std::fabs(value) < limit; }) ==
         std::ssize(values);
}

}  // namespace

ExpectedTensor::ExpectedTensor(const TensorInstance& tensor, std::span<const std::byte> initial)
    : type_(tensor.type), elements_(tensor.elements), shared_(!tensor.owner) {
  if (tensor.contents && tensor.contents->bytes.size() == initial.size()) {
    declared_ = tensor.contents->bytes;
  } else {
    ownBytes_.assign(initial.begin(), initial.end());
  }
}

std::span<std::byte> ExpectedTensor::bytesToChange() {
  if (!declared_.empty()) {
    ownBytes_.assign(declared_.begin(), declared_.end());
    declared_ = {};
  }
  return ownBytes_;
}

Bounds ExpectedTensor::at(int64_t index) const {
  if (!bounds_.empty() && !bounds_[static_cast<size_t>(index)].isExact()) {
    return bounds_[static_cast<size_t>(index)];
  }
  const double value = valueOf(type_, loadBits(bytes(), type_, index));
  return {value, value};
}

void ExpectedTensor::write(int64_t index, Bounds value, Atomic atomic) {
  if (atomic == Atomic::Add) {
    store(index, added(index, value));
    return;
  }
  if (atomic == Atomic::Max || atomic == Atomic::Min) {
    const Bounds old = at(index);
    const auto pick = [&](double left, double right) {
      return atomic == Atomic::Max ? std::max(left, right) : std::min(left, right);
    };
    value = old.isAnything() || value.isAnything() ? kAnything
                                                   : Bounds{pick(old.low, value.low), pick(old.high, value.high)};
  }
  if (!sums_.empty()) {
    sums_[static_cast<size_t>(index)] = {};
  }
  store(index, value);
}

bool ExpectedTensor::writeRun(int64_t first, std::span<const float> values, Atomic atomic) {
  if (atomic != Atomic::Store) {
    return combineRun(first, values, atomic);
  }
  if (!areBelow(values, 0x1p31F)) {
    return false;
  }
  encodeRun(bytesToChange(), type_, first, values);
  forget(first, std::ssize(values));
  return true;
}

// A float has more than twice the digits of a 16-bit type, so a sum that is rounded by way of it comes out the same.
bool ExpectedTensor::combineRun(int64_t first, std::span<const float> values, Atomic atomic) {
  const auto isInexact = [](Bounds bounds) { return !bounds.isExact(); };
  const bool isUnordered = atomic == Atomic::Add && shared_ && isFloating(type_);
  if (isUnordered || isMinifloat(type_) ||
      (!bounds_.empty() && std::any_of(&bounds_[static_cast<size_t>(first)],
                                       &bounds_[static_cast<size_t>(first)] + values.size(), isInexact))) {
    return false;
  }
  // Below it no half overflows, and a float holds every integer.
  const float limit = type_ == ElementType::Half ? 0x1p14F : 0x1p23F;
  static thread_local std::vector<float> room;
  room.resize(2 * values.size());
  const std::span old = std::span(room).first(values.size());
  const std::span arriving = std::span(room).last(values.size());
  decodeRun(bytes(), type_, first, old);
  if (!areBelow(old, limit) || !areBelow(values, limit)) {
    return false;
  }
  encodeRun(bytesToChange(), type_, first, values);
  decodeRun(bytes(), type_, first, arriving);
  std::transform(old.begin(), old.end(), arriving.begin(), old.begin(), [&](float left, float right) {
    return atomic == Atomic::Add ? left + right
                                 : (atomic == Atomic::Max ? std::max(left, right) : std::min(left, right));
  });
  return writeRun(first, old, Atomic::Store);
}

Bounds ExpectedTensor::added(int64_t index, Bounds value) {
  const Bounds old = at(index);
  Bounds sum{old.low + value.low, old.high + value.high};
  if (!std::isfinite(sum.low) || !std::isfinite(sum.high)) {
    return kAnything;
  }
  if (shared_ && isFloating(type_)) {
    sums_.resize(static_cast<size_t>(elements_));
    UnorderedSum& all = sums_[static_cast<size_t>(index)];
    for (const Bounds term : {all.terms == 0 ? old : Bounds{}, value}) {
      all.exact = {all.exact.low + term.low, all.exact.high + term.high};
      const bool whole = term.isExact() && term.low == std::trunc(term.low);
      all.magnitude += std::max(std::fabs(term.low), std::fabs(term.high));
      all.whole = all.whole && whole;
    }
    ++all.terms;
    const double lastPlace = all.magnitude / static_cast<double>(1 << fractionBits(type_));
    const double error = all.whole && lastPlace <= 2 ? 0 : static_cast<double>(all.terms) * lastPlace;
    sum = {all.exact.low - error, all.exact.high + error};
  }
  const double low = rounded(type_, sum.low);
  const Bounds result{low, sum.isExact() ? low : rounded(type_, sum.high)};
  return result.low <= result.high ? result : kAnything;
}

void ExpectedTensor::store(int64_t index, Bounds value) {
  storeBits(bytesToChange(), type_, index, encode(type_, value.low));
  if (!value.isExact() || !bounds_.empty()) {
    bounds_.resize(static_cast<size_t>(elements_));
    bounds_[static_cast<size_t>(index)] = value;
  }
}

void ExpectedTensor::overwrite(uint64_t offset, std::span<const std::byte> bytes) {
  if (!bytes.empty()) {
    if (std::memcmp(&this->bytes()[offset], bytes.data(), bytes.size()) != 0) {
      std::memmove(&bytesToChange()[offset], bytes.data(), bytes.size());
    }
    forget(static_cast<int64_t>(8 * offset) / bitsOf(type_), 8 * std::ssize(bytes) / bitsOf(type_));
  }
}

void ExpectedTensor::forget(int64_t first, int64_t count) {
  count = std::min(count, elements_ - first);
  if (!bounds_.empty()) {
    std::fill_n(bounds_.begin() + first, count, Bounds{});
  }
  if (!sums_.empty()) {
    std::fill_n(sums_.begin() + first, count, UnorderedSum{});
  }
}

std::optional<int64_t> ExpectedTensor::firstMismatch(std::span<const std::byte> actual, int64_t first,
                                                     int64_t count) const {
  const auto from = static_cast<size_t>(first * bitsOf(type_) / 8);
  if (count <= 0 || (std::memcmp(&actual[from], &bytes()[from], bytesOf(type_, first + count) - from) == 0)) {
    return std::nullopt;
  }
  for (int64_t index = first; index < first + count; ++index) {
    const Bits bits = loadBits(actual, type_, index);
    const Bounds allowed = at(index);
    const double value = valueOf(type_, bits);
    // Zeros of either sign are equal. A NaN is equal only to its own bits.
    const bool inside = type_ != ElementType::Uint64 && value >= allowed.low && value <= allowed.high;
    if (!inside && bits != loadBits(bytes(), type_, index) && !allowed.isAnything()) {
      return index;
    }
  }
  return std::nullopt;
}

void ExpectedTensor::adopt(std::span<const std::byte> actual, int64_t first, int64_t count) {
  if (count > 0) {
    const auto from = static_cast<size_t>(first * bitsOf(type_) / 8);
    overwrite(from, actual.subspan(from, bytesOf(type_, first + count) - from));
  }
}

}  // namespace kfcheck
