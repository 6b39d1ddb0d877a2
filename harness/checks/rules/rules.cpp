// The rules on a kernel's set-up and on its two cores together, and the dry run that applies all others.
#include "harness/checks/rules/rules.h"

#include <algorithm>
#include <utility>

#include "harness/checks/rules/call_rules.h"
#include "harness/checks/rules/flag_rules.h"
#include "harness/checks/rules/request_rules.h"
#include "harness/checks/rules/sequence_rules.h"
#include "harness/checks/rules/staging_rules.h"
#include "harness/checks/rules/tiling_rules.h"
#include "harness/checks/rules/variant_rules.h"
#include "harness/reference/pieces.h"

namespace kfcheck {
namespace {

constexpr size_t kDocumentedObjects = 4;
/// Each takes two of the sixteen event ids, and the dispatcher asserts this limit.
constexpr size_t kMostObjects = 8;

void checkLaunch(RuleBook& book) {
  const Scenario& scenario = book.scenario;
  const Launch& launch = scenario.launch;
  book.place = {};
  if (launch.ratio > launch.mixNum || (launch.ratio < launch.mixNum && !book.plan.dialect.countsCoresInQuit)) {
    book.broken(Check::C4, "ratio",
                fmt::format("The kernel is built for {} vector cores a block, and launched with {}.", launch.mixNum,
                            launch.ratio));
  }
  if (launch.block >= book.limits.maxBlocks) {
    book.broken(Check::C4, "block",
                fmt::format("Block {} does not exist: the workspace has room for blocks 0 to {}.", launch.block,
                            book.limits.maxBlocks - 1));
  }
  for (const CoreId core : kVectorCores) {
    const Program& program = scenario.program(core);
    book.place = {core, program.empty() ? 0 : program.front().line};
    if (launch.launches(core) && !scenario.registers(core)) {
      book.broken(Check::C1, "return",
                  fmt::format("{} returns before registration, so the cube core never hears from it.", name(core)));
    } else if (!launch.launches(core) && !scenario.sameOnBoth && !program.empty() && scenario.registers(core)) {
      book.broken(Check::C4, "core", fmt::format("{} has calls to make, but ratio 1 does not launch it.", name(core)));
    }
  }
}

void checkObjects(RuleBook& book) {
  const std::vector<ObjectDecl>& objects = book.scenario.objects;
  const bool anySharesBoth = book.scenario.sharesBothInputs();
  for (size_t n = 0; n < objects.size(); ++n) {
    const ObjectDecl& object = objects[n];
    book.place = {std::nullopt, object.line};
    checkTypes(book, static_cast<InstanceId>(n));
    checkVariantOfObject(book, static_cast<InstanceId>(n));
    if (n == kDocumentedObjects) {
      book.report(errorIf(objects.size() > kMostObjects), Check::C3, "objects",
                  fmt::format("The kernel has {} objects, where the manual allows {} and the code {}.", objects.size(),
                              kDocumentedObjects, kMostObjects),
                  "Reuse an object with Init or SetOrgShape.");
    }
    if (!object.firstTiling() && (objects.size() > 1 || object.signature.isShared())) {
      book.report(
          errorIf(object.signature.isShared()), Check::C2, "registration",
          fmt::format("{} registers without its tiling, which only a lone, unshared object may do.", object.name));
    }
    if (object.signature.sharesInput() &&
        std::min(book.scenario.launch.mixNum, book.scenario.launch.ratio) != kMaxVectorCores) {
      book.broken(Check::C14, "ratio", fmt::format("{} has ibShare, which needs two vector cores.", object.name),
                  "Drop ibShare, or use ratio 2.");
    }
    if (anySharesBoth && !object.signature.sharesBothInputs()) {
      book.broken(Check::C24, "objects",
                  fmt::format("{} does not share both A and B, although another object does.", object.name));
    }
  }
}

/// An IterateAll on an ibShare object.
struct SharedTurn {
  RequestPtr request;
  Place place;
};

void compareTurns(RuleBook& book, const SharedTurn& first, const SharedTurn& second) {
  const Request& ours = *first.request;
  const Request& theirs = *second.request;
  book.place = second.place;
  if (ours.object != theirs.object) {
    // With one shared operand there is one order of turns for all objects, and any of them may take a turn.
    book.report(errorIf(ours.signature->sharesBothInputs()), Check::C14, "objects",
                fmt::format("aiv1 takes this turn on {}, and aiv0 on {}.", book.nameOf(theirs.object),
                            book.nameOf(ours.object)),
                "Call the objects in the same order on both cores.");
    return;
  }
  if (ours.jointRun && ours.answer != theirs.answer) {
    book.broken(Check::C24, "wait", "Only one core waits for this run, whose event goes to both or to neither.",
                "Give both cores' calls the same sync and waitIterateAll.");
  }
  if (ours.jointRun && ours.output != theirs.output) {
    book.warn(Check::C24, "output", "The two cores name different results, and only aiv0's is written.");
  }
  for (const Role role : {Role::A, Role::B}) {
    const std::optional<TensorRef> tensor = ours.asked.tensor(role);
    if (!ours.signature->operand(role).ibShare || ours.fake || (theirs.fake && !theirs.followsSibling) || !tensor ||
        book.plan.position(*tensor) != Position::Gm) {
      continue;
    }
    if (tensor != theirs.asked.tensor(role) || !book.plan.types.shared[ordinal(tensor->id)]) {
      // With one shared operand, the engine looks the matrix up by its address, and loads another one afresh.
      book.report(errorIf(ours.signature->sharesBothInputs()), Check::C14, "matrix",
                  fmt::format("The two cores pass different matrices as the shared {}.", spell(role)),
                  "The cube core loads the shared matrix once, so pass the same one.");
    }
    const Shape shape = ours.asked.shape;
    const uint64_t bytes = bytesOf(book.plan.type(*tensor), capped(role == Role::A ? shape.m : shape.n, shape.k));
    if (const uint64_t l1Bytes = profile(book.scenario.launch.chip).l1Bytes; shape.positive() && bytes > l1Bytes) {
      // Only the IBShare template keeps the whole matrix in L1.
      book.report(errorIf(ours.signature->config.base == ConfigTemplate::IbShareNorm), Check::C14, "L1",
                  fmt::format("The shared {} takes {} bytes, and L1 has {}.", spell(role), bytes, l1Bytes),
                  "Share a smaller block.");
    }
  }
}

void checkTurns(RuleBook& book, const std::array<std::vector<SharedTurn>, kMaxVectorCores>& turns) {
  const size_t paired = std::min(turns[0].size(), turns[1].size());
  for (size_t turn = 0; turn < paired; ++turn) {
    compareTurns(book, turns[0][turn], turns[1][turn]);
  }
  if (turns[0].size() != turns[1].size() && book.scenario.launch.mixNum == kMaxVectorCores) {
    book.place = turns[turns[0].size() > paired ? 0 : 1][paired].place;
    // It is aiv0's turn after each pair, so one spare request of its own is served.
    const bool spareTurn = turns[0].size() == paired + 1 && !turns[0].back().request->signature->sharesBothInputs();
    book.report(errorIf(!spareTurn), Check::C14, "count",
                fmt::format("aiv0 makes {} IterateAll calls on ibShare objects, and aiv1 makes {}.", turns[0].size(),
                            turns[1].size()));
  }
}

/// Some tiling rules depend on the transposes, which are known when a run starts. A tiling that never runs is judged
/// by what its types declare.
class TilingWatch {
 public:
  explicit TilingWatch(RuleBook& book) : book_(book) {
    for (const ObjectDecl& object : book.scenario.objects) {
      entries_.push_back({object.firstTiling(), {std::nullopt, object.line}});
    }
  }

  void replace(InstanceId object, const Tiling& tiling) {
    judgeUnused(object);
    entries_[ordinal(object)] = {tiling, book_.place};
  }

  void use(InstanceId object, Transposes transposes) {
    Entry& entry = entries_[ordinal(object)];
    if (entry.tiling && entry.judgedWith != transposes) {
      entry.judgedWith = transposes;
      const Place now = std::exchange(book_.place, entry.origin);
      checkTiling(book_, object, *entry.tiling, transposes);
      book_.place = now;
    }
  }

  void judgeUnused(InstanceId object) {
    const Signature& types = book_.scenario.object(object).signature;
    use(object, entries_[ordinal(object)].judgedWith.value_or(Transposes{types.a.isTrans, types.b.isTrans}));
  }

  /// Whether the tiling in force came from this core's Init.
  [[nodiscard]] bool isOwn(InstanceId object) const { return entries_[ordinal(object)].origin.core.has_value(); }
  [[nodiscard]] bool isJudged(InstanceId object) const { return entries_[ordinal(object)].judgedWith.has_value(); }

 private:
  struct Entry {
    std::optional<Tiling> tiling;
    Place origin;
    std::optional<Transposes> judgedWith;
  };

  RuleBook& book_;
  std::vector<Entry> entries_;
};

void followCore(RuleBook& book, CoreId core, TilingWatch& tilings, std::vector<SharedTurn>& turns) {
  Intent intent(book.scenario, book.plan.types.positions, core, book.plan.dialect);
  SequenceRules sequence(book, intent);
  StagingRules staging(book);
  FlagRules flags(book);
  VariantRules variants(book);
  int64_t number = 0;
  interpret(book.scenario, core, [&](const Call& call) {
    book.place = {core, call.line, CallNumber{++number}};
    checkCall(book, call, specOf(call.op).onObject() ? &intent.object(call.object) : nullptr);
    flags.check(call);
    sequence.check(call);
    const Effect effect = intent.apply(call);
    staging.check(call, effect);
    variants.check(call, effect);
    if (call.flag(Param::Pad)) {
      checkPaddedFetch(book, call, effect);
    }
    if (call.op == Op::Init) {
      tilings.replace(call.object, *intent.object(call.object).asked.tiling);
    }
    if (const RequestPtr& request = effect.request; request && request->asked.tiling) {
      checkRequest(book, *request);
      if (!request->fake) {
        tilings.use(call.object, {request->asked.a.transposed, request->asked.b.transposed});
        checkRunShape(book, *request);
      }
      if (request->isBatch() && request->signature->isBatch()) {
        checkBatchCall(book, *request);
      } else if (request->function == Function::IterateAll && request->signature->sharesInput()) {
        turns.push_back({request, book.place});
      }
    }
    return effect.iterate;
  });
  sequence.finish();
  staging.finish();
  flags.finish();
}

}  // namespace

std::vector<Finding> brokenRules(const Scenario& scenario, const Plan& plan, const TransportLimits& limits) {
  RuleBook book{scenario, plan, limits};
  checkLaunch(book);
  checkObjects(book);
  std::array<TilingWatch, kMaxVectorCores> tilings{TilingWatch(book), TilingWatch(book)};
  std::array<std::vector<SharedTurn>, kMaxVectorCores> turns;
  for (const CoreId core : kVectorCores) {
    if (takesPart(scenario, core)) {
      followCore(book, core, tilings[ordinal(core)], turns[ordinal(core)]);
    }
  }
  for (size_t n = 0; n < scenario.objects.size(); ++n) {
    const auto object = static_cast<InstanceId>(n);
    // One core's run with the registered tiling is enough to judge it by.
    for (const CoreId core : kVectorCores) {
      if (tilings[ordinal(core)].isOwn(object) || !tilings[ordinal(sibling(core))].isJudged(object)) {
        tilings[ordinal(core)].judgeUnused(object);
      }
    }
  }
  checkTurns(book, turns);
  return book.findings.take();
}

}  // namespace kfcheck
