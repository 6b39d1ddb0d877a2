#include "fuzz/entry/standalone.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "fuzz/fuzzers/fuzzer.h"
#include "fuzz/fuzzers/state_feedback.h"
#include "harness/foreign/open_sources.h"
#include "harness/kernel/scenario/hardware.h"
#include "harness/report/text_report.h"
#include "harness/support/input_error.h"
#include "harness/triage/triage.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace kfcheck {
namespace {

namespace fs = std::filesystem;

/// A fuzzing service's runners have no compiler, so headers come to them compiled, in a folder beside the program.
void adoptBundle() {
  const fs::path bundle = fs::read_symlink("/proc/self/exe").parent_path() / "kfcheck-bundle";
  if (!fs::is_directory(bundle) || std::getenv("KFCHECK_HEADERS") != nullptr) {
    return;
  }
  fs::path cache = bundle / "cache";
  if (access(bundle.c_str(), W_OK) != 0) {
    cache = fs::temp_directory_path() / fmt::format("kfcheck-bundle-{}", getuid());
    fs::copy(bundle / "cache", cache, fs::copy_options::recursive | fs::copy_options::skip_existing);
  }
  setenv("XDG_CACHE_HOME", cache.c_str(), 1);
  // The cache is keyed by the compiler's name, which must be the same where there is none.
  setenv("KFCHECK_CXX", "clang++", 1);
  setenv("KFCHECK_HEADERS", (bundle / "headers").c_str(), 1);
  if (fs::exists(bundle / "baseline.json")) {
    setenv("KFCHECK_BASELINE", (bundle / "baseline.json").c_str(), 0);
  }
}

std::unique_ptr<Target> targetFromEnvironment() {
  adoptBundle();
  const char* folder = std::getenv("KFCHECK_HEADERS");
  if (folder == nullptr || *folder == '\0') {
    return std::make_unique<ModelTarget>();
  }
  auto target = openSources(HeaderFiles::find(folder), kernel::releaseHardware());
  if (CubeHeaders* headers = target->cubeHeaders()) {
    headers->prepare(Chip::Ascend2201);
    headers->prepare(Chip::Ascend3510);
  }
  return target;
}

Triage::Settings settingsFromEnvironment() {
  const char* baseline = std::getenv("KFCHECK_BASELINE");
  return {.baseline = baseline != nullptr && *baseline != '\0' ? std::optional(Baseline::load(baseline)) : std::nullopt,
          .out = fs::temp_directory_path() / "kfcheck-out",
          .replayCommand = [](const std::string& file) { return "kfcheck run " + file; }};
}

struct Standalone {
  std::unique_ptr<Target> target = targetFromEnvironment();
  SearchSpace searchSpace{*target, {}, ClientKind::Intended};
  Runner runner{*target};
  Triage triage{runner, settingsFromEnvironment()};
  StateFeedback feedback;
};

Standalone& standalone() {
  try {
    static Standalone instance;
    return instance;
  } catch (const InputError& error) {
    fmt::print(stderr, "kfcheck: {}\n", error.what());
    std::_Exit(2);
  }
}

}  // namespace

int tryStandalone(std::string_view fuzzer, const uint8_t* data, size_t size) {
  Standalone& own = standalone();
  if (own.triage.examine(decodeInput(fuzzerNamed(fuzzer), {data, size}, own.searchSpace), &own.feedback) ==
          Triage::Result::News &&
      own.triage.hasFailure()) {
    Report report;
    own.triage.conclude(report);
    for (const ReportedFinding& entry : report.findings) {
      if (report.fails(entry)) {
        fmt::print(stderr, "{}\n{}\n", formatFinding(entry), readText(entry.reproducer));
      }
    }
    std::abort();
  }
  return 0;
}

size_t mutateStandalone(std::string_view fuzzer, uint8_t* data, size_t size, size_t room, unsigned seed) {
  return mutateInput(fuzzerNamed(fuzzer), {data, room}, size, seed, LLVMFuzzerMutate);
}

}  // namespace kfcheck
