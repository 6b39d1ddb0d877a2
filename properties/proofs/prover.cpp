#include "properties/proofs/prover.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>

#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/process.h"
#include "properties/proofs/judge.h"
#include "properties/proofs/suite.h"

namespace kfcheck::proof {
namespace {

namespace fs = std::filesystem;
using Clock = ProofSettings::Clock;
using Results = std::vector<ObligationResult>;

/// Changes when kfcheck is rebuilt, which its version number does not.
const std::string& proverIdentity() {
  static const std::string identity = [] {
    std::error_code ignored;
    return contentHash(fmt::format("{} {}", fs::file_size("/proc/self/exe", ignored),
                                   fs::last_write_time("/proc/self/exe", ignored).time_since_epoch().count()));
  }();
  return identity;
}

std::optional<Results> loadCached(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? loadResults(readFile(file, INT64_MAX)) : std::nullopt;
}

bool namesFamily(std::string_view name, std::string_view family) { return name.substr(0, name.find('.')) == family; }

/// A file of obligations in one build.
struct Unit {
  SuiteEntry entry;
  ObligationProgram program;
  fs::path bitcode;

  [[nodiscard]] fs::path cacheFile(std::string_view name) const {
    return fmt::format("{}.{}.{}.json", bitcode.string(), proverIdentity(), name);
  }

  /// Results with a name and a claim, and nothing else yet.
  [[nodiscard]] Results listing() const {
    if (std::optional<Results> cached = loadCached(cacheFile("list"))) {
      return *cached;
    }
    Results listed;
    for (const Declaration& declaration : declarationsOf(program.read(bitcode))) {
      listed.push_back(inThisBuild({declaration.name, declaration.claim}));
    }
    writeFile(cacheFile("list"), storeResults(listed));
    return listed;
  }

  [[nodiscard]] ObligationResult inThisBuild(ObligationResult result) const {
    result.chip = entry.variesWithChip ? profile(entry.build.chip).name : "";
    result.ringSlots = entry.variesWithRing ? entry.build.ringSlots : 0;
    result.ratio = entry.variesWithRatio ? entry.build.mixNum : 0;
    return result;
  }

  [[nodiscard]] std::string prove(const std::string& name, const fs::path& smt2, Audit audit) const {
    const IrModule module = program.read(bitcode);
    const std::vector<Declaration> declarations = declarationsOf(module);
    const auto declaration = std::find_if(declarations.begin(), declarations.end(),
                                          [&](const Declaration& candidate) { return candidate.name == name; });
    const std::string build =
        (entry.variesWithChip ? fmt::format(".{}", profile(entry.build.chip).name) : "") +
        (entry.variesWithRing ? fmt::format(".{}x{}", entry.build.ringSlots, entry.build.mixNum) : "");
    std::string stored = storeResults(
        {inThisBuild(judge(program, module, *declaration, smt2.empty() ? smt2 : smt2 / (name + build), audit))});
    if (audit == Audit::No) {
      writeFile(cacheFile(name), stored);
    }
    return stored;
  }
};

class Prover {
 public:
  Prover(const HeaderFiles& files, const ProofSettings& settings)
      : files_(files), settings_(settings), sources_(files) {}

  Results run() {
    planUnits();
    compile();
    listJobs();
    runJobs();
    std::sort(results_.begin(), results_.end(), [](const ObligationResult& left, const ObligationResult& right) {
      return std::tie(left.name, left.chip, left.ringSlots, left.ratio) <
             std::tie(right.name, right.chip, right.ringSlots, right.ratio);
    });
    return std::move(results_);
  }

 private:
  struct Job {
    const Unit* unit;
    ObligationResult blank;
    Clock::time_point deadline;
    std::optional<Child> worker;
  };

  void planUnits() {
    const std::vector<SuiteEntry> entries = suiteEntries(files_, settings_.defines, settings_.sweep);
    std::set<std::string> families;
    for (const SuiteEntry& entry : entries) {
      families.insert(entry.name);
      const auto& names = settings_.names;
      if (names.empty() ||
          std::any_of(names.begin(), names.end(), [&](const auto& name) { return namesFamily(name, entry.name); })) {
        units_.push_back({entry, sources_.programFor(entry, settings_.sweep), {}});
      }
    }
    for (const std::string& name : settings_.names) {
      if (!families.contains(name.substr(0, name.find('.')))) {
        throw InputError(
            fmt::format("there is no obligation '{}'. The families are {}", name, fmt::join(families, ", ")));
      }
    }
  }

  void compile() {
    std::vector<CompileCache::Unit> sources;
    sources.reserve(units_.size());
    for (const Unit& unit : units_) {
      sources.push_back(unit.program.bitcodeUnit());
    }
    const std::vector<CompileCache::Result> compiled = sources_.cache().compile(sources);
    for (size_t index = 0; index < units_.size(); ++index) {
      const SuiteEntry& entry = units_[index].entry;
      units_[index].bitcode = compiled[index].output;
      if (compiled[index].output.empty() && !entry.swept) {
        const std::string cause = sources_.blameFailure(compiled[index]);
        if (!sources_.involves(entry.part)) {
          throw std::runtime_error(fmt::format("the obligations of {} do not compile: {}", entry.name, cause));
        }
        ObligationResult result{entry.name + std::string(kInterfaceSuffix),
                                "The headers offer what their callers use."};
        result.labels.push_back({.check = entry.part == Part::Queue ? Check::QueueInterface : Check::IterateInterface,
                                 .label = "the callers compile",
                                 .status = ProofStatus::Refuted,
                                 .values = {{"compiler", cause}}});
        finish(units_[index].inThisBuild(result));
      }
    }
  }

  void listJobs() {
    std::set<std::string> unmatched(settings_.names.begin(), settings_.names.end());
    std::set<std::string> known;
    for (const Unit& unit : units_) {
      if (unit.bitcode.empty()) {
        std::erase_if(unmatched, [&](const std::string& name) { return namesFamily(name, unit.entry.name); });
        continue;
      }
      unmatched.erase(unit.entry.name);
      for (ObligationResult& blank : unit.listing()) {
        known.insert(blank.name);
        unmatched.erase(blank.name);
        const auto named = [&](const std::string& name) { return name == blank.name || name == unit.entry.name; };
        if (!settings_.names.empty() && std::none_of(settings_.names.begin(), settings_.names.end(), named)) {
          continue;
        }
        std::optional<Results> cached = settings_.smt2.empty() && settings_.audit == Audit::No
                                            ? loadCached(unit.cacheFile(blank.name))
                                            : std::nullopt;
        if (cached && cached->size() == 1) {
          cached->front().seconds = 0;
          finish(std::move(cached->front()));
        } else {
          waiting_.emplace_back().unit = &unit;
          waiting_.back().blank = std::move(blank);
        }
      }
    }
    if (!unmatched.empty()) {
      throw InputError(fmt::format("this target has no obligation '{}'{}{}", *unmatched.begin(),
                                   known.empty() ? "" : ". It has ", fmt::join(known, ", ")));
    }
  }

  void runJobs() {
    std::list<Job> running;
    while (!stopped_ && !(waiting_.empty() && running.empty())) {
      while (!waiting_.empty() && running.size() < std::max(1U, settings_.jobs)) {
        running.splice(running.end(), waiting_, waiting_.begin());
        Job& job = running.back();
        job.deadline = std::min(settings_.deadline, Clock::now() + settings_.timePerObligation);
        if (Clock::now() < job.deadline) {
          job.worker.emplace(
              ChildJob([&] { return job.unit->prove(job.blank.name, settings_.smt2, settings_.audit); }));
        }
      }
      const auto soonest = std::min_element(running.begin(), running.end(), [](const Job& left, const Job& right) {
        return left.deadline < right.deadline;
      });
      waitUntil(
          [&] {
            return wasInterrupted() || std::any_of(running.begin(), running.end(),
                                                   [](Job& job) { return job.worker && job.worker->hasEnded(); });
          },
          soonest->deadline);
      throwIfInterrupted();
      running.remove_if([&](Job& job) { return collect(job); });
    }
  }

  /// Returns false if the job still runs.
  bool collect(Job& job) {
    const bool hasEnded = job.worker && job.worker->hasEnded();
    if (!hasEnded && Clock::now() < job.deadline) {
      return false;
    }
    finish(hasEnded ? resultOf(job) : undecided(job, "the time ran out"));
    return true;
  }

  static ObligationResult undecided(Job& job, const std::string& reason) {
    job.blank.leaveUndecided(reason);
    return job.blank;
  }

  static ObligationResult resultOf(Job& job) {
    try {
      return loadResults(job.worker->result()).value().front();
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& fault) {
      return undecided(job, std::string("a fault in kfcheck: ") + fault.what());
    }
  }

  void finish(ObligationResult result) {
    for (LabelResult& label : result.labels) {
      if (label.code.file.starts_with("root-")) {
        label.code.file = sources_.cache().view().testedPath(label.code.file).value_or(label.code.file);
      }
    }
    stopped_ = stopped_ || (settings_.stopAfter && settings_.stopAfter(result));
    results_.push_back(std::move(result));
  }

  const HeaderFiles& files_;
  const ProofSettings& settings_;
  SuiteSources sources_;
  std::vector<Unit> units_;
  std::list<Job> waiting_;
  Results results_;
  bool stopped_ = false;
};

}  // namespace
}  // namespace kfcheck::proof

std::vector<kfcheck::ObligationResult> kfcheck::proveTarget(const HeaderFiles& files, const ProofSettings& settings) {
  return proof::Prover(files, settings).run();
}
