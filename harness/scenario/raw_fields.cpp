#include "harness/scenario/raw_fields.h"

#include <cstring>
#include <vector>

namespace kfcheck {

std::span<const std::string> rawFieldNames() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (size_t field = 0; field < kGmFieldCount; ++field) {
      all.emplace_back(name(static_cast<Field>(field)));
    }
    for (size_t word = 0; word < kRawWordCount; ++word) {
      all.push_back("word" + std::to_string(word));
    }
    return all;
  }();
  return names;
}

void setRawField(Message& message, size_t rawField, uint64_t value) {
  if (rawField < kGmFieldCount) {
    message.set(static_cast<Field>(rawField), value);
    return;
  }
  const size_t word = rawField - kGmFieldCount;
  const uint32_t bits = wordOf(message, word) | static_cast<uint32_t>(value);
  std::memcpy(&message.bytes()[word * sizeof bits], &bits, sizeof bits);
}

uint32_t wordOf(const Message& message, size_t word) {
  uint32_t bits = 0;
  std::memcpy(&bits, &message.bytes()[word * sizeof bits], sizeof bits);
  return bits;
}

}  // namespace kfcheck
