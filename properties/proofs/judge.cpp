#include "properties/proofs/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "properties/proofs/counterexample.h"
#include "properties/proofs/solver/search.h"
#include "properties/proofs/solver/solver.h"

namespace kfcheck::proof {
namespace {

constexpr unsigned kFirstSearchSteps = 400;
constexpr unsigned kLastSearchSteps = 40'000;

std::string rangeText(const Variable& variable) { return fmt::format("{} to {}", variable.least, variable.most); }

/// One pass over all the cases.
class Judge {
 public:
  Judge(const ObligationProgram& program, const IrModule& module, const Declaration& declaration, std::string smt2,
        Audit audit)
      : program_(program), module_(module), declaration_(declaration), smt2_(std::move(smt2)), solver_(terms_, audit) {}

  ObligationResult run(LoopTreatment loops) {
    for (const Hazard hazard : {Hazard::SignedOverflow, Hazard::DivisionByZero, Hazard::OutsideObject}) {
      reached_.insert(entry(nameOf(hazard).check, nameOf(hazard).label).label);
    }
    ExecutionSettings settings{{}, loops, [&](Term path, Term condition) {
                                 return solver_.isPlainlyImpossible({path, terms_.negation(condition)});
                               }};
    try {
      do {
        const Execution execution = execute(module_, declaration_.routine, terms_, settings);
        judgeCase(execution);
        settings.choices = execution.choices;
      } while (nextCase(settings.choices));
    } catch (const Untranslatable& obstacle) {
      result_.leaveUndecided(obstacle.what());
    }
    std::erase_if(result_.labels, [&](const LabelResult& label) {
      return label.status == ProofStatus::Proved && !reached_.contains(label.label);
    });
    if (!requiresSomething_ && result_.status() == ProofStatus::Proved) {
      result_.leaveUndecided("no input reaches a requirement");
    }
    result_.audit = solver_.audited();
    return std::move(result_);
  }

  [[nodiscard]] bool summarisedLoop() const { return summarisedLoop_; }

 private:
  /// The goals of one label in one case.
  struct Group {
    std::vector<const Goal*> goals;
    std::vector<Question> failures;
    std::optional<Assignment> witness;
  };

  LabelResult& entry(Check check, const std::string& label) {
    const auto known = std::find_if(result_.labels.begin(), result_.labels.end(),
                                    [&](const LabelResult& result) { return result.label == label; });
    return known != result_.labels.end() ? *known : result_.labels.emplace_back(LabelResult{check, label});
  }

  void noteBounds(const Execution& execution) {
    for (const std::string& text : execution.assumptionTexts) {
      if (std::find(result_.assumptions.begin(), result_.assumptions.end(), text) == result_.assumptions.end()) {
        result_.assumptions.push_back(text);
      }
    }
    for (const Term input : execution.inputs) {
      const Variable& variable = terms_.variables()[input->value];
      if (listedInputs_.insert(input).second) {
        result_.inputs.emplace_back(variable.name, rangeText(variable));
      }
    }
  }

  void judgeCase(const Execution& execution) {
    ++result_.cases;
    summarisedLoop_ = summarisedLoop_ || execution.summarisedLoop;
    noteBounds(execution);

    std::map<std::string, Group> groups;
    std::set<std::tuple<std::string_view, Term, Term>> seen;
    std::vector<Question> questions;
    for (const Goal& goal : execution.goals) {
      if (entry(goal.check, goal.label).status != ProofStatus::Refuted &&
          seen.emplace(goal.label, goal.path, goal.failure).second) {
        Group& group = groups[goal.label];
        group.goals.push_back(&goal);
        group.failures.push_back({goal.path, goal.failure});
      }
    }
    // For each goal: can it fail, and can it be reached? Then: can the end be reached?
    for (const auto& [label, group] : groups) {
      for (const Question& failure : group.failures) {
        questions.insert(questions.end(), {failure, {failure.path, terms_.truth(true)}});
      }
    }
    questions.push_back({execution.path, terms_.truth(true)});
    const auto found = searchWitnesses(terms_, execution.assumptions, questions, kFirstSearchSteps);

    auto next = found.begin();
    bool anyFails = false;
    for (auto& [label, group] : groups) {
      bool reached = reached_.contains(label);
      for (size_t goal = 0; goal < group.goals.size(); ++goal, next += 2) {
        group.witness = group.witness ? group.witness : next[0];
        reached = reached || next[1];
      }
      anyFails = !holds(execution, group) || anyFails;
      if (reached || isReachable(group.failures)) {
        reached_.insert(label);
        const Goal& goal = *group.goals.front();
        requiresSomething_ = requiresSomething_ || goal.kind == Goal::Kind::Requirement;
        entry(goal.check, goal.label).isRequirement = goal.kind == Goal::Kind::Requirement;
      }
    }
    if (!found.back() && !anyFails && result_.status() == ProofStatus::Proved && !isReachable({questions.back()})) {
      result_.leaveUndecided("no input was found that keeps the assumptions and reaches the end");
    }
  }

  bool isReachable(std::vector<Question> questions) {
    for (Question& question : questions) {
      question.event = terms_.truth(true);
    }
    return solver_.ask(questions).kind == Answer::Kind::Possible;
  }

  bool holds(const Execution& execution, Group& group) {
    const Goal& first = *group.goals.front();
    if (!group.witness || !smt2_.empty()) {
      Answer answer = solver_.ask(group.failures, sinkFor(execution, first.label));
      if (answer.kind == Answer::Kind::Impossible && !group.witness) {
        return true;
      }
      if (answer.kind == Answer::Kind::Possible && !group.witness) {
        group.witness = std::move(answer.witness);
      }
    }
    if (!group.witness) {
      for (auto& found : searchWitnesses(terms_, execution.assumptions, group.failures, kLastSearchSteps)) {
        group.witness = group.witness ? group.witness : found;
      }
    }
    LabelResult& result = entry(first.check, first.label);
    if (!group.witness) {
      result = {first.check, first.label, ProofStatus::Undecided, "Z3 reached its work limit"};
      return false;
    }
    Assignment values = shrinkWitness(terms_, group.failures, *group.witness);
    const Goal& goal = *group.goals[firstWitnessed(group.failures, values).value()];
    result = replayWitness(program_, declaration_.name, {terms_, execution, goal, std::move(values)});
    return false;
  }

  QuerySink sinkFor(const Execution& execution, const std::string& label) {
    if (smt2_.empty()) {
      return {};
    }
    std::string heading = fmt::format("; {}: {}\n; unsat means that it holds in this case:", declaration_.name, label);
    for (const Choice& choice : execution.choices) {
      heading += fmt::format(" [{} = {}]", choice.name, choice.taken);
    }
    return [this, heading](std::string_view encoding, const std::string& script) {
      writeFile(fmt::format("{}.{:04}.{}.smt2", smt2_, ++exported_, encoding), heading + "\n" + script);
    };
  }

  const ObligationProgram& program_;
  const IrModule& module_;
  const Declaration& declaration_;
  std::string smt2_;
  unsigned exported_ = 0;
  Terms terms_;
  Solver solver_;
  ObligationResult result_{declaration_.name, declaration_.claim};
  std::set<std::string> reached_;
  std::set<Term> listedInputs_;
  bool requiresSomething_ = false;
  bool summarisedLoop_ = false;
};

bool hasUndecidedLabel(const ObligationResult& result) {
  return std::any_of(result.labels.begin(), result.labels.end(),
                     [](const LabelResult& label) { return label.status == ProofStatus::Undecided; });
}

void adoptRefutations(ObligationResult& result, const ObligationResult& other) {
  for (LabelResult& label : result.labels) {
    const LabelResult* found = other.find(label.label);
    if (label.status == ProofStatus::Undecided && found != nullptr && found->status == ProofStatus::Refuted) {
      label = *found;
    }
  }
}

// What the summary decided stands. The rest is what unrolling makes of it.
void adoptUnrolled(ObligationResult& result, const ObligationResult& unrolled) {
  std::vector<std::string> bounded;
  std::erase_if(result.labels, [&](const LabelResult& label) {
    const LabelResult* other = unrolled.find(label.label);
    // Nothing stands that rested on a loop's ending in time, or on cases that were never translated.
    const bool open = label.status == ProofStatus::Undecided;
    if (open && (other == nullptr || other->status == ProofStatus::Proved)) {
      bounded.push_back(label.check == Check::None ? "every label" : "\"" + label.label + "\"");
    }
    return open || (label.status == ProofStatus::Proved && other != nullptr && other->status == ProofStatus::Refuted);
  });
  for (const LabelResult& label : unrolled.labels) {
    if (result.find(label.label) == nullptr) {
      result.labels.push_back(label);
    }
  }
  if (!bounded.empty()) {
    result.onlyShortLoops = true;
    result.assumptions.push_back(fmt::format("for {}: a loop takes at most {} turns, as no summary of it was found",
                                             fmt::join(bounded, ", "), kUnrolledTurns));
  }
}

}  // namespace

ObligationResult judge(const ObligationProgram& program, const IrModule& module, const Declaration& declaration,
                       const std::filesystem::path& smt2, Audit audit) {
  const auto start = std::chrono::steady_clock::now();
  Judge summarising(program, module, declaration, smt2, audit);
  ObligationResult result = summarising.run(LoopTreatment::Summarise);
  const auto needsMore = [&] { return summarising.summarisedLoop() && hasUndecidedLabel(result); };
  if (needsMore()) {
    // This pass gives only refutations, and those are replayed.
    adoptRefutations(result, Judge(program, module, declaration, "", Audit::No).run(LoopTreatment::TrustGuess));
  }
  if (needsMore()) {
    const std::string unrolledSmt2 = smt2.empty() ? "" : smt2.string() + ".unrolled";
    const ObligationResult unrolled =
        Judge(program, module, declaration, unrolledSmt2, audit).run(LoopTreatment::Unroll);
    adoptUnrolled(result, unrolled);
    result.audit += unrolled.audit;
  }
  if (result.audit.contradicted != 0) {
    result.leaveUndecided(
        fmt::format("a fault in kfcheck: Z3 contradicts {} of its lemmas", result.audit.contradicted));
  }
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace kfcheck::proof
