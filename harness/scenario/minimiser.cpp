#include "harness/scenario/minimiser.h"

#include <algorithm>
#include <utility>

#include "harness/scenario/scenario_edits.h"

namespace kfcheck {
namespace {

/// Finds the same part in any copy of the scenario.
template <class Part>
using Finder = std::function<Part&(Scenario&)>;

class Minimiser {
 public:
  Minimiser(Scenario scenario, const StillInteresting& interesting)
      : best_(std::move(scenario)), interesting_(interesting) {}

  Scenario run(Retype retype) && {
    if (best_.cube) {
      shrinkCubeProgram();
      return std::move(best_);
    }
    do {
      progressed_ = false;
      shrinkCores();
      for (size_t core = 0; core < (best_.sameOnBoth ? 1 : kMaxVectorCores); ++core) {
        shrinkBlock([core](Scenario& scenario) -> Program& { return scenario.programs[core]; });
      }
      shrinkInStep();
      for (size_t n = best_.objects.size(); n-- > 0;) {
        attempt([&](Scenario& scenario) { return removeObject(scenario, static_cast<InstanceId>(n)); });
      }
      shrinkMachine();
      // Values are many, and each matters less than a call, so they wait until the calls have settled.
      if (!progressed_) {
        shrinkValues(retype);
      }
    } while (progressed_);
    attempt(removeUnusedTensors);
    attempt([](Scenario& scenario) {
      return sameProgram(scenario.programs[0], scenario.programs[1]) && replace(scenario.sameOnBoth, true);
    });
    return std::move(best_);
  }

 private:
  template <class Value>
  static bool replace(Value& value, const Value& simpler) {
    const bool differs = !(value == simpler);
    value = simpler;
    return differs;
  }

  /// `edit` returns whether it changed anything.
  template <class Edit>
  bool attempt(const Edit& edit) {
    Scenario candidate = best_;
    if (!edit(candidate)) {
      return false;
    }
    if (candidate.sameOnBoth) {
      candidate.programs[1] = candidate.programs[0];
    }
    if (!interesting_(candidate)) {
      return false;
    }
    best_ = std::move(candidate);
    progressed_ = true;
    return true;
  }

  /// Lowers a number to `least` if it can, and otherwise by halving the distance.
  template <class Set>
  void lower(int64_t value, int64_t least, const Set& set) {
    const auto tryValue = [&](int64_t lowered) {
      return attempt([&](Scenario& scenario) { return set(scenario, lowered), true; });
    };
    if (value <= least || tryValue(least)) {
      return;
    }
    for (int64_t low = least; value - low > 1;) {
      const int64_t middle = low + (value - low) / 2;
      (tryValue(middle) ? value : low) = middle;
    }
  }

  void shrinkCubeProgram() {
    do {
      progressed_ = false;
      bool exists = true;
      for (int64_t step = 0; exists;) {
        step += attempt([&](Scenario& scenario) { return exists = simplifyCubeProgram(*scenario.cube, step); }) ? 0 : 1;
      }
    } while (progressed_);
  }

  void shrinkCores() {
    for (const CoreId core : {CoreId::Aiv1, CoreId::Aiv0}) {
      attempt([&](Scenario& scenario) {
        scenario.sameOnBoth = false;
        return !std::exchange(scenario.programs[ordinal(core)], {}).empty();
      });
    }
    attempt([](Scenario& scenario) {
      scenario.programs[0].swap(scenario.programs[1]);
      return !scenario.programs[0].empty() && scenario.programs[1].empty();
    });
  }

  static bool erase(Program& block, size_t first, size_t count) {
    if (first >= block.size()) {
      return false;
    }
    block.erase(block.begin() + static_cast<ptrdiff_t>(first),
                block.begin() + static_cast<ptrdiff_t>(std::min(block.size(), first + count)));
    return true;
  }

  void shrinkBlock(const Finder<Program>& find, bool insideFor = false) {
    // A run is a handful of calls that must go together, and it may start anywhere.
    constexpr size_t kLongestRun = 6;
    for (size_t count = find(best_).size(); count > 0;
         count = count > kLongestRun ? std::max(kLongestRun, count / 2) : count - 1) {
      const bool slides = count <= kLongestRun;
      for (size_t first = 0; first + (slides ? count : 1) <= find(best_).size();) {
        if (!attempt([&](Scenario& scenario) { return erase(find(scenario), first, count); })) {
          first += slides ? 1 : count;
        }
      }
    }
    for (size_t i = 0; i < find(best_).size(); ++i) {
      const Finder<Statement> statement = [&](Scenario& scenario) -> Statement& { return find(scenario)[i]; };
      if (statement(best_).body.empty() ||
          attempt([&](Scenario& scenario) { return unrollOnce(find(scenario), i, insideFor); })) {
        continue;
      }
      if (const Statement& loop = statement(best_); loop.kind != Statement::Kind::While && loop.to.isConstant()) {
        lower(loop.to.value, 1, [&](Scenario& scenario, int64_t end) { statement(scenario).to = Expr::constant(end); });
      }
      shrinkBlock([&](Scenario& scenario) -> Program& { return statement(scenario).body; },
                  insideFor || statement(best_).kind == Statement::Kind::For);
    }
  }

  /// Barriers and ibShare turns can only go from both cores at once.
  void shrinkInStep() {
    if (best_.sameOnBoth || best_.programs[0].empty() || best_.programs[1].empty()) {
      return;
    }
    for (size_t source = 0; source < kMaxVectorCores && !best_.sameOnBoth; ++source) {
      attempt([&](Scenario& scenario) {
        scenario.programs[0] = Program(scenario.programs[source]);
        return scenario.sameOnBoth = true;
      });
    }
    for (size_t op = 0; op < kOpCount && !best_.sameOnBoth; ++op) {
      attempt([&](Scenario& scenario) {
        return removeCalls(scenario, [&](const CallSyntax& call) { return ordinal(call.op) == op; });
      });
    }
    for (size_t loop = 0; !best_.sameOnBoth && nthRepeat(best_.programs[0], loop) != nullptr &&
                          nthRepeat(best_.programs[1], loop) != nullptr;
         ++loop) {
      lower(nthRepeat(best_.programs[0], loop)->to.value, 0, [&](Scenario& scenario, int64_t times) {
        for (Program& program : scenario.programs) {
          nthRepeat(program, loop)->to = Expr::constant(times);
        }
      });
    }
  }

  void shrinkMachine() {
    attempt([](Scenario& scenario) { return replace(scenario.launch.chip, Launch{}.chip); });
    attempt([](Scenario& scenario) { return replace(scenario.launch.transport, TransportKind::Gm); });
    attempt([](Scenario& scenario) { return replace(scenario.launch.superKernel, false); });
    attempt([](Scenario& scenario) {
      Launch usual = scenario.launch;
      usual.ratio = usual.mixNum = kMaxVectorCores;
      return replace(scenario.launch, usual);
    });
    lower(best_.launch.block, 0,
          [](Scenario& scenario, int64_t block) { scenario.launch.block = static_cast<uint32_t>(block); });
    for (const auto& define : Defines(best_.defines)) {
      attempt([&](Scenario& scenario) { return scenario.defines.erase(define.first) != 0; });
    }
  }

  void shrinkValues(Retype retype) {
    for (size_t n = 0; n < best_.objects.size(); ++n) {
      shrinkObject(n, retype);
    }
    for (size_t core = 0; core < (best_.sameOnBoth ? 1 : kMaxVectorCores); ++core) {
      for (size_t index = 0; nthCall(best_.programs[core], index) != nullptr; ++index) {
        shrinkCall([&](Scenario& scenario) -> CallSyntax& { return *nthCall(scenario.programs[core], index); });
      }
    }
    for (size_t id = 0; id < best_.tensors.size(); ++id) {
      attempt([&](Scenario& scenario) { return std::exchange(scenario.tensors[id].contents, nullptr) != nullptr; });
      attempt([&](Scenario& scenario) { return replace(scenario.tensors[id].elements, {}); });
    }
  }

  void shrinkObject(size_t n, Retype retype) {
    attempt([&](Scenario& scenario) { return replace(scenario.objects[n].registersTiling, true); });
    const auto tiling = [n](Scenario& scenario) -> TilingSpec& { return scenario.objects[n].tiling; };
    const std::array required{TilingSpec::indexOf(&Tiling::M), TilingSpec::indexOf(&Tiling::N),
                              TilingSpec::indexOf(&Tiling::Ka)};
    for (size_t word = kTilingWords; word-- > 0;) {
      const bool optional = std::find(required.begin(), required.end(), word) == required.end();
      if (!tiling(best_)[word] ||
          (optional && attempt([&](Scenario& scenario) { return replace(tiling(scenario)[word], {}); }))) {
        continue;
      }
      // One fractal reads better than one element, and suits every format.
      const auto set = [&](Scenario& scenario, int64_t value) { tiling(scenario)[word] = static_cast<int32_t>(value); };
      lower(*tiling(best_)[word], word <= TilingSpec::indexOf(&Tiling::baseK) ? kFractalSide : 1, set);
    }
    for (size_t step = 0; retype == Retype::Yes && step < kSignatureSimplifications; ++step) {
      attempt([&](Scenario& scenario) { return simplifySignature(scenario.objects[n].signature, step); });
    }
  }

  void shrinkCall(const Finder<CallSyntax>& find) {
    const CallSpec& spec = specOf(find(best_).op);
    for (size_t i = 0; i < spec.tensors.size(); ++i) {
      attempt([&](Scenario& scenario) { return replace(find(scenario).tensors[i].offset, Expr::constant(0)); });
    }
    for (const std::vector<ParamSpec>* list : {&spec.templateParams, &spec.params}) {
      for (const ParamSpec& param : *list) {
        const auto set = [&](Scenario& scenario, int64_t value) {
          find(scenario).set(param.param, Expr::constant(value));
        };
        const Expr* given = find(best_).find(param.param);
        if (given == nullptr ||
            (param.fallback && attempt([&](Scenario& scenario) { return set(scenario, *param.fallback), true; }))) {
          continue;
        }
        given = find(best_).find(param.param);
        if (given->isConstant() && param.kind == ParamSpec::Kind::Integer) {
          lower(given->value, 1, set);
        }
      }
    }
    for (size_t i = find(best_).fields.size(); i-- > 0;) {
      attempt([&](Scenario& scenario) {
        return find(scenario).fields.erase(find(scenario).fields.begin() + static_cast<ptrdiff_t>(i)), true;
      });
    }
  }

  Scenario best_;
  const StillInteresting& interesting_;
  bool progressed_ = false;
};

}  // namespace

Scenario minimise(Scenario scenario, const StillInteresting& interesting, Retype retype) {
  return Minimiser(std::move(scenario), interesting).run(retype);
}

}  // namespace kfcheck
