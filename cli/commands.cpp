#include "cli/commands.h"

#include <fmt/format.h>

#include "harness/kernel/scenario/hardware.h"
#include "harness/report/escape.h"
#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

/// Links stay as they are, since the user knows the file by this name. So a `..`, which may follow one, stays too.
std::string pathFromAnyFolder(const std::filesystem::path& path) {
  std::filesystem::path whole;
  for (const std::filesystem::path& part : path.empty() ? path : std::filesystem::absolute(path)) {
    if (part != ".") {
      whole /= part;
    }
  }
  return whole;
}

}  // namespace

std::unique_ptr<Target> openTarget(const TargetOptions& options) {
  HeaderFiles files = HeaderFiles::find(options.headers, options.queueHeader, options.serviceHeader);
  if (files.empty()) {
    if (options.engine == EngineKind::Release) {
      throw InputError("--engine release needs a whole release. Name one with --headers");
    }
    return std::make_unique<ModelTarget>();
  }
  return openSources(std::move(files), kernel::releaseHardware(options.engine));
}

Report newReport(const Options& options) {
  std::string target;
  for (const std::filesystem::path& path :
       {options.target.headers, options.target.queueHeader, options.target.serviceHeader}) {
    target += path.empty() ? "" : (target.empty() ? "" : " and ") + path.string();
  }
  return {.command = options.command,
          .target = target.empty() ? "the model" : target,
          .seed = options.seed,
          .strict = options.strict};
}

std::string targetArguments(const Options& options) {
  std::string command;
  const auto add = [&](std::string_view flag, const std::string& value) {
    command += value.empty() ? "" : fmt::format(" {} {}", flag, shellWord(value));
  };
  add("--headers", pathFromAnyFolder(options.target.headers));
  add("--queue-header", pathFromAnyFolder(options.target.queueHeader));
  add("--service-header", pathFromAnyFolder(options.target.serviceHeader));
  add("--engine", options.target.engine == EngineKind::Release ? "release" : "");
  for (const auto& [macro, value] : options.target.defines) {
    add("-D", fmt::format("{}={}", macro, value));
  }
  return command;
}

std::string replayCommand(const Options& options, const std::string& file) {
  // A scenario names its own client, but a fuzzer's input does not.
  const bool needsClient = options.client == ClientKind::Shipped && !file.ends_with(".toml");
  return fmt::format("kfcheck run {}{}{}{} --seed {}", shellWord(pathFromAnyFolder(file)), targetArguments(options),
                     needsClient ? " --client shipped" : "",
                     options.schedules ? fmt::format(" --schedules {}", *options.schedules) : "", options.seed);
}

}  // namespace kfcheck
