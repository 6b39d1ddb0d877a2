// Puts mechanical edits, pull requests and harmless edits of the vendor's headers through `kfcheck verify --against`.
#include <fmt/core.h>
#include <fnmatch.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "harness/foreign/open_sources.h"
#include "harness/kernel/scenario/hardware.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "model/machine/units.h"
#include "tests/mutants/harmless_edits.h"
#include "tests/mutants/mutators.h"

namespace kfcheck {
namespace {

struct Settings {
  std::string kfcheck = "build/kfcheck";
  std::filesystem::path headers = vendorHeaders();
  std::string group;
  std::string command = "verify";
  std::vector<std::string> only;
  std::filesystem::path reasons = sourceDir() / "tests/mutants/equivalent.txt";
  std::string time;
  /// More for the command line of kfcheck.
  std::vector<std::string> options;
  size_t first = 0;
  size_t count = 200;
  int seeds = 3;
  bool cube = false;
  bool list = false;
  bool warm = false;
  bool skipsExplained = false;

  [[nodiscard]] bool wants(std::string_view edit) const {
    return only.empty() ||
           std::any_of(only.begin(), only.end(), [&](const std::string& text) { return edit.find(text) != edit.npos; });
  }
};

struct Judgement {
  int status = 0;
  double seconds = 0;
  /// The first new error.
  std::string finding;
};

/// The part of the protocol that a file is, by the first of these words that its name has.
std::string_view groupOf(const std::filesystem::path& file) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kGroups{
      {{"kfc_comm", "queue"}, {"client", "client"}, {"server", "service"}, {"", "dispatcher"}}};
  const std::string name = file.filename();
  return std::find_if(kGroups.begin(), kGroups.end(),
                      [&](const auto& group) { return name.find(group.first) != std::string::npos; })
      ->second;
}

Judgement judge(const Settings& settings, const std::filesystem::path& edited, int seed) {
  const TempDir scratch;
  const std::filesystem::path report = scratch.path() / "report.json";
  Command command{{settings.kfcheck, settings.command, "--headers", edited, "--against", settings.headers,
                   "--fail-fast", "--seed", std::to_string(seed), "--out", scratch.path() / "out", "--json", report},
                  scratch.path() / "log",
                  std::chrono::hours(2)};
  command.arguments.insert(command.arguments.end(), settings.options.begin(), settings.options.end());
  if (!settings.time.empty()) {
    command.arguments.insert(command.arguments.end(), {"--time", settings.time});
  }
  if (!settings.warm) {
    command.arguments.insert(command.arguments.begin(),
                             {"env", "XDG_CACHE_HOME=" + (scratch.path() / "cache").string()});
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

std::string labelOf(const std::string& file, const Mutant& mutant) {
  return fmt::format("{}:{}  {}", file, mutant.line, mutant.id);
}

/// The file has lines of "pattern = reason". A pattern is that of a shell, for a mutant's id or its whole label.
std::string reasonForSurviving(const Settings& settings, const std::string& file, const Mutant& mutant) {
  std::istringstream lines(readText(settings.reasons));
  for (std::string line; std::getline(lines, line);) {
    const std::string pattern = line.substr(0, line.find(" = "));
    if (pattern != line && (fnmatch(pattern.c_str(), mutant.id.c_str(), 0) == 0 ||
                            fnmatch(pattern.c_str(), labelOf(file, mutant).c_str(), 0) == 0)) {
      return line.substr(pattern.size() + 3);
    }
  }
  return {};
}

/// In an order that is the same every time, and that mixes files and kinds of edit.
std::vector<std::pair<std::string, Mutant>> chooseMutants(const Settings& settings) {
  std::vector<std::pair<std::string, Mutant>> all;
  std::vector<std::filesystem::path> files{"kernel_struct_mm.h", "mem.h"};
  if (!settings.cube) {
    files.clear();
    const std::unique_ptr<SourceTarget> sources =
        openSources(HeaderFiles::find(settings.headers), kernel::releaseHardware());
    for (const SourceFile& file : sources->protocolFiles()) {
      if (settings.group.empty() || groupOf(file.path) == settings.group) {
        files.push_back(std::filesystem::proximate(file.path, settings.headers));
      }
    }
  }
  for (const std::filesystem::path& file : files) {
    for (Mutant& mutant : mutantsOf(readText(settings.headers / file))) {
      if (settings.wants(labelOf(file, mutant))) {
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

struct GroupScore {
  std::vector<double> timesToKill;
  /// Survivors for which there is a reason.
  size_t explained = 0;
  size_t undecided = 0;
  size_t unexplained = 0;
};

/// Returns whether every survivor has a reason.
bool printScores(const std::map<std::string_view, GroupScore>& scores) {
  bool allExplained = true;
  for (const auto& [group, score] : scores) {
    std::vector<double> times = score.timesToKill;
    std::sort(times.begin(), times.end());
    fmt::print("{}: {} killed, {} undecided, {} survive with a model-labelled reason and {} without.", group,
               times.size(), score.undecided, score.explained, score.unexplained);
    fmt::print("{}\n", times.empty() ? "" : fmt::format(" Median time to kill: {:.1f} s.", times[times.size() / 2]));
    allExplained = allExplained && score.unexplained == 0;
  }
  return allExplained;
}

int runMutants(const Settings& settings) {
  // A release is large, so there is one copy, and each edit is undone.
  const TempDir copy;
  if (!settings.list) {
    std::filesystem::copy(settings.headers, copy.path(),
                          std::filesystem::copy_options::recursive | std::filesystem::copy_options::copy_symlinks);
  }
  std::map<std::string_view, GroupScore> scores;
  size_t compiled = 0;
  for (const auto& [file, mutant] : chooseMutants(settings)) {
    const std::string where = labelOf(file, mutant);
    if (settings.list) {
      fmt::print("{}\n", where);
      continue;
    }
    if (compiled == settings.count) {
      break;
    }
    GroupScore& score = scores[settings.cube ? "cube" : groupOf(file)];
    if (settings.skipsExplained && !reasonForSurviving(settings, file, mutant).empty()) {
      ++compiled;
      ++score.explained;
      fmt::print("{:<25} {}\n", "skipped", where);
      continue;
    }
    const std::string original = readText(copy.path() / file);
    copy.write(file, std::string(original).replace(mutant.offset, mutant.length, mutant.replacement));
    const Judgement verdict = judge(settings, copy.path(), 1);
    copy.write(file, original);

    const std::string reason = verdict.status == 0 ? reasonForSurviving(settings, file, mutant) : "";
    std::string_view outcome = "does not compile";
    if (verdict.status == 0) {
      outcome = reason.empty() ? "SURVIVED" : "explained";
      ++(reason.empty() ? score.unexplained : score.explained);
    } else if (verdict.status == 1) {
      outcome = "killed";
      score.timesToKill.push_back(verdict.seconds);
    } else if (verdict.status != 2) {
      outcome = "undecided";
      ++score.undecided;
    }
    compiled += verdict.status != 2 ? 1 : 0;
    fmt::print("{:<16} {:5.1f} s  {}  {}{}\n", outcome, verdict.seconds, where, verdict.finding, reason);
    std::fflush(stdout);
  }
  return printScores(scores) ? 0 : 1;
}

/// These edits are written for the loose headers.
int runNamedEdits(const Settings& settings, std::vector<NamedEdit> edits, int rightStatus) {
  std::erase_if(edits, [&](const NamedEdit& edit) { return !settings.wants(edit.name); });
  int runs = 0;
  int wrong = 0;
  for (size_t i = settings.first; i < edits.size() && i - settings.first < settings.count; ++i) {
    const EditedHeaders edited(edits[i].edits);
    for (const auto& [name, text] : edits[i].newFiles) {
      edited.write(name, text);
    }
    if (settings.list) {
      fmt::print("{}\n", edits[i].name);
      continue;
    }
    for (int seed = 1; seed <= settings.seeds; ++seed) {
      const Judgement verdict = judge(settings, edited.path(), seed);
      ++runs;
      wrong += verdict.status == rightStatus ? 0 : 1;
      fmt::print("{:<5} exit {}  {:5.1f} s  seed {}  {}  {}\n", verdict.status == rightStatus ? "right" : "WRONG",
                 verdict.status, verdict.seconds, seed, edits[i].name, verdict.finding);
      std::fflush(stdout);
    }
  }
  fmt::print("{} of {} runs have the wrong verdict.\n", wrong, runs);
  return wrong == 0 ? 0 : 1;
}

}  // namespace
}  // namespace kfcheck

int main(int argc, char** argv) {
  kfcheck::Settings settings;
  bool harmless = false;
  bool faulty = false;
  CLI::App program("Edits the headers in KFCHECK_TEST_HEADERS, and counts what kfcheck catches.");
  program.add_option("--kfcheck", settings.kfcheck, "The program to measure");
  CLI::Option* headers = program.add_option("--headers", settings.headers, "Mutate these headers, or this release");
  program.add_option("--group", settings.group, "Only this part of the protocol")
      ->check(CLI::IsMember({"client", "dispatcher", "service", "queue"}));
  program.add_option("--command", settings.command, "verify (default) or prove");
  program.add_option("--only", settings.only, "Only the edits whose name or file holds one of these texts");
  program.add_option("--reasons", settings.reasons, "Why mutants survive, in the form of equivalent.txt");
  program.add_option("--first", settings.first, "Skip this many edits");
  program.add_option("--count", settings.count, "Stop after this many edits that compile");
  program.add_option("--time", settings.time, "The search budget of each run");
  program.add_option("--seeds", settings.seeds, "Seeds for each harmless or faulty edit");
  program.add_flag("--harmless", harmless, "Run the harmless edits, not the mutants")->excludes(headers);
  program.add_flag("--faulty", faulty, "Run the faulty pull requests, not the mutants")->excludes(headers);
  program.add_flag("--cube", settings.cube, "Edit the cube unit's headers, not the queue and the service");
  program.add_flag("--warm", settings.warm, "Keep compiled headers and proofs between runs");
  program.add_flag("--skip-explained", settings.skipsExplained, "Pass over the mutants that are known to survive");
  program.add_flag("--list", settings.list, "Name the mutants, and run none");
  program.add_option("options", settings.options, "After --, options for kfcheck, such as --transport ssbuf");
  CLI11_PARSE(program, argc, argv);
  if (harmless) {
    return kfcheck::runNamedEdits(settings, kfcheck::harmlessEdits(), 0);
  }
  return faulty ? kfcheck::runNamedEdits(settings, kfcheck::faultyPullRequests(), 1) : kfcheck::runMutants(settings);
}
