#include "fuzz/fuzzers/fuzzer.h"

#include <fmt/core.h>

#include <cstring>

#include "fuzz/fuzzers/raw_messages.h"
#include "harness/support/input_error.h"
#include "properties/cube/cube_generator.h"
#include "properties/generate/generator.h"

namespace kfcheck {
namespace {

template <Scenario (*Generate)(Choices&, const SearchSpace&)>
Scenario decodeChoices(Bytes input, const SearchSpace& searchSpace) {
  Choices choices(input);
  return Generate(choices, searchSpace);
}

Scenario generateCube(Choices& choices, const SearchSpace& searchSpace) {
  return generateCubeScenario(choices, searchSpace.chips());
}

bool suitsAny(const SearchSpace& /*searchSpace*/) { return true; }
bool needsGm(const SearchSpace& searchSpace) { return searchSpace.hasGm(); }
// Where there is no GM transport, the fuzzer of scenarios generates variants itself.
bool needsVariants(const SearchSpace& searchSpace) { return searchSpace.hasGm() && !searchSpace.variants().empty(); }

/// Each byte is a decision, so changing a few in place keeps the rest of the case. A new tail explores more.
size_t mutateChoices(std::span<uint8_t> room, size_t size, Choices& choices, BasicMutator basic) {
  const auto randomByte = [&] { return static_cast<uint8_t>(choices.below(256)); };
  const int64_t kind = choices.below(8);
  if (kind < 2 || size == 0) {
    const auto kept = static_cast<size_t>(kind == 0 ? 0 : choices.below(static_cast<int64_t>(size) + 1));
    const size_t grown = std::min(room.size(), kept + static_cast<size_t>(choices.between(32, 400)));
    std::generate(room.begin() + static_cast<ptrdiff_t>(kept), room.begin() + static_cast<ptrdiff_t>(grown),
                  randomByte);
    return grown;
  }
  if (kind == 2) {
    return basic(room.data(), size, room.size());
  }
  for (int64_t changes = choices.between(1, 4); changes > 0; --changes) {
    // The first decisions are the machine and the features, which every later one depends on.
    room[static_cast<size_t>(
        choices.below(std::min<int64_t>(static_cast<int64_t>(size), choices.pick({64, 1 << 16}))))] = randomByte();
  }
  return size;
}

std::array<uint8_t, kInputTagBytes> tagOf(const Fuzzer& fuzzer) {
  return {0, 'K', static_cast<uint8_t>(fuzzer.name.front()), kInputFormatVersion};
}

bool hasTag(const Fuzzer& fuzzer, Bytes input) {
  return input.size() >= kInputTagBytes &&
         std::equal(input.begin(), input.begin() + kInputTagBytes - 1, tagOf(fuzzer).begin());
}

}  // namespace

std::span<const Fuzzer> allFuzzers() {
  static constexpr std::array kFuzzers{
      Fuzzer{"scenario", 1024, 12, decodeChoices<generateScenario>, mutateChoices, suitsAny},
      Fuzzer{"message", kLongestRawInput, 3, decodeRawMessages, mutateRawMessages, needsGm},
      Fuzzer{"queue", 512, 3, decodeChoices<generateQueueTraffic>, mutateChoices, needsGm},
      Fuzzer{"cube", 384, 1, decodeChoices<generateCube>, mutateChoices, suitsAny},
      Fuzzer{"variant", 1024, 12, decodeChoices<generateVariant>, mutateChoices, needsVariants},
  };
  return kFuzzers;
}

const Fuzzer& fuzzerNamed(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Fuzzer& fuzzer : allFuzzers()) {
    if (equalIgnoringCase(fuzzer.name, name)) {
      return fuzzer;
    }
    names.push_back(fuzzer.name);
  }
  throw InputError(unknownWord("fuzzer", name, names));
}

std::string_view dictionaryOf(const Fuzzer& fuzzer) {
  for (const EmbeddedFile& file : dictionaryFiles()) {
    if (std::filesystem::path(file.path).stem() == fuzzer.name) {
      return file.text;
    }
  }
  return {};
}

std::string taggedInput(const Fuzzer& fuzzer, Bytes body) {
  const std::array tag = tagOf(fuzzer);
  return std::string(tag.begin(), tag.end()) + std::string(body.begin(), body.end());
}

Scenario decodeInput(const Fuzzer& fuzzer, Bytes input, const SearchSpace& searchSpace) {
  return fuzzer.decode(input.subspan(hasTag(fuzzer, input) ? kInputTagBytes : 0), searchSpace);
}

size_t mutateInput(const Fuzzer& fuzzer, std::span<uint8_t> room, size_t size, uint64_t seed, BasicMutator basic) {
  if (room.size() <= kInputTagBytes) {
    return basic(room.data(), size, room.size());
  }
  if (!hasTag(fuzzer, room.first(size))) {
    size = std::min(room.size(), size + kInputTagBytes);
    std::memmove(&room[kInputTagBytes], room.data(), size - kInputTagBytes);
    std::memcpy(room.data(), tagOf(fuzzer).data(), kInputTagBytes);
  }
  Choices choices(seed);
  return kInputTagBytes + fuzzer.mutate(room.subspan(kInputTagBytes), size - kInputTagBytes, choices, basic);
}

const Fuzzer* fuzzerOfInput(const std::filesystem::path& path, std::string_view contents) {
  const Bytes input = asBytes(contents);
  for (const Fuzzer& fuzzer : allFuzzers()) {
    if (!hasTag(fuzzer, input)) {
      continue;
    }
    if (const int version = input[kInputTagBytes - 1]; version > kInputFormatVersion) {
      throw InputError(path.string(), 0,
                       fmt::format("the input has format version {}; this kfcheck reads up to version {}", version,
                                   kInputFormatVersion));
    }
    return &fuzzer;
  }
  const std::string folder = path.parent_path().filename();
  const auto named = std::find_if(allFuzzers().begin(), allFuzzers().end(), [&](const Fuzzer& fuzzer) {
    return folder == fuzzer.name || folder == std::string(fuzzer.name) + "_fuzzer";
  });
  return named != allFuzzers().end() && !path.has_extension() ? &*named : nullptr;
}

}  // namespace kfcheck
