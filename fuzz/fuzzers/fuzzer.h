// A fuzzer is a way to read any bytes as a scenario. The one runner does the rest.
#pragma once

#include <string>

#include "harness/support/files.h"
#include "properties/generate/search_space.h"

namespace kfcheck {

using Bytes = std::span<const uint8_t>;

/// The engine's own mutation, as LLVMFuzzerMutate: it takes the size and the room, and returns the new size.
using BasicMutator = size_t (*)(uint8_t*, size_t, size_t);

struct Fuzzer {
  std::string_view name;
  /// Of an input without its tag.
  size_t maxBytes;
  /// Its part of a timed campaign, beside those of the others. Whole kernels reach the most, and a cube
  /// program takes longer than its effort says.
  int64_t share;
  Scenario (*decode)(Bytes input, const SearchSpace& searchSpace);
  /// Changes the first `size` bytes of `room`, and returns their new number.
  size_t (*mutate)(std::span<uint8_t> room, size_t size, Choices& choices, BasicMutator basic);
  /// Whether it has anything to reach there that the other fuzzers do not.
  bool (*suits)(const SearchSpace& searchSpace);
};

std::span<const Fuzzer> allFuzzers();
/// Throws InputError.
const Fuzzer& fuzzerNamed(std::string_view name);

std::span<const EmbeddedFile> dictionaryFiles();
/// In libFuzzer's format. Empty if the fuzzer has none.
std::string_view dictionaryOf(const Fuzzer& fuzzer);

// A saved input starts with a tag: a zero byte, 'K', the first letter of its fuzzer, and the version of this format.
// Engines that do not use our mutator make inputs without one, and those are read whole.
constexpr uint8_t kInputFormatVersion = 1;
constexpr size_t kInputTagBytes = 4;

std::string taggedInput(const Fuzzer& fuzzer, Bytes body);
Scenario decodeInput(const Fuzzer& fuzzer, Bytes input, const SearchSpace& searchSpace);
/// For LLVMFuzzerCustomMutator.
size_t mutateInput(const Fuzzer& fuzzer, std::span<uint8_t> room, size_t size, uint64_t seed, BasicMutator basic);
/// The fuzzer that a file is an input of, by its tag or else by its path. Null for any other file.
/// Throws InputError for a newer format.
const Fuzzer* fuzzerOfInput(const std::filesystem::path& path, std::string_view contents);

inline Bytes asBytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }

}  // namespace kfcheck
