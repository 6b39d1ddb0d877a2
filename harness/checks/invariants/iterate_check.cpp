#include "harness/checks/invariants/iterate_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "harness/reference/elements.h"
#include "harness/reference/pieces.h"

namespace kfcheck {
namespace {

std::string_view describeMisuse(Misuse misuse) {
  constexpr std::array<std::string_view, ordinal(Misuse::BatchTooLarge) + 1> kMisuses{
      "Iterate is called after the run's last tile",
      "Iterate is called while a tile is still unfetched",
      "GetTensorC is called with no tile to fetch",
      "a partial sum has no tile to add to",
      "a partial sum runs over several tiles",
      "a shape changes in the middle of a run",
      "a run starts with no tiling",
      "a run starts with a shape that is not positive",
      "a run starts with A or B not set",
      "a bias is set although the tiling has no isBias",
      "B is a scalar",
      "a quantised output has no parameters",
      "the HF32 mode is neither 0 nor 1",
      "a batch has counts or axes that are not positive",
      "a batch has more matrices than BatchNum"};
  return kMisuses[ordinal(misuse)];
}

CodeSite siteOf(const Engine& engine, Setting setting) { return engine.settings().madeAt[ordinal(setting)]; }

Field setFlagOf(Role role) {
  return role == Role::Bias ? Field::SetBias : (role == Role::A ? Field::SetA : Field::SetB);
}

std::string contrast(const std::string& asked, const std::string& got) {
  return fmt::format("the caller asked for {}, and the engine has {}", asked, got);
}
std::string show(bool flag) { return flag ? "true" : "false"; }
std::string show(Shape shape) { return fmt::format("{} x {} x {}", shape.m, shape.n, shape.k); }
std::string show(OrgShape org) { return fmt::format("({}, {}, {}, {}, {})", org.m, org.n, org.ka, org.kb, org.kc); }
std::string show(BatchCounts counts) { return fmt::format("{} and {}", counts.a, counts.b); }
std::string show(std::optional<uint64_t> word) { return word ? fmt::format("{:#x}", *word) : "none"; }
std::string show(WriteMode mode) {
  return fmt::format("enAtomic={}, enSequentialWrite={}", ordinal(mode.atomic), mode.sequential);
}
std::string show(const BatchOptions& options) {
  return fmt::format("{}, enPartialSum={}, strides {}, {}, {}", show(options.write), options.partialSum,
                     options.strides.a, options.strides.b, options.strides.c);
}

/// The one setting that a shared service keeps for each core, and so loses in a way of its own.
constexpr std::string_view kOrgShape = "the org shape";

OrgShape spelledOut(OrgShape org) { return {org.m, org.n, org.ka, org.kb, org.pitchOfC()}; }

}  // namespace

IterateCheck::IterateCheck(const Watched& watched, Ledger& ledger) : watched_(watched), ledger_(ledger) {
  EngineSignals& signals = watched.cube.signals;
  signals.iterating.connect<&IterateCheck::onIterating>(this);
  signals.fetching.connect<&IterateCheck::onFetching>(this);
  signals.batching.connect<&IterateCheck::onBatching>(this);
  signals.misused.connect<&IterateCheck::onMisused>(this);
  signals.takenOver.connect<&IterateCheck::onTakenOver>(this);
  ledger.done.connect<&IterateCheck::onDone>(this);
}

void IterateCheck::lost(std::string_view setting, const std::string& detail, CodeSite site) {
  const Posted& posted = *ledger_.inHand();
  const bool shared = watched_.scenario.object(posted.instance).signature.isShared();
  watched_.reportHere(
      CoreId::Aic,
      {.check = Check::IterateSettingLost,
       .subject = Subject::ofSetting(setting, name(*posted.function), shared && setting == kOrgShape),
       .message = fmt::format("{} goes ahead without {} of its call: {}.", name(*posted.function), setting, detail),
       .site = site});
}

void IterateCheck::onIterating(const Engine& engine, bool partialSum) {
  const Request* request = ledger_.request();
  if (request == nullptr || tilesComputed_++ != 0) {
    return;
  }
  compareSettings(engine, *request, 0);
  if (partialSum != request->partialSum) {
    lost("enPartialSum", contrast(show(request->partialSum), show(partialSum)), {});
  }
}

void IterateCheck::onFetching(const Engine& engine, TensorView view, WriteMode mode) {
  const Request* request = ledger_.request();
  if (request == nullptr || !request->output || !request->asked.tiling) {
    return;
  }
  if (mode != request->write) {
    lost("the write mode", contrast(show(request->write), show(mode)), {});
  }
  const Tiling& tiling = *request->asked.tiling;
  compareAddress(engine, Role::C, view, *request->output,
                 request->write.sequential ? capped(ledger_.resultsIssued(), int64_t{tiling.baseM} * tiling.baseN) : 0);
}

void IterateCheck::onBatching(const Engine& engine, TensorView view, const BatchOptions& options) {
  const Request* request = ledger_.request();
  if (request == nullptr || !request->isBatch()) {
    return;
  }
  compareSettings(engine, *request, ledger_.resultsIssued());
  if (options != request->batch) {
    lost("the batch options", contrast(show(request->batch), show(options)), {});
  }
  if (const std::optional<BatchCounts> counts = engine.settings().batch; counts != request->counts) {
    lost("the batch counts", contrast(show(request->counts), counts ? show(*counts) : "none"),
         siteOf(engine, Setting::Batch));
  }
  if (request->output) {
    compareAddress(engine, Role::C, view, *request->output, loopOffset(*request, Role::C, ledger_.resultsIssued()));
  }
}

void IterateCheck::compareSettings(const Engine& engine, const Request& request, int64_t loop) {
  const EngineSettings& has = engine.settings();
  const Asked& asked = request.asked;
  const CoreId sender = ledger_.inHand()->sender();
  if (!asked.tiling) {
    return;
  }
  if (has.tiling != asked.tiling) {
    const auto wanted = std::bit_cast<TilingWords>(*asked.tiling);
    const auto got = std::bit_cast<TilingWords>(*has.tiling);
    const auto word =
        static_cast<size_t>(std::mismatch(wanted.begin(), wanted.end(), got.begin()).first - wanted.begin());
    lost("the tiling", contrast(fmt::format("{} = {}", tilingFields()[word], wanted[word]), std::to_string(got[word])),
         siteOf(engine, Setting::Tiling));
    return;
  }
  if (has.subBlock != ordinal(sender)) {
    lost("the sub-block index", contrast(std::to_string(ordinal(sender)), std::to_string(has.subBlock)), {});
  }
  if (has.shape != asked.shape) {
    lost("the tail", contrast(show(asked.shape), show(has.shape)), siteOf(engine, Setting::Tail));
  }
  if (spelledOut(has.org) != spelledOut(asked.org)) {
    lost(kOrgShape, contrast(show(asked.org), show(has.org)), siteOf(engine, Setting::OrgShape));
  }
  if (asked.selfDefineData && has.selfDefineData != asked.selfDefineData) {
    lost("SetSelfDefineData", contrast(show(asked.selfDefineData), show(has.selfDefineData)),
         siteOf(engine, Setting::SelfDefineData));
  }
  if (asked.quantMode != QuantMode::Off &&
      (has.quantMode != asked.quantMode ||
       (asked.quantMode == QuantMode::Scalar && has.quantScalar != asked.quantScalar))) {
    const auto describe = [](QuantMode mode, uint64_t word) {
      return mode == QuantMode::Vector ? "a vector"
                                       : show(mode == QuantMode::Scalar ? std::optional(word) : std::nullopt);
    };
    lost("the quantisation",
         contrast(describe(asked.quantMode, asked.quantScalar), describe(has.quantMode, has.quantScalar)),
         siteOf(engine, Setting::Quant));
  } else if (asked.quantMode == QuantMode::Vector) {
    compareAddress(engine, Role::Quant, has.quantVector, asked.quantVector, 0);
  }
  // One cache in L1 serves both cores. The first core's service reserves it.
  const bool ownsCache = sender == CoreId::Aiv0 || request.signature->isShared();
  if (has.sharedCacheReserved != (watched_.tensors.plan().takesTurns(*request.signature) && ownsCache)) {
    // Two subjects, so that code which is known to reserve none is not excused for reserving two.
    lost(has.sharedCacheReserved ? "a second ibShare cache" : "the ibShare cache",
         has.sharedCacheReserved ? "it is reserved twice" : "it is never reserved", {});
  }
  for (const Role role : {Role::A, Role::B, Role::Bias}) {
    compareInput(engine, request, role, loop);
  }
  for (const Role role : kScaleRoles) {
    if (request.signature->isScaled) {
      compareInput(engine, request, role, loop);
    }
  }
}

void IterateCheck::compareInput(const Engine& engine, const Request& request, Role role, int64_t loop) {
  const EngineSettings& has = engine.settings();
  const EngineInput got = role == Role::Bias ? EngineInput{.view = has.bias} : has.*EngineSettings::inputOf(role);
  const AskedInput asked = role == Role::Bias ? AskedInput{.tensor = request.asked.bias} : request.asked.input(role);
  const CodeSite site = siteOf(engine, settingOf(role));
  // The engine drops its bias when a partial sum starts, which is after this look.
  if (role == Role::Bias && request.partialSum && !request.isBatch()) {
    return;
  }
  if (asked.scalar) {
    const ElementType type = request.signature->operand(role).element;
    const auto bits = static_cast<uint64_t>(encode(type, *asked.scalar));
    if (const uint64_t mask = (uint64_t{1} << bitsOf(type)) - 1; !got.scalar || ((*got.scalar ^ bits) & mask) != 0) {
      lost(fmt::format("scalar {}", spell(role)), contrast(show(std::optional(bits)), show(got.scalar)), site);
    }
  } else if (asked.tensor.has_value() != got.view.has_value()) {
    lost(spell(role), contrast(asked.tensor ? "a tensor" : "none", got.view ? "one" : "none"), site);
  } else if (asked.tensor) {
    compareAddress(engine, role, *got.view, *asked.tensor, request.isBatch() ? loopOffset(request, role, loop) : 0);
    compareLength(engine, role, *got.view);
    compareQueueFlag(engine, role, *got.view);
    if (got.transposed != asked.transposed) {
      lost(fmt::format("the transposition of {}", spell(role)), contrast(show(asked.transposed), show(got.transposed)),
           site);
    }
  }
}

void IterateCheck::compareAddress(const Engine& engine, Role role, TensorView view, TensorRef tensor, int64_t offset) {
  const Posted& posted = *ledger_.inHand();
  const Tensor named = watched_.tensors.view(tensor, posted.sender());
  const std::optional<StagedOperand>& staged = posted.staged[ordinal(role)];
  const bool isStaged = named.position == Position::Ub && !(role == Role::C && watched_.machine.launch().usesSsbuf());
  if (isStaged && !staged) {
    return;
  }
  const Address start = isStaged ? staged->range.begin : named.address;
  const Address got = engine.resolve(view);
  if (ledger_.resultsIssued() == 0) {
    firstAddresses_[ordinal(role)] = got;
  }
  if (got == start + bytesOf(named.type, offset)) {
    return;
  }
  const CodeSite site = role == Role::C ? CodeSite::None : siteOf(engine, settingOf(role));
  const bool isKept =
      posted.request->isBatch() && role != Role::C && role != Role::Quant && posted.message.get(setFlagOf(role)) == 0;
  // A service that moves a kept operand from loop to loop has not lost it. Its offsets are at fault.
  if (isKept && got == firstAddresses_[ordinal(role)]) {
    lost("an operand kept from an earlier run",
         fmt::format("the engine has {} at byte {} of its tensor, not at {}", spell(role),
                     static_cast<int64_t>(got - start), bytesOf(named.type, offset)),
         {});
    return;
  }
  if (ledger_.resultsIssued() == 0) {
    const bool otherSpace = (view.space == TensorView::Space::L1) != (named.position == Position::Tscm);
    lost(fmt::format("{} in {}", spell(role), spell(named.position)),
         otherSpace
             ? "the engine gets a tensor in another memory"
             : fmt::format("the engine's address is {} bytes from the caller's", static_cast<int64_t>(got - start)),
         site);
    return;
  }
  const OperandType type = posted.request->signature->operand(role);
  const bool batch = posted.request->isBatch();
  const bool padded = role == Role::C && (type.format != Format::Nd || type.position != Position::Gm);
  watched_.reportHere(
      CoreId::Aic, {.check = Check::ArithOffset,
                    .subject = Subject::ofOperand(spell(role), batch ? spell(type.layout) : "tiles", batch && padded),
                    .message = fmt::format(
                        "For {} {} of {}, the engine gets {} at byte {} of its tensor. The layout puts it at byte {}.",
                        batch ? "loop" : "tile", ledger_.resultsIssued(), name(*posted.function), spell(role),
                        static_cast<int64_t>(got - start), bytesOf(named.type, offset)),
                    .site = site});
}

void IterateCheck::compareLength(const Engine& engine, Role role, TensorView view) {
  const Posted& posted = *ledger_.inHand();

  // A release is built for the device, where such a view has no length. Nor has a message in the SSBuffer any.
  if (view.space != TensorView::Space::L1 || posted.message.get(setFlagOf(role)) == 0 || watched_.isRelease ||
      watched_.machine.launch().usesSsbuf()) {
    return;
  }
  const ElementType type = posted.request->signature->operand(role).element;
  const int64_t elements =
      role == Role::Bias ? posted.request->asked.tiling->singleCoreN
                         : static_cast<int64_t>(posted.message.get(role == Role::A ? Field::SizeA : Field::SizeB));
  // A loop of IterateNBatch may get its share of the tensor, and int4 has a C++ size of one byte.
  for (const int64_t count :
       {elements, elements / (posted.request->isBatch() ? std::max<int64_t>(1, posted.request->results) : 1)}) {
    if (view.bytes == bytesOf(type, count) || view.bytes == bytesOf(type, 1) * static_cast<uint64_t>(count)) {
      return;
    }
  }
  watched_.reportHere(CoreId::Aic, {.check = Check::MemoryViewLength,
                                    .subject = Subject(spell(role)),
                                    .message = fmt::format("The L1 view of {} is {} bytes long, for {} elements of {}.",
                                                           spell(role), view.bytes, elements, spell(type)),
                                    .site = siteOf(engine, settingOf(role))});
}

// The vendor's engine waits for this flag before it reads an input that a vector core has put into TSCM.
void IterateCheck::compareQueueFlag(const Engine& engine, Role role, TensorView view) {
  const OperandType type = engine.signature().operand(role);
  if (!watched_.machine.launch().usesSsbuf() || role == Role::Bias || type.position != Position::Tscm ||
      type.source != Position::Ub) {
    return;
  }
  const uint8_t asked = queueFlagOf(view.address);
  if (const std::optional<uint8_t> got = engine.settings().queueFlags[ordinal(role)]; got != asked) {
    lost(fmt::format("the flag of {}'s queue", spell(role)),
         contrast(std::to_string(asked), got ? std::to_string(*got) : "none"), {});
  }
}

void IterateCheck::onMisused(const Engine& /*engine*/, Misuse misuse) {
  watched_.reportHere(CoreId::Aic, {Check::IterateCallOrder, Subject(describeMisuse(misuse)),
                                    fmt::format("In the engine, {}.", describeMisuse(misuse))});
}

void IterateCheck::onTakenOver(const Engine& loser, const Engine& taker) {
  const bool sameCore = loser.settings().subBlock == taker.settings().subBlock;
  watched_.reportHere(
      CoreId::Aic,
      {Check::IterateTakenOver, "buffers",
       fmt::format("A request computes while {} still holds the cube's buffers for a run that has not ended.",
                   sameCore ? "another object" : "the other core")});
}

void IterateCheck::onDone(const Posted& posted) {
  const int64_t computed = std::exchange(tilesComputed_, 0);
  if (!ledger_.isServing() || !watched_.hasOwnEngine) {
    return;
  }
  compareRegisters(posted);
  if (!posted.function ||
      (!posted.request && posted.function >= Function::Iterate && posted.function <= Function::IterateNBatch)) {
    return;
  }
  const bool oneTile = posted.request && posted.request->isSyncIterate();
  const int64_t owed = posted.request ? resultsOwed(*posted.request) : 0;
  if (ledger_.resultsIssued() != owed || (oneTile && computed != 1)) {
    watched_.findings.add(
        CoreId::Aic,
        {Check::IterateTileCount, Subject(posted.kind()),
         oneTile
             ? fmt::format("A synchronous Iterate computes {} tiles and writes {}. It should compute one and keep it.",
                           computed, ledger_.resultsIssued())
             : fmt::format("{} writes {} results, where the caller asked for {}.", posted.kind(),
                           ledger_.resultsIssued(), owed)});
  }
}

/// The settings that take effect with their own message.
void IterateCheck::compareRegisters(const Posted& posted) {
  if (posted.function == Function::SetHf32 && posted.hf32) {
    const Hf32 asked = *posted.hf32;
    if (const Hf32 got = watched_.cube.unit.hf32(); got != asked) {
      const auto describe = [](Hf32 hf32) {
        return fmt::format("enableHF32={}, transMode={:d}", hf32.enabled, hf32.tiesAway);
      };
      lost("the HF32 mode", contrast(describe(asked), describe(got)), {});
    }
  } else if (posted.function == Function::SetUserDefInfo && posted.userDefInfo) {
    const uint64_t asked = *posted.userDefInfo;
    if (std::none_of(engines_.begin(), engines_.end(), [&](const Engine* engine) {
          return engine->settings().userDefInfo == asked && engine->settings().subBlock == ordinal(posted.sender());
        })) {
      lost("the pointer", fmt::format("{:#x} does not reach the engine", asked), {});
    }
  }
}

}  // namespace kfcheck
