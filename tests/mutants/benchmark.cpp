// Puts mechanical and harmless edits of the vendor's headers through `kfcheck verify --against`.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <nlohmann/json.hpp>
#include <sstream>

#include "harness/foreign/headers/header_files.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "model/machine/units.h"
#include "tests/mutants/harmless_edits.h"
#include "tests/mutants/mutators.h"

namespace kfcheck {
namespace {

struct Settings {
  std::string kfcheck = "build/kfcheck";
  std::string command = "verify";
  std::string only;
  std::string time;
  size_t first = 0;
  size_t count = 200;
  int seeds = 5;
  bool cube = false;
  bool list = false;
  bool warm = false;
};

struct Judgement {
  int status = 0;
  double seconds = 0;
  /// The first new error.
  std::string finding;
};

Judgement judge(const Settings& settings, const TempDir& edited, int seed) {
  const std::filesystem::path report = edited.path() / "report.json";
  Command command{{settings.kfcheck, settings.command, "--headers", edited.path(), "--against", vendorHeaders(),
                   "--fail-fast", "--seed", std::to_string(seed), "--out", edited.path() / "out", "--json", report},
                  edited.path() / "log"};
  if (!settings.time.empty()) {
    command.arguments.insert(command.arguments.end(), {"--time", settings.time});
  }
  if (!settings.warm) {
    command.arguments.insert(command.arguments.begin(),
                             {"env", "XDG_CACHE_HOME=" + (edited.path() / "cache").string()});
  }
  const auto start = std::chrono::steady_clock::now();
  Judgement verdict{runCommands({command}).front()};
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (verdict.status == 1) {
    const nlohmann::json json = nlohmann::json::parse(readText(report));
    for (const nlohmann::json& finding : json.at("findings")) {
      if (verdict.finding.empty() && finding.at("status") == "new" && finding.at("severity") == "error") {
        verdict.finding =
            fmt::format("{} ({})", finding.at("check").get<std::string>(), finding.at("subject").get<std::string>());
      }
    }
  }
  return verdict;
}

/// Lines of "id = reason". An id that ends in * stands for all that start so.
std::string reasonForSurviving(const std::string& id) {
  std::istringstream lines(readText(sourceDir() / "tests/mutants/equivalent.txt"));
  for (std::string line; std::getline(lines, line);) {
    const std::string pattern = line.substr(0, line.find(" = "));
    if (pattern != line &&
        (pattern == id || (pattern.ends_with('*') && id.starts_with(pattern.substr(0, pattern.size() - 1))))) {
      return line.substr(pattern.size() + 3);
    }
  }
  return {};
}

/// In an order that is the same every time, and that mixes files and kinds of edit.
std::vector<std::pair<std::string, Mutant>> chooseMutants(const Settings& settings) {
  std::vector<std::pair<std::string, Mutant>> all;
  using Files = std::array<std::string_view, 2>;
  for (const std::string_view file :
       settings.cube ? Files{"kernel_struct_mm.h", "mem.h"} : Files{kQueueHeaderName, kServiceHeaderName}) {
    for (Mutant& mutant : mutantsOf(readText(vendorHeaders() / file))) {
      if (mutant.id.find(settings.only) != std::string::npos) {
        all.emplace_back(file, std::move(mutant));
      }
    }
  }
  for (size_t i = all.size(); i > 1; --i) {
    std::swap(all[i - 1], all[scramble(i) % i]);
  }
  all.erase(all.begin(), all.begin() + static_cast<ptrdiff_t>(std::min(settings.first, all.size())));
  return all;
}

int runMutants(const Settings& settings) {
  std::vector<double> timesToKill;
  size_t explained = 0;
  size_t unexplained = 0;
  for (const auto& [file, mutant] : chooseMutants(settings)) {
    if (timesToKill.size() + explained + unexplained == settings.count) {
      break;
    }
    const std::string where = fmt::format("{}:{}  {}", file, mutant.line, mutant.id);
    if (settings.list) {
      fmt::print("{}\n", where);
      continue;
    }
    const EditedHeaders edited({});
    edited.write(file, readText(edited.path() / file).replace(mutant.offset, mutant.length, mutant.replacement));
    const Judgement verdict = judge(settings, edited, 1);
    const std::string reason = verdict.status == 0 ? reasonForSurviving(mutant.id) : "";
    if (verdict.status == 1) {
      timesToKill.push_back(verdict.seconds);
    }
    explained += reason.empty() ? 0 : 1;
    unexplained += reason.empty() && verdict.status != 1 && verdict.status != 2 ? 1 : 0;
    const std::array outcomes{reason.empty() ? "SURVIVED" : "equivalent", "killed", "does not compile", "UNDECIDED"};
    fmt::print("{:<16} {:5.1f} s  {}  {}{}\n", outcomes[static_cast<size_t>(verdict.status & 3)], verdict.seconds,
               where, verdict.finding, reason);
    std::fflush(stdout);
  }
  if (!timesToKill.empty()) {
    std::sort(timesToKill.begin(), timesToKill.end());
    fmt::print("{} killed, {} equivalent, {} unexplained. Time to kill: median {:.1f} s, longest {:.1f} s.\n",
               timesToKill.size(), explained, unexplained, timesToKill[timesToKill.size() / 2], timesToKill.back());
  }
  return unexplained == 0 ? 0 : 1;
}

int runHarmlessEdits(const Settings& settings) {
  int alarms = 0;
  for (const HarmlessEdit& edit : harmlessEdits()) {
    const EditedHeaders edited(edit.edits);
    for (int seed = 1; seed <= settings.seeds && edit.name.find(settings.only) != std::string::npos; ++seed) {
      const Judgement verdict = judge(settings, edited, seed);
      alarms += verdict.status == 0 ? 0 : 1;
      fmt::print("exit {}  {:5.1f} s  seed {}  {}  {}\n", verdict.status, verdict.seconds, seed, edit.name,
                 verdict.finding);
      std::fflush(stdout);
    }
  }
  fmt::print("{} false alarms.\n", alarms);
  return alarms == 0 ? 0 : 1;
}

}  // namespace
}  // namespace kfcheck

int main(int argc, char** argv) {
  kfcheck::Settings settings;
  bool harmless = false;
  CLI::App program("Edits the headers in KFCHECK_TEST_HEADERS, and counts what kfcheck catches.");
  program.add_option("--kfcheck", settings.kfcheck, "The program to measure");
  program.add_option("--command", settings.command, "verify (default) or prove");
  program.add_option("--only", settings.only, "Only the edits whose name holds this text");
  program.add_option("--first", settings.first, "Skip this many mutants");
  program.add_option("--count", settings.count, "Stop after this many mutants that compile");
  program.add_option("--time", settings.time, "The search budget of each run");
  program.add_option("--seeds", settings.seeds, "Seeds for each harmless edit");
  program.add_flag("--harmless", harmless, "Run the harmless edits, not the mutants");
  program.add_flag("--cube", settings.cube, "Edit the cube unit's headers, not the queue and the service");
  program.add_flag("--warm", settings.warm, "Keep compiled headers and proofs between runs");
  program.add_flag("--list", settings.list, "Name the mutants, and run none");
  CLI11_PARSE(program, argc, argv);
  return harmless ? kfcheck::runHarmlessEdits(settings) : kfcheck::runMutants(settings);
}
