// The model against the figures of docs/protocol.md, and its two clients against each other.
#include "harness/sim/arena.h"
#include "model/queue/model_transport.h"
#include "tests/support/trials.h"

namespace kfcheck {
namespace {

TEST(Message, HasItsFieldsAtTheDocumentedBytes) {
  const WireFormat& wire = modelWireFormat();
  EXPECT_EQ(wire.messageBytes, 128);
  const std::map<Field, uint32_t> offsets{{Field::Head, 0},          {Field::Mark, 4},
                                          {Field::Atomic, 8},        {Field::OrgM, 8},
                                          {Field::TailM, 12},        {Field::SizeA, 24},
                                          {Field::AddressA, 32},     {Field::AddressBias, 56},
                                          {Field::AddressQuant, 64}, {Field::SelfDefineData, 120}};
  for (const auto& [field, offset] : offsets) {
    EXPECT_EQ(spanOf(wire, field).first, 8 * offset) << name(field);
  }
}

TEST(Message, AFieldKeepsItsNeighbours) {
  Message message(modelWireFormat());
  message.set(Field::Atomic, 0xFFFF);
  message.set(Field::TransposeA, 1);
  EXPECT_EQ(message.get(Field::Atomic), 0xFF);
  EXPECT_EQ(message.get(Field::Sequential), 0);
  EXPECT_EQ(message.get(Field::TransposeA), 1);
}

TEST(Ring, RetreatUndoesAdvanceInEverySlot) {
  for (const uint32_t slots : {2U, 8U, 255U, 256U}) {
    RingCursor cursor = RingCursor::at({4096});
    for (uint32_t step = 0; step < 2 * slots; ++step) {
      const Address expected{4096 + step % slots * 128};
      advance(cursor, slots);
      retreat(cursor, slots);
      EXPECT_EQ(cursor.slot, expected);
      advance(cursor, slots);
    }
  }
}

TEST(Workspace, ABlockOwnsTwoIndicesAtEitherRatio) {
  for (const uint32_t ratio : {1U, 2U}) {
    const WorkspaceLayout layout(ModelTransport(Chip::Ascend3510, ratio, 64).limits());
    EXPECT_EQ(layout.rings({3, CoreId::Aiv0}), 6 * 128 * 128);
    EXPECT_EQ(layout.releaseWord({}), 72 * (128 * 128 + 8 * 64));
    EXPECT_EQ(layout.staging({1, CoreId::Aiv0}) - layout.staging({}), 2 * 262144);
  }
}

TEST(Memory, ACaseTouchesOnlyWhatItUses) {
  ASSERT_THAT(trialOnModel(fromCorpus("features/ibshare-b"), 1), Gives("pass"));
  ASSERT_THAT(trialOnModel(fromCorpus("features/idle-cores"), 1), Gives("pass"));
  // Of the 20 MB workspace: two rings of 64 slots of two lines, and a release word, for each of two cores.
  EXPECT_EQ(Arena::memory().touchedLines(), 2 * (2 * 64 * 2 + 1));
}

TEST(Memory, AWriteLeavesTheGarbageOnBothSidesOfIt) {
  Memory& memory = Arena::memory();
  const Range lines{Arena::kWorkspace.begin, 4 * kCacheLineBytes};
  const auto contents = [&] {
    const std::span<const std::byte> bytes = memory.read(lines);
    return std::vector<std::byte>(bytes.begin(), bytes.end());
  };
  for (const auto& [offset, bytes] : {std::pair(0U, 64U), {0U, 63U}, {1U, 63U}, {1U, 128U}, {63U, 66U}, {64U, 191U}}) {
    memory.reset(1);
    std::vector<std::byte> expected = contents();
    std::fill_n(expected.begin() + offset, bytes, std::byte{7});
    // What an earlier case left must not show through.
    memory.write(lines.begin, std::vector<std::byte>(lines.bytes), {});

    memory.reset(1);
    memory.write(lines.begin + offset, std::vector(bytes, std::byte{7}), {});
    EXPECT_EQ(contents(), expected) << bytes << " bytes at " << offset;
  }
}

TEST(Memory, AResetWritesNothingAndLeavesSeededGarbage) {
  Memory& memory = Arena::memory();
  const Range line{Arena::kWorkspace.begin, kCacheLineBytes};
  const auto contentsAfterReset = [&](uint64_t seed) {
    memory.reset(seed);
    EXPECT_EQ(memory.touchedLines(), 0);
    const std::span<const std::byte> bytes = memory.read(line);
    std::vector<std::byte> contents(bytes.begin(), bytes.end());
    memory.write(line.begin, std::vector<std::byte>(line.bytes), {});
    EXPECT_EQ(memory.touchedLines(), 1);
    return contents;
  };
  const std::vector<std::byte> first = contentsAfterReset(1);
  EXPECT_NE(first, std::vector<std::byte>(line.bytes));
  EXPECT_NE(contentsAfterReset(2), first);
  EXPECT_EQ(contentsAfterReset(1), first);
}

TEST(Client, StartsUpAndQuitsOnEveryMachine) {
  Scenario scenario = fromCorpus("features/b-in-ub");
  for (const Chip chip : {Chip::Ascend2201, Chip::Ascend3510}) {
    for (const uint32_t ratio : {1U, 2U}) {
      for (const uint32_t block : {0U, 1U, profile(chip).maxBlocks - 1}) {
        scenario.launch = {.chip = chip, .ratio = ratio, .mixNum = ratio};
        scenario.launch.block = block;
        EXPECT_THAT(trialOnModel(scenario), Gives("pass"));
      }
    }
  }
}

TEST(Client, AQuirkIsNamedAndTheIntendedClientIsFreeOfIt) {
  const std::map<Quirk, std::string> scenarios{{Quirk::SettersShareMessage, "quirks/q02-setter-wipes-operands"},
                                               {Quirk::WrapNeverFindsRoom, "examples/staging-wrap"},
                                               {Quirk::ReleaseWordAmbiguous, "quirks/q05-release-word-ambiguous"},
                                               {Quirk::MarkStartsAtZero, "quirks/q06-mark-starts-at-zero"},
                                               {Quirk::TailsNotMerged, "quirks/q11-tails-not-merged"},
                                               {Quirk::CopyReservesTooLittle, "quirks/q13-copy-reserves-too-little"},
                                               {Quirk::LocalResultMishandled, "quirks/q14-tscm-result-pulled"}};
  for (const auto& [quirk, name] : scenarios) {
    Scenario scenario = fromCorpus(name);
    const Finding finding = findingOf(trialOnModel(scenario), scenario.expect);
    EXPECT_EQ(finding.quirk, quirk) << name;
    EXPECT_EQ(finding.blame, Blame::Implementation) << name;
    scenario.client = ClientKind::Intended;
    EXPECT_THAT(trialOnModel(scenario), Gives("pass")) << name;
  }
}

TEST(Client, TheIntendedOnePassesWhateverTheShippedOnePasses) {
  for (const char* folder : {"corpus/calls", "corpus/features"}) {
    for (const auto& entry : std::filesystem::directory_iterator(sourceDir() / folder)) {
      Scenario scenario = loadScenario(entry.path());
      scenario.client = ClientKind::Intended;
      EXPECT_THAT(trialOnModel(scenario, 4), Gives("pass")) << scenario.file;
    }
  }
}

TEST(Simulator, ASeedFixesTheSchedule) {
  ModelTarget model;
  Runner runner(model);
  const Scenario scenario = fromCorpus("features/ring-wrap");
  const Case prepared = runner.prepare(scenario);
  for (const Policy policy : {Policy::Random, Policy::Pct}) {
    std::set<int64_t> lengths;
    for (uint64_t seed = 0; seed < 8; ++seed) {
      const int64_t steps = runner.run(prepared, 1, Schedule{policy, seed}).steps;
      EXPECT_EQ(runner.run(prepared, 1, Schedule{policy, seed}).steps, steps);
      lengths.insert(steps);
    }
    EXPECT_GT(lengths.size(), 1);
  }
}

}  // namespace
}  // namespace kfcheck
