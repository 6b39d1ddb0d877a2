#include "fuzz/campaign/engine.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <csetjmp>

#include "fuzz/campaign/feature_set.h"
#include "fuzz/campaign/input_queue.h"
#include "harness/support/temporary_folder.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*tryInput)(const uint8_t*, size_t));
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace kfcheck {
namespace {

/// libFuzzer's own loop can weigh inputs by their cost only with the clock, which a seed does not repeat.
class FuzzingLoop {
 public:
  FuzzingLoop(const Fuzzer& fuzzer, uint64_t seed, const InputTrial& tryInput,
              const std::function<void(const CorpusFolder::Input&)>& keep)
      : fuzzer_(fuzzer),
        tryInput_(tryInput),
        keep_(keep),
        nextSeed_(scramble(seed)),
        queue_(seed),
        room_(kInputTagBytes + fuzzer.maxBytes) {}

  void run(std::span<const CorpusFolder::Input> inputs) {
    FeatureSet::clearCounters();
    for (const CorpusFolder::Input& input : inputs) {
      if (const Verdict verdict = judge(asBytes(input.bytes), true); verdict.isNews) {
        queue_.addOld(input.bytes, verdict.price);
      }
      if (!goesOn_) {
        return;
      }
    }
    if (queue_.empty()) {
      queue_.addNew("", kEffortOfEmptyCase);
    }
    while (goesOn_) {
      takeTurn();
    }
  }

 private:
  struct Verdict {
    /// For each call, so that many calls on small tiles are cheap, and a case that does little but start is not.
    Effort price;
    bool isTooSlow;
    bool isNews;
  };

  // Mutations of a slow input are slow too. It is judged, but not kept.
  static constexpr Effort kMostEffortOfKeptInput = 40 * kEffortOfEmptyCase;
  /// Starting and quitting test as much as a call does.
  static constexpr int64_t kCallsOfEmptyCase = 1;
  static constexpr int64_t kMutationsPerTurn = 5;

  Verdict judge(Bytes input, bool isReplay) {
    const TriedInput tried = tryInput_(input, isReplay);
    goesOn_ = tried.goesOn;
    const bool isTooSlow = tried.effort > kMostEffortOfKeptInput;
    if (isTooSlow) {
      FeatureSet::clearCounters();
    }
    return {std::min(tried.cost, kMostEffortOfKeptInput) / (kCallsOfEmptyCase + tried.calls), isTooSlow,
            reached_.absorbCounters()};
  }

  /// Each mutation of a turn builds on the one before, until one reaches something new.
  void takeTurn() {
    const Bytes parent = asBytes(queue_.beginTurn());
    size_t size = std::min(parent.size(), room_.size());
    std::copy_n(parent.begin(), size, room_.begin());
    Effort spent = 0;
    int64_t mutations = 0;
    Verdict verdict{};
    do {
      size = mutateInput(fuzzer_, room_, size, nextSeed_++, LLVMFuzzerMutate);
      verdict = judge({room_.data(), size}, false);
      spent += verdict.price;
    } while (++mutations < kMutationsPerTurn && goesOn_ && !verdict.isNews && !verdict.isTooSlow);
    queue_.endTurn(spent / mutations, verdict.isNews);
    if (verdict.isNews) {
      std::string bytes(reinterpret_cast<const char*>(room_.data()), size);
      keep_({fmt::format("{:016x}", XXH3_64bits(bytes.data(), size)), bytes});
      queue_.addNew(std::move(bytes), verdict.price);
    }
  }

  const Fuzzer& fuzzer_;
  const InputTrial& tryInput_;
  const std::function<void(const CorpusFolder::Input&)>& keep_;
  uint64_t nextSeed_;
  InputQueue queue_;
  FeatureSet reached_;
  std::vector<uint8_t> room_;
  bool goesOn_ = true;
};

std::vector<std::string> libFuzzerArguments(const Fuzzer& fuzzer, uint64_t seed, const std::filesystem::path& scratch) {
  // Signals, time and memory are the harness's to watch. Nothing that libFuzzer decides may depend on the clock.
  std::vector<std::string> arguments{"kfcheck",
                                     "-verbosity=0",
                                     "-timeout=0",
                                     "-rss_limit_mb=0",
                                     "-malloc_limit_mb=0",
                                     "-detect_leaks=0",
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

/// libFuzzer's callback carries no context.
struct LibFuzzerCall {
  const std::function<void()>& body;
  std::exception_ptr error;
  /// libFuzzer has no way back but exit(), and no exception may pass through it.
  std::jmp_buf leave{};
};

LibFuzzerCall* libFuzzerCall = nullptr;

int enterFromLibFuzzer(const uint8_t* /*data*/, size_t /*size*/) {
  try {
    libFuzzerCall->body();
  } catch (...) {
    libFuzzerCall->error = std::current_exception();
  }
  std::longjmp(libFuzzerCall->leave, 1);
}

void driveLibFuzzer(int count, char** arguments) {
  if (setjmp(libFuzzerCall->leave) == 0) {
    LLVMFuzzerRunDriver(&count, &arguments, enterFromLibFuzzer);
  }
}

/// LLVMFuzzerMutate works only while libFuzzer is trying an input, so the body runs as its first one.
void withLibFuzzer(std::vector<std::string> arguments, const std::function<void()>& body) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) {
    pointers.push_back(argument.data());
  }
  pointers.push_back(nullptr);

  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  LibFuzzerCall call{body};
  libFuzzerCall = &call;
  driveLibFuzzer(static_cast<int>(arguments.size()), pointers.data());
  libFuzzerCall = nullptr;
  if (call.error) {
    std::rethrow_exception(call.error);
  }
}

}  // namespace

void fuzzFrom(const Fuzzer& fuzzer, std::span<const CorpusFolder::Input> inputs, uint64_t seed,
              const InputTrial& tryInput, const std::function<void(const CorpusFolder::Input&)>& keep) {
  const TemporaryFolder scratch("fuzz");
  withLibFuzzer(libFuzzerArguments(fuzzer, seed, scratch.path()),
                [&] { FuzzingLoop(fuzzer, seed, tryInput, keep).run(inputs); });
}

}  // namespace kfcheck
