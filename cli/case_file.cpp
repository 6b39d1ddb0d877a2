#include "cli/case_file.h"

#include "cli/output_checks.h"
#include "fuzz/fuzzers/fuzzer.h"
#include "harness/foreign/function_ids.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"
#include "harness/support/streams.h"

namespace kfcheck {
namespace {

/// It reads the target's files only if a scenario names such a function.
FunctionLookup functionsOf(Target& target) {
  return [&target, ids = std::optional<FunctionIds>()](std::string_view name) mutable {
    const FunctionIds& known = ids ? *ids : ids.emplace(unknownFunctionIds(target));
    const auto found = known.find(std::string(name));
    return found != known.end() ? std::optional(found->second) : std::nullopt;
  };
}

}  // namespace

Scenario loadCase(const std::string& file, Target& target, const Options& options) {
  // A pipe can be read only once, and a fuzzer saves its inputs as plain files.
  std::error_code ignored;
  const bool couldBeInput =
      std::filesystem::is_regular_file(file, ignored) && std::filesystem::file_size(file, ignored) <= kKiB * kKiB;
  const std::string contents = couldBeInput ? readFile(file, limits::kFileBytes) : "";
  const Fuzzer* fuzzer = couldBeInput ? fuzzerOfInput(file, contents) : nullptr;
  if (fuzzer == nullptr) {
    Scenario scenario = parseScenario(readText(file), file, functionsOf(target));
    checkOutputsSpareDataFiles(options, scenario);
    applyDefines(scenario, options.target.defines);
    target.adopt(scenario);
    return scenario;
  }
  try {
    // Printed and read back, so that its calls have lines.
    return parseScenario(printScenario(decodeInput(*fuzzer, asBytes(contents),
                                                   SearchSpace(target, options.target.defines, options.client,
                                                               options.target.chip, options.target.transport))),
                         file);
  } catch (const BrokenTarget&) {
    ModelTarget model;
    return loadCase(file, model, options);
  }
}

Scenario relocated(Scenario scenario, const std::filesystem::path& destination) {
  namespace fs = std::filesystem;
  forEachTensor(scenario, [&](auto& tensor) {
    if (tensor.contents && !tensor.contents->file.empty() && fs::path(tensor.contents->file).is_relative()) {
      auto moved = std::make_shared<TensorContents>(*tensor.contents);
      const fs::path data = fs::absolute(scenario.file).parent_path() / moved->file;
      moved->file = destination == kStandardOutput ? fs::weakly_canonical(data)
                                                   : fs::proximate(data, fs::absolute(destination).parent_path());
      tensor.contents = std::move(moved);
    }
  });
  scenario.file = destination;
  return scenario;
}

}  // namespace kfcheck
