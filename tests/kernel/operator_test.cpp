#include <gmock/gmock.h>

#include "harness/kernel/operator/run_operator.h"
#include "harness/kernel/operator/source_scans.h"
#include "harness/scenario/text/npy.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "tests/kernel/kernel_program.h"

namespace kfcheck::kernel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// It scales the second tensor of a list, and then adds a number.
constexpr std::string_view kScaleKernel = R"(
template <bool Adds>
__global__ __aicore__ void scale(__gm__ uint64_t* list, __gm__ uint8_t* bias, int32_t addend, __gm__ DTYPE_Y* y,
                                 __gm__ uint8_t* workspace, __gm__ uint8_t* tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  KERNEL_TASK_TYPE(7, KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA(data, tiling);
  GET_TILING_DATA_MEMBER(ScaleTiling, split, split, tiling);
  if (!TILING_KEY_IS(7) || bias != nullptr || workspace == nullptr) return;
  auto* x = (__gm__ DTYPE_X*)list[list[0] / 8 + 1];
  auto* halves = (__ubuf__ half*)0;
  auto* floats = (__ubuf__ float*)256;
  const int first = split.firsts[get_block_idx()];
  copy_gm_to_ubuf(halves, x + first, 0, 1, 1, 0, 0);  // LOAD
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  set_mask_count();
  set_vector_mask(0, 16);
  vmuls(halves, halves, (half)(float)bfloat16_t(data.factor), 1, 1, 1, 8, 8);
  vconv_f162f32(floats, halves, 1, 1, 1, 8, 4);
  vadds(floats, floats, Adds ? addend : 0, 1, 1, 1, 8, 8);
  set_mask_norm();
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  copy_ubuf_to_gm(y + first, floats, 0, 1, 2, 0, 0);  // STORE
}

// A name in a template means what it meant there.
namespace later { int bias; }
int bias;
template <class T> int early() { return bias; }
using namespace later;
int late() { return early<int>(); }
)";

constexpr std::string_view kScaleHeader = R"(#include "missing/framework.h"
constexpr int BLOCKS = 2;
BEGIN_TILING_DATA_DEF(Split)
TILING_DATA_FIELD_DEF_ARR(uint8_t, BLOCKS, firsts);
END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF(float, factor);  // TILING_DATA_FIELD_DEF(int, dropped);
TILING_DATA_FIELD_DEF_STRUCT(Split, split);
END_TILING_DATA_DEF;
)";

constexpr std::string_view kScaleFile = R"(source = "scale.cpp"
entry = "scale"
template_arguments = [true]
blocks = 2
tiling_key = 7
workspace = 0
argument = [
  { name = "x", type = "half", list = true, shape = 4 },
  { name = "x", type = "half", list = true, shape = 32, values = 3 },
  { name = "bias", absent = true },
  { name = "addend", type = "int32", value = -1 },
  { name = "y", type = "float", shape = [2, 16], golden = "y.npy", save = "y.bin" },
]
[tiling]
struct = "ScaleTiling"
header = "tiling.h"
fields.factor = 2.001
fields.split.firsts = [0, 16]
)";

class OperatorFile : public testing::Test {
 protected:
  OperatorFile() {
    writeFile(at("scale.cpp"), kScaleKernel);
    writeFile(at("tiling.h"), kScaleHeader);
    const std::vector<double> expected(32, 5);
    writeFile(at("y.npy"), formatNpy("<f8", 32, std::as_bytes(std::span(expected))));
  }

  [[nodiscard]] std::filesystem::path at(std::string_view name) const { return folder_.path() / name; }

  [[nodiscard]] OperatorDescription load(std::string_view from = "", std::string_view to = "") const {
    std::string text(kScaleFile);
    writeFile(at("op.toml"), text.replace(text.find(from), from.size(), to));
    return loadOperator(at("op.toml"));
  }

  [[nodiscard]] Report run(std::string_view from = "", std::string_view to = "", KernelSettings settings = {}) const {
    Report report;
    settings.schedules = 3;
    runOperator(load(from, to), {}, settings, report);
    return report;
  }

  static std::string errorOf(const std::function<void()>& body) {
    try {
      body();
    } catch (const InputError& error) {
      return error.what();
    }
    return "no error";
  }

 private:
  TemporaryFolder folder_{"test"};
};

// One test has all that runs, because a build belongs to the folder of its operator's file.
TEST_F(OperatorFile, RunsTheEntryAndJudgesItsOutput) {
  const Report right = run();
  EXPECT_THAT(right.findings, IsEmpty());
  EXPECT_THAT(right.undecided, IsEmpty());
  EXPECT_THAT(right.notes, testing::Contains(HasSubstr("gives no data for x")));
  const std::vector<float> fives(32, 5);
  EXPECT_EQ(readFile(at("y.bin"), 128), std::string(reinterpret_cast<const char*>(fives.data()), 128));

  const Report wrong = run("value = -1", "value = 1");
  ASSERT_THAT(placesOf(wrong), ElementsAre("result.mismatch:25"));
  EXPECT_THAT(wrong.findings.back().finding.message, testing::StartsWith("y differs from " + at("y.npy").string()));
  const Report outside = run("[0, 16]", "[0, 32]");
  ASSERT_THAT(placesOf(outside), ElementsAre(testing::EndsWith(":14")));
  EXPECT_THAT(outside.findings.back().finding.message, HasSubstr("bytes 64 to 96"));

  // The host aligns a nested struct to 8 bytes.
  writeFile(at("tiling.bin"), std::string("\0\0\0\x40\xFF\xFF\xFF\xFF\x10\0\0\0\0\0\0\0", 16));
  EXPECT_THAT(run("fields.factor = 2.001", "file = 'tiling.bin'").findings, IsEmpty());
  writeFile(at("tiling.bin"), "short");
  EXPECT_THAT(errorOf([&] { (void)run("fields.factor = 2.001", "file = 'tiling.bin'"); }),
              HasSubstr("op.toml:14: the tiling's file has 5 bytes, and ScaleTiling has 16"));
  EXPECT_THAT(errorOf([&] { (void)run("[0, 16]", "[0, 256]"); }),
              HasSubstr("op.toml:18: the field split.firsts[1] cannot hold 256"));
  EXPECT_THAT(errorOf([&] { (void)run("fields.factor", "fields.factr"); }),
              testing::AllOf(HasSubstr("op.toml:17"), HasSubstr("factr")));
  EXPECT_THAT(errorOf([&] { (void)run("", "", {.golden = {{"x", at("y.npy")}}}); }), HasSubstr("no output named 'x'"));
}

TEST_F(OperatorFile, NamesTheLineAndTheCauseOfAMistake) {
  writeFile(at("raw.bin"), "abcdef");
  const std::vector<std::array<std::string_view, 3>> mistakes{
      {"scale.cpp", "scale.cc", "op.toml:1: 'source': there is no file"},
      {"\"scale\"", "\"scale(); evil\"", "op.toml:2: 'scale(); evil' is not a C++ name"},
      {"blocks = 2", "block = 2", "op.toml:4: unknown key 'block'; did you mean 'blocks'?"},
      {"blocks = 2", "blocks = 0", "op.toml:4: 'blocks' must be an integer from 1"},
      {"workspace = 0", "task = 'MIX_AIC_1_3'", "op.toml:6: unknown task"},
      {"\"half\"", "\"halff\"", "op.toml:8: unknown type 'halff'; did you mean 'half'?"},
      {"\"half\"", "\"int64\"", "op.toml:8: 'x' needs 'data' or 'values'"},
      {"shape = 4", "shape = [65536, 65536]", "op.toml:8: 'x' is larger than the limit"},
      {"values = 3", "values = [3, 4]", "op.toml:9: 'values': it has 2 elements, and 'x' has 32"},
      {"values = 3", "data = 'raw.bin'", "op.toml:9: 'data': it has 6 bytes, and 32 elements of half take 64"},
      {"\"bias\"", "\"x\"", "op.toml:10: there is already an argument named 'x'"},
      {"value = -1", "value = 0.5", "op.toml:11: 'value': element 0 is 0.5, which is no int32"},
      {"[2, 16]", "[2, 8]", "op.toml:12: 'golden': it has 32 elements, and 'y' has 16"},
      {"y.bin", "y.npy", "op.toml:12: 'save' would overwrite the golden file"},
      {"struct = \"ScaleTiling\"", "", "op.toml:14: the tiling's 'fields' need the name of its 'struct'"},
      {"2.001", "'two'", "op.toml:17: 'factor' must be a number"}};
  for (const auto& [from, to, cause] : mistakes) {
    EXPECT_THAT(errorOf([&, from = from, to = to] { (void)load(from, to); }), HasSubstr(cause));
  }
}

TEST_F(OperatorFile, IsToldFromAScenario) {
  (void)load();
  EXPECT_TRUE(isOperatorFile(at("op.toml")));
  writeFile(at("scenario.toml"), "chip = 2201\n[tensor]\nsource = { size = 4 }\n");
  EXPECT_FALSE(isOperatorFile(at("scenario.toml")));
}

TEST_F(OperatorFile, TheTaskComesFromTheFileOrTheKeyOrTheDefault) {
  EXPECT_EQ(load("workspace = 0", "task = 'mix_aic_1_1'").task, "KERNEL_TYPE_MIX_AIC_1_1");
  EXPECT_EQ(load().task, "KERNEL_TYPE_AIV_ONLY");
  EXPECT_EQ(load("tiling_key = 7", "").task, "KERNEL_TYPE_AIC_ONLY");
  EXPECT_THAT(
      taskTypesIn("#define KEY 0x10UL\nKERNEL_TASK_TYPE(KEY, KERNEL_TYPE_A); /* KERNEL_TASK_TYPE(16, KERNEL_TYPE_B) */",
                  16),
      ElementsAre("KERNEL_TYPE_A"));
}

TEST(OperatorElements, AreConvertedUnlessTheyAreBits) {
  const auto converted = [](std::string_view type, const std::string& file) {
    return bytesOfValues(*findElement(type), {.bytes = file, .array = readNpyHeader(file, "x.npy")});
  };
  const std::array<uint16_t, 1> word{0x3F80};
  const std::string words = formatNpy("<u2", 1, std::as_bytes(std::span(word)));
  EXPECT_EQ(converted("bfloat16", words), "\x80\x3F");
  EXPECT_EQ(converted("float16", words), "\xF0\x73");
  EXPECT_EQ(bytesOfValues(*findElement("int4"), {.values = {-1, 2, 7}}), "\x2F\x07");
}

}  // namespace
}  // namespace kfcheck::kernel
