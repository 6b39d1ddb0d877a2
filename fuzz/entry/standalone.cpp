#include "fuzz/entry/standalone.h"

#include <fmt/core.h>

#include <cstdlib>

#include "fuzz/fuzzers/fuzzer.h"
#include "fuzz/fuzzers/state_feedback.h"
#include "harness/headers/header_target.h"
#include "harness/report/text_report.h"
#include "harness/scenario/input_error.h"
#include "harness/triage/triage.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace kfcheck {
namespace {

std::unique_ptr<Target> targetFromEnvironment() {
  const char* folder = std::getenv("KFCHECK_HEADERS");
  if (folder == nullptr || *folder == '\0') {
    return std::make_unique<ModelTarget>();
  }
  return std::make_unique<HeaderTarget>(HeaderFiles::find(folder));
}

Triage::Settings settingsFromEnvironment() {
  const char* baseline = std::getenv("KFCHECK_BASELINE");
  return {.baseline = baseline != nullptr && *baseline != '\0' ? std::optional(Baseline::load(baseline)) : std::nullopt,
          .out = std::filesystem::temp_directory_path() / "kfcheck-out",
          .replayCommand = [](const std::string& file) { return "kfcheck run " + file; }};
}

struct Standalone {
  std::unique_ptr<Target> target = targetFromEnvironment();
  Terrain terrain{*target, {}, ClientKind::Intended};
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
  if (own.triage.examine(decodeInput(fuzzerNamed(fuzzer), {data, size}, own.terrain), &own.feedback) ==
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
