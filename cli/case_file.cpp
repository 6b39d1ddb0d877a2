#include "cli/case_file.h"

#include "fuzz/fuzzers/fuzzer.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {

Scenario loadCase(const std::string& file, Target& target, const Options& options) {
  // A pipe can be read only once, and a fuzzer saves its inputs as plain files.
  std::error_code ignored;
  const bool couldBeInput =
      std::filesystem::is_regular_file(file, ignored) && std::filesystem::file_size(file, ignored) <= kKiB * kKiB;
  const std::string contents = couldBeInput ? readFile(file, limits::kFileBytes) : "";
  const Fuzzer* fuzzer = couldBeInput ? fuzzerOfInput(file, contents) : nullptr;
  if (fuzzer == nullptr) {
    Scenario scenario = loadScenario(file);
    applyDefines(scenario, options.target.defines);
    return scenario;
  }
  try {
    // Printed and read back, so that its calls have lines.
    return parseScenario(
        printScenario(decodeInput(*fuzzer, asBytes(contents), Terrain(target, options.target.defines, options.client))),
        file);
  } catch (const BrokenTarget&) {
    ModelTarget model;
    return loadCase(file, model, options);
  }
}

}  // namespace kfcheck
