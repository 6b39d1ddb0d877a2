#include "fuzz/campaign/engine.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <bit>

#include "fuzz/fuzzers/state_feedback.h"
#include "harness/foreign/instrumentation.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*tryInput)(const uint8_t*, size_t));
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace kfcheck {
namespace {

const Fuzzer* runningFuzzer = nullptr;
const std::function<void(Bytes)>* runningTarget = nullptr;

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  return mutateInput(*runningFuzzer, {data, room}, size, seed, LLVMFuzzerMutate);
}

void runLibFuzzer(const Fuzzer& fuzzer, const std::filesystem::path& inputs, const std::filesystem::path& scratch,
                  uint64_t seed, const std::function<void(Bytes)>& tryInput) {
  runningFuzzer = &fuzzer;
  runningTarget = &tryInput;
  // Signals, time and memory are the harness's to watch. An input is never replaced, since another worker may need it.
  std::vector<std::string> arguments{"kfcheck",
                                     inputs,
                                     "-verbosity=0",
                                     "-timeout=0",
                                     "-rss_limit_mb=0",
                                     "-malloc_limit_mb=0",
                                     "-detect_leaks=0",
                                     "-reduce_inputs=0",
                                     "-len_control=0",
                                     "-reload=5",
                                     "-entropic_scale_per_exec_time=1",
                                     "-entropic_feature_frequency_threshold=1",
                                     "-report_slow_units=3600",
                                     fmt::format("-seed={}", seed % INT32_MAX + 1),
                                     fmt::format("-max_len={}", kInputTagBytes + fuzzer.maxBytes),
                                     "-artifact_prefix=" + (scratch / "").string()};
  for (const char* signal : {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"}) {
    arguments.push_back(fmt::format("-handle_{}=0", signal));
  }
  if (const std::string_view words = dictionaryOf(fuzzer); !words.empty()) {
    const std::filesystem::path file = scratch / fmt::format("{}.dict", fuzzer.name);
    writeFile(file, words);
    arguments.push_back("-dict=" + file.string());
  }
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) {
    pointers.push_back(argument.data());
  }
  int count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  char** list = pointers.data();

  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  LLVMFuzzerRunDriver(&count, &list, [](const uint8_t* data, size_t size) {
    (*runningTarget)({data, size});
    return 0;
  });
  _exit(1);
}

void FeatureSet::clearCounters() {
  for (const std::span<uint8_t> counters : {headerBlockCounters(), StateFeedback::counters()}) {
    std::fill(counters.begin(), counters.end(), 0);
  }
}

bool FeatureSet::absorbCounters() {
  const size_t before = size_;
  size_t index = 0;
  seen_.resize(headerBlockCounters().size() + StateFeedback::counters().size());
  for (const std::span<uint8_t> counters : {headerBlockCounters(), StateFeedback::counters()}) {
    for (const uint8_t count : counters) {
      const auto range = static_cast<uint8_t>(count == 0 ? 0 : std::bit_floor(count));
      size_ += (seen_[index] & range) != range ? 1 : 0;
      seen_[index++] |= range;
    }
  }
  return size_ != before;
}

}  // namespace kfcheck
