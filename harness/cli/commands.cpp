#include "harness/cli/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "harness/report/json_report.h"
#include "harness/report/text_report.h"
#include "harness/scenario/input_error.h"

namespace kfcheck {
namespace {

std::string shellWord(const std::string& word) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("_-+=./:@", letter) != nullptr;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) {
    return word;
  }
  std::string result = "'";
  for (const char letter : word) {
    result += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return result + "'";
}

void printAll(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

Colour colourOfTerminal() {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0') ? Colour::On : Colour::Off;
}

}  // namespace

std::unique_ptr<Target> openTarget(const TargetOptions& options) {
  HeaderFiles files = HeaderFiles::find(options.headers, options.queueHeader, options.serviceHeader);
  if (files.empty()) {
    return std::make_unique<ModelTarget>();
  }
  return std::make_unique<HeaderTarget>(std::move(files));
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

std::string replayCommand(const Options& options, const std::string& file) {
  std::string command = "kfcheck run " + shellWord(file);
  const auto add = [&](std::string_view flag, const std::string& value) {
    command += value.empty() ? "" : fmt::format(" {} {}", flag, shellWord(value));
  };
  add("--headers", options.target.headers);
  add("--queue-header", options.target.queueHeader);
  add("--service-header", options.target.serviceHeader);
  for (const auto& [macro, value] : options.target.defines) {
    add("-D", fmt::format("{}={}", macro, value));
  }
  add("--schedules", options.schedules ? std::to_string(*options.schedules) : "");
  add("--seed", std::to_string(options.seed));
  return command;
}

int publish(const Report& report, const Options& options) {
  using Formatter = std::string (*)(const Report&);
  const std::initializer_list<std::pair<const std::string&, Formatter>> formats{{options.reports.json, formatJson}};
  // The text comes first, so that a file which cannot be written does not take the findings with it.
  if (std::none_of(formats.begin(), formats.end(), [](const auto& format) { return format.first == "-"; })) {
    printAll(formatText(report, colourOfTerminal()));
  }
  for (const auto& [file, format] : formats) {
    if (!file.empty()) {
      file == "-" ? printAll(format(report)) : writeFile(file, format(report));
    }
  }
  return static_cast<int>(report.verdict());
}

}  // namespace kfcheck
