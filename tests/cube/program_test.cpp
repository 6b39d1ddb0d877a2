// Cube programs: their text, their verdicts, and the generated ones.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "harness/cube/cube_numbers.h"
#include "harness/cube/expectation.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "model/cube/conversions.h"
#include "properties/cube/cube_generator.h"
#include "properties/cube/known_answers.h"
#include "tests/cube/cube_fixture.h"
#include "tests/cube/generated_programs.h"
#include "tests/support/files.h"

namespace kfcheck {
namespace {

/// The calls start on line 7.
Scenario programOf(const std::string& calls) {
  return parseScenario(R"([tensor]
x = { type = "half", values = [1, 2, 3, 4] }
y = { type = "half", elements = 4 }
x1 = { pos = "A1", type = "half", elements = 256 }
[calls]
aic = """
)" + calls + R"(""")",
                       "test.toml");
}

std::string errorOf(const std::string& calls) {
  try {
    runCubeProgram(programOf(calls), nullptr, 0);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(CubeProgram, TheCorpusGivesItsVerdictsAndPrintsBack) {
  for (const auto& file : std::filesystem::directory_iterator(sourceDir() / "corpus/cube")) {
    const Scenario scenario = loadScenario(file.path());
    const Scenario reread = parseScenario(printScenario(scenario), "printed.toml");
    EXPECT_EQ(printScenario(reread), printScenario(scenario));
    const std::vector<Finding> findings = runCubeProgram(reread, nullptr, 1).findings;
    EXPECT_LE(findings.size(), 1) << "one cause is one finding";
    EXPECT_EQ(findings.empty() ? "pass" : name(findings[0].check), scenario.expect)
        << file.path() << (findings.empty() ? "" : findings[0].message);
  }
}

TEST(CubeProgram, TakesTheVendorsFixpipeParamsV220) {
  const auto checksOf = [](const std::string& output) {
    const Scenario scenario = parseScenario(R"toml(chip = "2201"
[tensor]
a = { type = "half", elements = 768 }
f = { type = "float", elements = 2048 }
h = { type = "half", elements = 2048 }
q = { type = "int8", elements = 2048 }
a1 = { pos = "A1", type = "half", elements = 768 }
a2 = { pos = "A2", type = "half", elements = 256 }
b2 = { pos = "B2", type = "half", elements = 768 }
c0 = { pos = "CO1", type = "float", elements = 768 }
[calls]
aic = """
DataCopy(a1, a)
LoadData(a2, a1, LoadData2DParams{repeatTimes=1, srcStride=1})
LoadData(b2, a1, LoadData2DParams{repeatTimes=3, srcStride=1})
Mmad(c0, a2, b2, MmadParams{m=16, n=48, k=16})
)toml" + output + R"(""")",
                                            "test.toml");
    const CubeOutcome outcome = runCubeProgram(parseScenario(printScenario(scenario), "printed.toml"), nullptr, 1);
    return outcome.findings.empty() ? fmt::format("{} executed", outcome.executed)
                                    : std::string(name(outcome.findings[0].check));
  };
  for (const char* output :
       {"Fixpipe(f, c0, FixpipeParamsV220(41, 13, 16, 50, true))",
        "Fixpipe(h, c0, FixpipeParamsV220(16, 16, 16, 16, false, QuantMode_t::F322F16, 0, 3, 1, 300, 0))",
        "Fixpipe<float, float, CFG_NZ>(f, c0, FixpipeParamsV220{nSize=48, mSize=9, srcStride=16, dstStride=20})",
        "Fixpipe<float, float, CFG_NZ>(f, c0, FixpipeParamsV220(24, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, 0, true))",
        ("Fixpipe<int8_t, float, CFG_NZ>(q, c0, "
         "FixpipeParamsV220(48, 16, 16, 16, false, QF322B8_PRE, 0x40003F800000, 1, 0, 0, 0))")}) {
    EXPECT_EQ(checksOf(output), "5 executed") << output;
  }
  EXPECT_EQ(checksOf("Fixpipe(h, c0, FixpipeParamsV220(48, 16, 16, 48, false))"), "cube.type");
  EXPECT_EQ(checksOf("Fixpipe(f, c0, FixpipeParamsV220(48, 16, 16, 32, false))"), "cube.overlap");
}

TEST(CubeProgram, LeavesItsOutputInGm) {
  const CubeOutcome outcome = runCubeProgram(
      programOf("InitConstValue(x1, InitConstValueParams<half>{.repeatTimes = 1, .blockNum = 1, .initValue = -2.5f});\n"
                "PipeBarrier<PIPE_ALL>(); DataCopy(x1, x[2]); DataCopy(y, x1)"),
      nullptr, 0);
  EXPECT_THAT(outcome.findings, testing::IsEmpty());
  std::array<float, 4> values{};
  decodeRun(outcome.tensors[1].bytes, ElementType::Half, 0, values);
  EXPECT_THAT(values, testing::ElementsAre(3, 4, -2.5, -2.5));
}

TEST(CubeProgram, AFindingNamesItsStatementAndField) {
  const std::vector<Finding> findings =
      runCubeProgram(programOf("\nLoadData(x1, x, LoadData2DParams{repeatTimes=300})"), nullptr, 0).findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].check, Check::CubeRange);
  EXPECT_EQ(findings[0].place.line, 8);
  EXPECT_EQ(findings[0].message, "In LoadData, repeatTimes is 300; its range is 0 to 255.");
}

TEST(CubeProgram, BadTextNamesItsLineAndCause) {
  using testing::HasSubstr;
  EXPECT_THAT(errorOf("\nMmda(x)"), testing::AllOf(HasSubstr("test.toml:8"), HasSubstr("'Mmad'")));
  EXPECT_THAT(errorOf("DataCopy(x1, z)"), HasSubstr("[tensor.z]"));
  EXPECT_THAT(errorOf("LoadData(x1, x, LoadData2DParams{repeatTime=1})"), HasSubstr("'repeatTimes'"));
  EXPECT_THAT(errorOf("LoadData(x1, x, LoadData2DParams(1, 2))"), HasSubstr("no constructor with 2 values"));
  EXPECT_THAT(errorOf("LoadData(x1, x, MmadParams{})"), HasSubstr("fit no form of LoadData"));
  EXPECT_THAT(errorOf("Fixpipe(y, x1, m=1.5)"), HasSubstr("m takes an integer"));
  EXPECT_THAT(errorOf("SetFmatrix(1, 1, {1, 2})"), HasSubstr("four values"));
  EXPECT_THAT(errorOf("for i in 0..2 { Read(x[1 / i]) }"), HasSubstr("divides by zero"));
  EXPECT_THAT(errorOf("repeat 2000000 {}"), HasSubstr("limit"));
}

TEST(CubeReference, SeesAWrongOrAnExtraElement) {
  CubeBench bench(Chip::Ascend2201);
  const CubeCall call{
      CubeOp::Load2d,
      {bench.state.view(Space::L0a, DataType::Int32), bench.withBits(Space::L1, DataType::Int32, 128, identity)},
      {{{0, 1}}}};
  const auto afterWriting = [&](int64_t index) {
    Expectation expectation(bench.state, call);
    execute(bench.state, call);
    bench.withBits(Space::L0a, DataType::Int32, 8, identity, 4 * index);
    return expectation.mismatch();
  };
  EXPECT_EQ(afterWriting(0), std::nullopt);
  EXPECT_EQ(afterWriting(8), "element 8 of the destination is 0, and should be 8");
  EXPECT_EQ(afterWriting(128), "element 128 of the destination is 0, and should be undefined");
}

TEST(CubeReference, ReadsEveryMinifloatAsTheInstructionsDo) {
  for (size_t index = ordinal(DataType::Fp8E4m3); index < kDataTypeCount; ++index) {
    const auto type = static_cast<DataType>(index);
    for (uint64_t code = 0; code < uint64_t{1} << bitsOf(type); ++code) {
      const double value = minifloatValue(type, static_cast<uint8_t>(code));
      ASSERT_THAT(valueOf(type, Bits{code}), testing::NanSensitiveDoubleEq(value)) << name(type) << " " << code;
      ASSERT_THAT(valueOf(type, encode(type, value).value()), testing::NanSensitiveDoubleEq(value));
    }
  }
}

TEST(CubeProperty, GeneratedProgramsAgreeWithTheReference) {
  int64_t executed = 0;
  int64_t refused = 0;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    const Scenario scenario = generatedProgram(seed);
    const CubeOutcome outcome =
        runCubeProgram(seed % 8 == 0 ? parseScenario(printScenario(scenario), "") : scenario, nullptr, seed);
    for (const Finding& finding : outcome.findings) {
      ASSERT_EQ(finding.blame, Blame::Caller) << finding.message << "\n" << printScenario(scenario);
    }
    executed += outcome.executed;
    refused += outcome.refused;
  }
  EXPECT_GT(executed, refused);
  EXPECT_GT(refused, 1000);
}

void expectKnownAnswers(rc::Gen<KnownAnswer> (*programs)(Chip)) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Chip chip = seed % 2 == 0 ? Chip::Ascend2201 : Chip::Ascend3510;
    const KnownAnswer known = programs(chip)(rc::Random({seed, 0, 0, 0})).value();
    for (const Finding& finding : judgeKnownAnswer(known, nullptr)) {
      FAIL() << finding.message << "\n" << printScenario(known.scenario);
    }
  }
}

TEST(CubeProperty, Img2colThenMmadIsAConvolution) { expectKnownAnswers(convolutions); }
TEST(CubeProperty, LoadsAndTransposesRoundTrip) { expectKnownAnswers(roundTrips); }

}  // namespace
}  // namespace kfcheck
