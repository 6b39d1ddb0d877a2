// Uses no other part of kfcheck and no compiled library, so that a suite which links it needs nothing more.
#include "harness/api/kfcheck.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

namespace kfcheck {
inline namespace v1 {
namespace {

namespace fs = std::filesystem;

class WorkFolder {
 public:
  WorkFolder() : path_(fs::absolute(fs::temp_directory_path()) / "kfcheck-run-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
    }
  }
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const char* name) const { return fs::path(path_) / name; }

 private:
  std::string path_;
};

int exitStatusOf(std::vector<std::string> words, const fs::path& output) {
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  while (error == 0 && waitpid(child, &status, 0) < 0) {
    error = errno == EINTR ? 0 : errno;
  }
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
  }
  if (!WIFEXITED(status)) {
    throw std::runtime_error(words[0] + " was ended by signal " + std::to_string(WTERMSIG(status)));
  }
  return WEXITSTATUS(status);
}

Result runIn(const WorkFolder& folder, const fs::path& scenario, const Settings& settings) {
  std::vector<std::string> words{settings.program,       "run",    "--json",
                                 folder / "report.json", "--seed", std::to_string(settings.seed)};
  if (!settings.headers.empty()) {
    words.push_back("--headers=" + settings.headers.string());
  }
  if (settings.schedules != 0) {
    words.push_back("--schedules=" + std::to_string(settings.schedules));
  }
  for (const auto& [macro, value] : settings.defines) {
    words.insert(words.end(), {"-D", std::string(macro).append("=").append(value)});
  }
  words.insert(words.end(), {"--", scenario});

  Result result;
  result.exitStatus = exitStatusOf(std::move(words), folder / "output");
  std::ostringstream output;
  output << std::ifstream(folder / "output").rdbuf();
  result.report = output.str();
  // A verdict counts only with its report, so that a wrong program cannot pass.
  if (result.exitStatus <= 1) {
    const nlohmann::json report = nlohmann::json::parse(std::ifstream(folder / "report.json"), nullptr, false);
    if (!report.is_object()) {
      throw std::runtime_error(settings.program.string() + " wrote no report\n" + result.report);
    }
    for (const nlohmann::json& entry : report.at("findings")) {
      result.findings.push_back({entry.at("check"), entry.at("severity") == "error", entry.at("message"),
                                 entry.at("file"), entry.at("line")});
    }
  }
  return result;
}

template <class Run>
Result resultOf(const Run& run) {
  try {
    return run(WorkFolder());
  } catch (const std::exception& error) {
    return {.report = std::string("kfcheck: ") + error.what() + "\n"};
  }
}

}  // namespace

bool Result::found(std::string_view check) const {
  return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) { return finding.check == check; });
}

std::ostream& operator<<(std::ostream& stream, const Result& result) { return stream << result.report; }

Result runFile(const fs::path& scenario, const Settings& settings) {
  return resultOf([&](const WorkFolder& folder) { return runIn(folder, scenario, settings); });
}

Result runText(std::string_view scenario, const Settings& settings) {
  return resultOf([&](const WorkFolder& folder) {
    const fs::path file = folder / "scenario.toml";
    if (!(std::ofstream(file, std::ios::binary) << scenario << std::flush)) {
      throw std::runtime_error("cannot write " + file.string());
    }
    return runIn(folder, file, settings);
  });
}

}  // namespace v1
}  // namespace kfcheck
