// Scenario files: what they mean, what is said of bad ones, and the data that they bring.
#include <fmt/format.h>

#include <random>

#include "harness/scenario/text/npy.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/scenario/vocabulary.h"
#include "tests/support/trials.h"

namespace kfcheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

/// Six lines.
constexpr std::string_view kObject = R"([[matmul]]
name = "mm"
a = "float"
b = "float"
c = "float"
tiling = { M = 3, N = 5, Ka = 70 }
)";
constexpr std::string_view kProduct = "mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll(c)";

/// The calls start on line 9.
std::string withCalls(std::string_view calls, std::string_view rest = "") {
  return fmt::format("{}[calls]\naiv0 = '''\n{}\n'''\n{}", kObject, calls, rest);
}

std::string replaced(std::string_view from, std::string_view to) {
  std::string text = withCalls(kProduct);
  return text.replace(text.find(from), from.size(), to);
}

struct BadFile {
  std::string text;
  int line;
  std::string cause;
};

void expectRefused(const std::vector<BadFile>& files) {
  for (const BadFile& file : files) {
    EXPECT_THAT(inputErrorOf([&] { trialOnModel(parseScenario(file.text, "bad.toml"), 1); }),
                AllOf(StartsWith(fmt::format("bad.toml:{}: ", file.line)), HasSubstr(file.cause)))
        << file.text;
  }
}

TEST(BadScenario, ItsSetUpIsRefusedWithLineAndCause) {
  expectRefused({{"version = 2\n" + withCalls(""), 1, "version 2"},
                 {"\nchip = '910'\n" + withCalls(""), 2, "910"},
                 {"ratio = 3\n" + withCalls(""), 1, "ratio"},
                 {"clinet = 'shipped'\n" + withCalls(""), 1, "'client'"},
                 {"defines.MAX_MSG_COUNT = 1\n" + withCalls(""), 1, "limit"},
                 {"defines.X = '1; int y'\n" + withCalls(""), 1, "single word"},
                 {replaced("\"mm\"", "\"mm"), 2, "string"},
                 {replaced("a = \"float\"", "a = 'flaot'"), 3, "'float'"},
                 {replaced("b = \"float\"\n", ""), 1, "'b'"},
                 {replaced("tiling", "config = 'GetMDLConfig(true)'\ntiling"), 6, "are not read"},
                 {replaced("M = 3", "baseMM = 3"), 6, "'baseM'"},
                 {replaced("M = 3", "M = 3000000000"), 6, "M"},
                 {replaced("[calls]", std::string(kObject) + "[calls]"), 7, "already an object"},
                 {withCalls(kProduct, "[tensor.a]\nfile = 'absent.npy'"), 12, "absent.npy"},
                 {withCalls(kProduct, "[tensor.a]\nelements = 3\nvalues = [1, 2]"), 11, "2 are given"}});
}

TEST(BadScenario, ItsCallsAreRefusedWithLineAndCause) {
  expectRefused({{withCalls("mm.End()\nmm.IterateAl(c)"), 10, "'IterateAll'"},
                 {withCalls("nn.End()"), 9, "'nn'"},
                 {withCalls("mm.IterateAll(c, waitIterateAl=true)"), 9, "'waitIterateAll'"},
                 {withCalls("mm.IterateBatch(c, 1)"), 9, "batchB is missing"},
                 {withCalls("mm.SetTensorA(a, 2)"), 9, "true or false"},
                 {withCalls("mm.Init(Kc=4)"), 9, "tiling field"},
                 {withCalls("mm.SetBatchNum(2, 2)"), 9, "carry the counts"},
                 {withCalls("repeat 2 {\nmm.End()"), 9, "never closed"},
                 {withCalls("while (mm.End()) {}"), 9, "only Iterate"},
                 {withCalls("mm.SetTail(1 / 0)"), 9, "divides by zero"},
                 {withCalls("mm.SetTensorA(a)\nmm.SetQuantVector(a)"), 10, "'a' holds float"},
                 {withCalls("Read(nothing)"), 9, "type of 'nothing'"}});
}

TEST(BadScenario, OneThatWouldNotEndOrFitIsRefused) {
  expectRefused({{withCalls("repeat 1000000000 { repeat 1000000000 {} }"), 9, "limit"},
                 {withCalls(fmt::format("mm.SetTail(2000000000, 2000000000); {}", kProduct)), 9, "limit"},
                 {withCalls(fmt::format("mm.SetOrgShape(1, 2000000000, 70); {}", kProduct)), 9, "limit"},
                 {withCalls("mm.SetTail(" + std::string(100'000, '(')), 9, "limit"}});
}

TEST(BadScenario, ARealNameThatIsNotModelledIsRefusedAsThat) {
  for (const std::string& text :
       {"chip = 'Ascend310P3'\n" + withCalls(""), replaced("tiling", "config.intraBlockPartSum = true\ntiling"),
        replaced("a = \"float\"", "a = 'int16_t'"), withCalls("mm.SetSparseIndex(a)"), withCalls("Muls(a, a, 2)")}) {
    EXPECT_THAT(inputErrorOf([&] { parseScenario(text, "real.toml"); }),
                AllOf(HasSubstr("not modelled"), testing::Not(HasSubstr("did you mean"))))
        << text;
  }
}

TEST(Scenario, AFieldThatOnlyTunesSpeedIsKept) {
  const Scenario scenario = parseScenario(
      replaced("tiling", "config = { enUnitFlag = false, doMTE2Preload = 2, isPartialOutput = false }\ntiling"),
      "tuned.toml");
  const Scenario again = parseScenario(printScenario(scenario), "again.toml");
  EXPECT_THAT(
      givenOptions(again.objects.front().signature.config),
      testing::ElementsAre(testing::FieldsAre("doMTE2Preload", "2"), testing::FieldsAre("enUnitFlag", "false")));
}

TEST(Scenario, ATilingComesFromAHostsFile) {
  const ObjectDecl written = parseScenario(withCalls(kProduct), "written.toml").objects.front();
  const Tiling tiling = written.tiling.complete(written.signature);
  const TempDir folder;
  folder.write("t.bin", "head" + std::string(reinterpret_cast<const char*>(&tiling), sizeof tiling));
  const auto load = [&](const char* value) {
    const ObjectDecl object =
        loadScenario(folder.write("t.toml", replaced("{ M = 3, N = 5, Ka = 70 }", value))).objects.front();
    return object.tiling.complete(object.signature);
  };
  EXPECT_EQ(load("{ file = 't.bin', offset = 4 }").Ka, 70);
  EXPECT_EQ(load("{ file = 't.bin', offset = 4, Ka = 80 }").Ka, 80);
  EXPECT_THAT(inputErrorOf([&] { load("'t.bin'"); }), HasSubstr("give its `offset`"));
}

TEST(Scenario, DefaultsAreTheDocumentedOnes) {
  const Scenario scenario = parseScenario(withCalls(kProduct), "plain.toml");
  EXPECT_EQ(scenario.launch.chip, Chip::Ascend3510);
  EXPECT_EQ(scenario.launch.ratio, 2);
  EXPECT_EQ(scenario.client, ClientKind::Shipped);
  const ObjectDecl& object = scenario.objects.front();
  const Tiling tiling = object.tiling.complete(object.signature);
  EXPECT_EQ(object.signature.bias.element, ElementType::Float);
  EXPECT_EQ(std::tie(tiling.Kb, tiling.singleCoreM, tiling.singleCoreK, tiling.baseM, tiling.depthA1, tiling.isBias),
            std::tuple(70, 3, 70, 16, 1, 0));
}

TEST(Scenario, TheSpellingsOfAKernelMeanTheSame) {
  const auto meaning = [](const std::string& text) { return printScenario(parseScenario(text, "spelled.toml")); };
  EXPECT_EQ(meaning(withCalls("mm.template IterateAll<false>(c[0x10], 0, false, true); // Later.")),
            meaning(withCalls("mm.IterateAll<false>(c[2 * 8], waitIterateAll=true)")));
  EXPECT_EQ(meaning("chip = 'Ascend910B4-1'\n" + withCalls("")), meaning("chip = '2201'\n" + withCalls("")));
  EXPECT_EQ(meaning("chip = 'ascend950pr_9599'\n" + withCalls("")), meaning("chip = '3510'\n" + withCalls("")));
  EXPECT_EQ(meaning(replaced("tiling", "config = 'GetMDLConfig()'\ntiling")),
            meaning(replaced("tiling", "config = 'MDL'\ntiling")));
  EXPECT_EQ(meaning(replaced("a = \"float\"", "a = { type = 'float_t', pos = 'TPosition::VECIN', format = 'nd' }")),
            meaning(replaced("a = \"float\"", "a = { type = 'float', pos = 'UB' }")));
}

class KeepsLastTensor : public Spectator {
 public:
  void end(const Watched& watched, Checkers& /*checkers*/) override {
    const std::span<const std::byte> bytes = watched.tensors.bytes(watched.tensors.plan().instances.size() - 1);
    values.resize(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
  }
  std::vector<float> values;
};

TEST(Data, GeneralFloatsComeFromNpyAndBinFiles) {
  std::mt19937 random(1);
  const auto draw = [&](size_t count) {
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), [&] { return std::normal_distribution<float>()(random); });
    return values;
  };
  constexpr size_t kM = 3;
  constexpr size_t kN = 5;
  constexpr size_t kK = 70;
  const std::vector<float> a = draw(kM * kK);
  const std::vector<float> b = draw(kK * kN);
  const TempDir folder;
  folder.write("a.npy", formatNpy("<f4", std::ssize(a), std::as_bytes(std::span(a))));
  folder.write("data/b.bin", {reinterpret_cast<const char*>(b.data()), b.size() * sizeof(float)});
  const Scenario scenario = loadScenario(
      folder.write("data.toml", withCalls(kProduct, "[tensor.a]\nfile = 'a.npy'\n[tensor.b]\nfile = 'data/b.bin'")));

  ModelTarget model;
  Runner runner(model);
  KeepsLastTensor c;
  EXPECT_THAT(runTrial(runner, scenario, {.schedules = 1, .spectator = &c}), Gives("pass"));
  ASSERT_EQ(c.values.size(), kM * kN);
  for (size_t element = 0; element < c.values.size(); ++element) {
    double sum = 0;
    for (size_t k = 0; k < kK; ++k) {
      sum += double{a[element / kN * kK + k]} * b[k * kN + element % kN];
    }
    EXPECT_NEAR(c.values[element], sum, 1e-4);
  }
}

TEST(Data, ADamagedOrShortFileIsNamed) {
  const TempDir folder;
  const auto runWith = [&](const char* name, const std::string& bytes) {
    folder.write(name, bytes);
    return trialOnModel(
        loadScenario(folder.write("data.toml", withCalls(kProduct, fmt::format("[tensor.a]\nfile = '{}'", name)))));
  };
  const std::string npy = formatNpy("<f4", 4, std::vector<std::byte>(16));
  EXPECT_THAT(inputErrorOf([&] { runWith("cut.npy", npy.substr(0, npy.size() - 1)); }),
              AllOf(HasSubstr("data.toml:12:"), HasSubstr("cut.npy")));
  EXPECT_THAT(inputErrorOf([&] { runWith("odd.bin", "12345"); }),
              AllOf(HasSubstr("data.toml:11:"), HasSubstr("5 bytes")));
  EXPECT_THAT(runWith("short.npy", npy), Gives("contract.C19"));
}

/// A is 3 x 70.
template <class Element>
std::string npyOfA(const char* type, Element value, std::string_view shape = "(3, 70)") {
  const std::vector<Element> values(210, value);
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}}}\n", type, shape);
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Element));
}

/// The first element of C, for a B of ones.
float productWith(const char* type, const char* name, const std::string& bytes, const char* keys = "") {
  const TempDir folder;
  folder.write(name, bytes);
  const std::string text = fmt::format(
      "tensor.a = {{ file = '{}' {} }}\ntensor.b.values = [{}]\n{}", name, keys, fmt::join(std::vector(350, 1), ","),
      replaced("a = \"float\"\nb = \"float\"", fmt::format("a = '{0}'\nb = '{0}'", type)));
  ModelTarget model;
  Runner runner(model);
  KeepsLastTensor c;
  EXPECT_THAT(runTrial(runner, loadScenario(folder.write("data.toml", text)), {.schedules = 1, .spectator = &c}),
              Gives("pass"));
  return c.values.at(0);
}

TEST(Data, AnArrayGivesItsNumbersOrTheBitsOfBfloat16) {
  constexpr uint16_t kTwoInBfloat16 = 0x4000;
  EXPECT_EQ(productWith("half", "a.npy", npyOfA("<f8", 2.0)), 140);
  EXPECT_EQ(productWith("half", "a.npy", npyOfA("|b1", uint8_t{1})), 70);
  EXPECT_EQ(productWith("bfloat16", "a.npy", npyOfA("<u2", kTwoInBfloat16)), 140);
  EXPECT_EQ(productWith("bfloat16", "a.npy", npyOfA("<V2", kTwoInBfloat16)), 140);
  EXPECT_EQ(productWith("bfloat16", "a.npy", npyOfA("<i2", int16_t{2})), 140);
  EXPECT_EQ(productWith("half", "a.npy", npyOfA("<f4", 2.0F, "(70, 3)"), ", elements = 210"), 140);
}

TEST(Data, WhatWouldBeMisreadIsRefused) {
  const auto refusal = [](const char* name, const std::string& bytes) {
    return inputErrorOf([&] { productWith("half", name, bytes); });
  };
  EXPECT_THAT(refusal("a.npy", npyOfA("<f4", 1e6F)), HasSubstr("half cannot hold"));
  EXPECT_THAT(refusal("a.npy", npyOfA("<f4", 2.0F, "(70, 3)")), HasSubstr("shape (70, 3)"));
  EXPECT_THAT(refusal("a.npy", npyOfA("<V2", uint16_t{1})), HasSubstr("its elements are bfloat16"));
  EXPECT_THAT(refusal("a.bin", std::string(840, '\0')), HasSubstr("210 elements of 32 bits"));
  EXPECT_THAT(refusal("a.npz", std::string(420, '\0')), HasSubstr("zip archive"));
  std::string structured = npyOfA("<f2", uint16_t{1});
  structured.replace(structured.find("'<f2'"), 5, "[(0)]");
  EXPECT_THAT(refusal("a.npy", structured), HasSubstr("structured"));
  EXPECT_THAT(refusal("a.bin", "1.0, 2.0, 3.0, 4.0, 5.0\n"), HasSubstr("text file"));
}

}  // namespace
}  // namespace kfcheck
