#include "fuzz/campaign/engine.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <utility>

#include "fuzz/fuzzers/state_feedback.h"
#include "harness/foreign/instrumentation.h"
#include "harness/support/limits.h"
#include "harness/support/temporary_folder.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*tryInput)(const uint8_t*, size_t));
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace kfcheck {
namespace {

/// libFuzzer's callbacks carry no context.
struct FuzzingSession {
  const Fuzzer& fuzzer;
  std::span<const CorpusFolder::Input> toReplay;
  const InputTrial& tryInput;
  const std::function<void(const CorpusFolder::Input&)>& keep;
  /// libFuzzer tells of a new input only by writing it here.
  std::filesystem::path found;

  bool isReplay = false;
  uint64_t tried = 0;
  std::exception_ptr error;
  /// libFuzzer has no way back but exit(), and no exception may pass through it.
  std::jmp_buf leave{};

  void handOverNewInputs() const {
    std::set<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(found)) {
      files.insert(entry.path());
    }
    for (const std::filesystem::path& file : files) {
      keep({file.filename(), readFile(file, limits::kFileBytes)});
      std::filesystem::remove(file);
    }
  }

  bool goesOnAfter(Bytes input) {
    constexpr uint64_t kInputsPerLook = 32;
    try {
      if (++tried % kInputsPerLook == 0) {
        handOverNewInputs();
      }
      return tryInput(input, std::exchange(isReplay, false));
    } catch (...) {
      error = std::current_exception();
      return false;
    }
  }
};

FuzzingSession* session = nullptr;

std::vector<std::string> libFuzzerArguments(const Fuzzer& fuzzer, uint64_t seed, const std::filesystem::path& scratch) {
  // Signals, time and memory are the harness's to watch. Nothing that libFuzzer decides may depend on the clock.
  std::vector<std::string> arguments{"kfcheck",
                                     session->found,
                                     "-verbosity=0",
                                     "-timeout=0",
                                     "-rss_limit_mb=0",
                                     "-malloc_limit_mb=0",
                                     "-detect_leaks=0",
                                     "-reduce_inputs=0",
                                     "-len_control=0",
                                     "-reload=0",
                                     "-entropic_feature_frequency_threshold=1",
                                     "-report_slow_units=3600",
                                     fmt::format("-seed={}", seed % INT32_MAX + 1),
                                     fmt::format("-max_len={}", kInputTagBytes + fuzzer.maxBytes),
                                     "-artifact_prefix=" + (scratch / "").string()};
  for (const char* signal : {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"}) {
    arguments.push_back(fmt::format("-handle_{}=0", signal));
  }
  if (const std::string_view words = dictionaryOf(fuzzer); !words.empty()) {
    writeFile(scratch / "words.dict", words);
    arguments.push_back("-dict=" + (scratch / "words.dict").string());
  }
  return arguments;
}

void driveLibFuzzer(int count, char** arguments) {
  if (setjmp(session->leave) == 0) {
    LLVMFuzzerRunDriver(&count, &arguments, [](const uint8_t* data, size_t size) {
      if (!session->goesOnAfter({data, size})) {
        std::longjmp(session->leave, 1);
      }
      return 0;
    });
  }
}

}  // namespace

// The inputs to start from come as mutations, so that libFuzzer takes them in our order and never reads the corpus.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  if (session->toReplay.empty()) {
    return mutateInput(session->fuzzer, {data, room}, size, seed, LLVMFuzzerMutate);
  }
  const Bytes input = asBytes(session->toReplay.front().bytes);
  session->toReplay = session->toReplay.subspan(1);
  session->isReplay = true;
  return static_cast<size_t>(std::copy_n(input.begin(), std::min(input.size(), room), data) - data);
}

void runLibFuzzer(const Fuzzer& fuzzer, std::span<const CorpusFolder::Input> inputs, uint64_t seed,
                  const InputTrial& tryInput, const std::function<void(const CorpusFolder::Input&)>& keep) {
  const TemporaryFolder scratch("fuzz");
  FuzzingSession own{fuzzer, inputs, tryInput, keep, scratch.path() / "found"};
  session = &own;
  std::filesystem::create_directory(own.found);
  std::vector<std::string> arguments = libFuzzerArguments(fuzzer, seed, scratch.path());
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) {
    pointers.push_back(argument.data());
  }
  pointers.push_back(nullptr);

  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  driveLibFuzzer(static_cast<int>(arguments.size()), pointers.data());
  session = nullptr;
  if (own.error) {
    std::rethrow_exception(own.error);
  }
  own.handOverNewInputs();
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
