// The `message` fuzzer: 128-byte messages that no client made.
//
// An input is a few bytes that choose the machine and the object, then messages in the model's format. Each field is
// carried over to wherever the target keeps it. An address from 0x100 to 0xFFFF names a tensor in its
// second byte and an offset in its first, so that inputs hold no host pointers.
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

namespace kfcheck {

constexpr size_t kRawPreambleBytes = 16;
constexpr size_t kLongestRawInput = kRawPreambleBytes + 12 * kMessageBytes;

Scenario decodeRawMessages(Bytes input, const SearchSpace& searchSpace);
size_t mutateRawMessages(std::span<uint8_t> room, size_t size, Choices& choices, BasicMutator basic);

}  // namespace kfcheck
