// What PostRaw can set: the fields that kfcheck knows, and after them each 32-bit word of the message, for the bits
// that only the code under test has a name for.
#pragma once

#include <string>

#include "model/queue/message.h"

namespace kfcheck {

constexpr size_t kRawWordCount = kMessageBytes / sizeof(uint32_t);

constexpr size_t rawFieldOfWord(size_t word) { return kGmFieldCount + word; }

/// By the number of the raw field.
std::span<const std::string> rawFieldNames();

/// A field takes the value. A word keeps its bits and gains those of the value.
void setRawField(Message& message, size_t rawField, uint64_t value);

uint32_t wordOf(const Message& message, size_t word);

}  // namespace kfcheck
