// The staging ring and the iterate machine under any legal sequence of calls. The commands write a scenario, which
// then runs on the target with every checker and the reference watching.
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <algorithm>
#include "properties/generate/palette.h"
#include "properties/generate/program_writer.h"
#include "properties/rapid/properties.h"

namespace kfcheck {
namespace {

struct KernelDraft {
  KernelDraft(const Bench& bench, const Signature& types, Shape shape) : scenario(arbitraryMachine(bench, types)) {
    TilingSpec& tiling = scenario.objects.emplace_back(ObjectDecl{"mm", types}).tiling;
    tiling[&Tiling::M] = shape.m;
    tiling[&Tiling::N] = shape.n;
    tiling[&Tiling::Ka] = shape.k;
  }

  void expectToPass(Bench& bench) const {
    const Case prepared = bench.runner.prepare(scenario);
    RC_ASSERT(prepared.keepsTheRules());
    for (const Finding& finding : bench.runner.run(prepared, *scenario.seed, *scenario.schedule).findings) {
      if (finding.isError()) {
        bench.failing = scenario;
        RC_FAIL(fmt::format("{}: {}", finding.check, finding.message));
      }
    }
  }

  Scenario scenario;
  ProgramWriter out{scenario, CoreId::Aiv0};
};

int drawUpTo(int most) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(1, most + 1)); }

struct Outstanding {
  int requests = 0;
};

struct StagingStep : rc::state::Command<Outstanding, KernelDraft> {
  enum class Kind : uint8_t { Awaited, Signalled, Unanswered, Wait };
  static constexpr int kParts = 64;

  explicit StagingStep(const Outstanding& outstanding)
      : kind(*rc::gen::element(outstanding.requests == 0 ? Kind::Awaited : Kind::Wait, Kind::Signalled,
                               Kind::Unanswered)),
        parts(drawUpTo(kParts / 2 - 1)) {}

  void checkPreconditions(const Outstanding& outstanding) const override {
    const std::array holds{outstanding.requests == 0,
                           outstanding.requests<kMaxEventCount, true, outstanding.requests> 0};
    RC_PRE(holds[ordinal(kind)]);
  }
  void apply(Outstanding& outstanding) const override {
    outstanding.requests += kind == Kind::Signalled ? 1 : (kind == Kind::Wait ? -1 : 0);
  }

  void run(const Outstanding& /*outstanding*/, KernelDraft& kernel) const override {
    ProgramWriter& out = kernel.out;
    if (kind == Kind::Wait) {
      out.call(Op::WaitIterateAll);
      return;
    }
    const TensorArgument a = out.tensor("a" + std::to_string(parts));
    // The smaller of the chips' rings, in halves.
    out.declaration(a).elements = static_cast<int64_t>(kAscend2201.stagingBytes) / 2 / kParts * parts;
    out.call(Op::SetTensorA, {a});
    out.call(Op::SetTensorB, {out.tensor("b")});
    out.call(Op::IterateAll, {out.tensor("c")},
             {{Param::Sync, kind == Kind::Awaited}, {Param::Atomic, 1}, {Param::Wait, kind == Kind::Signalled}});
  }

  void show(std::ostream& out) const override {
    kind == Kind::Wait ? out << "wait"
                       : out << "stage " << parts << " parts of " << kParts << ", "
                             << std::array{"awaited", "signalled", "unanswered"}[ordinal(kind)];
  }

  Kind kind;
  int parts;
};

/// The caller's own count of a synchronous run.
struct TileCount {
  static constexpr Shape kWhole{48, 48, 8};

  bool running = false;
  bool holdsTile = false;
  int tilesLeft = 0;
  int tiles = 0;
};

struct IterateStep : rc::state::Command<TileCount, KernelDraft> {
  enum class Kind : uint8_t { Start, Whole, Iterate, AddPartialSum, Fetch, End };

  static bool allows(const TileCount& run, Kind kind) {
    return std::array{!run.running,
                      !run.running,
                      run.running && !run.holdsTile && run.tilesLeft > 0,
                      run.holdsTile && run.tiles == 1,
                      run.holdsTile,
                      run.running && !run.holdsTile}[ordinal(kind)];
  }

  explicit IterateStep(const TileCount& run)
      : kind(*rc::gen::suchThat(rc::gen::element(Kind::Start, Kind::Whole, Kind::Iterate, Kind::Iterate, Kind::Iterate,
                                                 Kind::AddPartialSum, Kind::Fetch, Kind::End),
                                [run](Kind drawn) { return allows(run, drawn); })),
        tail{drawUpTo(*rc::gen::element(16, 48)), drawUpTo(*rc::gen::element(16, 48)), drawUpTo(TileCount::kWhole.k)} {}

  void checkPreconditions(const TileCount& run) const override { RC_PRE(allows(run, kind)); }

  void apply(TileCount& run) const override {
    if (kind == Kind::Start) {
      run.tiles = run.tilesLeft = ceilDiv(tail.m, 16) * ceilDiv(tail.n, 16);
    }
    run.tilesLeft -= kind == Kind::Start || kind == Kind::Iterate ? 1 : 0;
    run.running = kind != Kind::Whole && kind != Kind::End;
    run.holdsTile = run.running && kind != Kind::Fetch;
  }

  void run(const TileCount& /*run*/, KernelDraft& kernel) const override {
    ProgramWriter& out = kernel.out;
    if (kind <= Kind::Whole || kind == Kind::AddPartialSum) {
      out.call(Op::SetTensorA, {out.tensor("a", tail.m)});
      out.call(Op::SetTensorB, {out.tensor("b", tail.n)});
    }
    if (kind <= Kind::Whole) {
      out.call(Op::SetTail, {}, {{Param::M, tail.m}, {Param::N, tail.n}, {Param::K, tail.k}});
    }
    if (kind == Kind::Whole || kind == Kind::Fetch) {
      out.call(kind == Kind::Whole ? Op::IterateAll : Op::GetTensorC, {out.tensor("c")});
    } else {
      out.call(kind == Kind::End ? Op::End : Op::Iterate, {}, {{Param::PartialSum, kind == Kind::AddPartialSum}});
    }
  }

  void show(std::ostream& out) const override {
    out << std::array{"start a run", "IterateAll", "Iterate", "add a partial sum", "GetTensorC", "End"}[ordinal(kind)];
    if (kind <= Kind::Whole) {
      out << " of " << tail.m << " x " << tail.n << " x " << tail.k;
    }
  }

  Kind kind;
  Shape tail;
};

/// As rc::state::check, and gives the model's last state.
template <class Step, class Model>
Model runArbitrarySteps(Model model, KernelDraft& kernel) {
  const auto steps = *rc::state::gen::commands(model, rc::state::gen::execOneOfWithArgs<Step>());
  rc::state::runAll(steps, model, kernel);
  rc::state::applyAll(steps, model);
  return model;
}

}  // namespace

void stagingRingServesAnySequence(Bench& bench) {
  const auto stagesOnlyA = [](const Signature& types) { return types.a.position == Position::Ub; };
  KernelDraft kernel(bench, *std::find_if(palette().begin(), palette().end(), stagesOnlyA), {4, 4, 4});
  RC_PRE(2 * bench.searchSpace.limits(kernel.scenario).stagingBytes >= kAscend2201.stagingBytes);
  for (int left = runArbitrarySteps<StagingStep>(Outstanding(), kernel).requests; left > 0; --left) {
    kernel.out.call(Op::WaitIterateAll);
  }
  kernel.expectToPass(bench);
}

namespace {

void runAnyIterateSequence(Bench& bench, KernelDraft& kernel) {
  for (const TilingField step : {&Tiling::stepM, &Tiling::stepN}) {
    kernel.scenario.objects[0].tiling[step] = drawUpTo(3);
  }
  kernel.scenario.objects[0].tiling[&Tiling::iterateOrder] = drawUpTo(2) - 1;
  const TileCount run = runArbitrarySteps<IterateStep>(TileCount(), kernel);
  if (run.holdsTile) {
    kernel.out.call(Op::GetTensorC, {kernel.out.tensor("c")});
  }
  kernel.out.call(Op::End);
  kernel.expectToPass(bench);
}

}  // namespace

void iterateServesAnySequence(Bench& bench) {
  KernelDraft kernel(bench, palette().front(), TileCount::kWhole);
  runAnyIterateSequence(bench, kernel);
}

void iterateServesAnySequenceInSsbuf(Bench& bench) {
  KernelDraft kernel(bench, palette().front(), TileCount::kWhole);
  kernel.scenario.launch = {.transport = TransportKind::Ssbuf};
  if (bench.searchSpace.hasCompiled(kernel.scenario, palette().front())) {
    runAnyIterateSequence(bench, kernel);
  }
}

}  // namespace kfcheck
