// Edits to kernel_struct_mm.h and mem.h.
#include <gmock/gmock.h>

#include <set>

#include "harness/cube/cube_runner.h"
#include "harness/foreign/headers/cube_adapter.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "tests/cube/generated_programs.h"
#include "tests/support/files.h"

namespace kfcheck {
namespace {

constexpr const char* kStructs = "kernel_struct_mm.h";
constexpr const char* kBuffers = "mem.h";

/// The first finding against the headers in some generated programs.
std::optional<Finding> firstFault(const std::filesystem::path& folder) {
  CubeAdapter adapter(findHeader(folder, kStructs), findHeader(folder, kBuffers));
  for (uint64_t seed = 0; seed < 600; ++seed) {
    for (Finding& finding : runCubeProgram(generatedProgram(seed), &adapter, seed).findings) {
      if (finding.blame == Blame::Implementation) {
        return finding;
      }
    }
  }
  return std::nullopt;
}

std::string verdictOn(const HeaderEdit& edit) {
  const std::optional<Finding> fault = firstFault(EditedHeaders({edit}).path());
  return fault ? fmt::format("{} {}", fault->check, fault->subject) : "pass";
}

TEST(CubeHeaders, TheVendorsAndHarmlessEditsPass) {
  REQUIRE_VENDOR_HEADERS();
  const std::optional<Finding> fault = firstFault(vendorHeaders());
  EXPECT_FALSE(fault) << fault->message;
  EXPECT_EQ(verdictOn({kStructs, "struct MmadParams", "uint16_t m = 0;", "int spare; uint32_t m = 0;"}), "pass");
}

TEST(CubeHeaders, AreCompiledWithTheMacroOfTheChip) {
  REQUIRE_VENDOR_HEADERS();
  EXPECT_EQ(
      verdictOn(
          {kStructs, "struct MmadParams", "uint16_t m = 0;",
           "\n#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510\nuint16_t m = 0;\n#else\nuint8_t m = 1;\n#endif\n"}),
      "pass");
}

TEST(CubeHeaders, AWrongInitialiserIsFoundAtItsLine) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders headers({{kStructs, "struct LoadData2DParams {", "dstGap(dstGapIn)", "dstGap(srcStrideIn)"}});
  const std::optional<Finding> fault = firstFault(headers.path());
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->identity(), "cube.parameter|LoadData2DParams|dstGap");
  EXPECT_EQ(fault->code.line, headers.line());
}

TEST(CubeHeaders, DefaultsWidthsAndOverrunsAreFound) {
  REQUIRE_VENDOR_HEADERS();
  EXPECT_EQ(verdictOn({kStructs, "struct MmadParams", "cmatrixInitVal = true", "cmatrixInitVal"}),
            "cube.parameter cmatrixInitVal");
  // Every working program sets this field.
  EXPECT_EQ(verdictOn({kStructs, "struct LoadData3DParamsV1", "l1W = 0", "l1W = 1"}), "cube.parameter l1W");
  EXPECT_EQ(verdictOn({kStructs, "struct LoadData2DMxParams", "uint16_t dstStride = 0", "uint8_t dstStride = 0"}),
            "cube.parameter dstStride");
  EXPECT_EQ(verdictOn({kStructs, "struct LoadData3DParamsV1", "i < PAD_SIZE", "i <= PAD_SIZE"}),
            "crash.signal kernel_struct_mm.h");
}

TEST(CubeHeaders, AnAbsentStructIsBlamedAloneAndAtTheGivenSeverity) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders headers({});
  const std::filesystem::path file = headers.path() / kStructs;
  writeFile(file, "#define LoadData2DMxParams Other\n" + readFile(file, INT32_MAX) + "\n#undef LoadData2DMxParams\n");
  CubeAdapter adapter(findHeader(headers.path(), kStructs), std::nullopt, Severity::Warning);
  std::set<std::pair<std::string, Severity>> faults;
  for (uint64_t seed = 0; seed < 600; ++seed) {
    for (const Finding& finding : runCubeProgram(generatedProgram(seed), &adapter, seed).findings) {
      if (finding.blame == Blame::Implementation) {
        faults.emplace(finding.identity(), finding.severity);
      }
    }
  }
  EXPECT_THAT(faults,
              testing::ElementsAre(testing::Pair("cube.parameter|LoadData2DMxParams|struct", Severity::Warning)));
  std::vector<Finding> findings;
  const FieldValues asked{1, 2, 3};
  EXPECT_EQ(adapter.build(Chip::Ascend3510, CubeStruct::LoadMx, asked, 7, findings), asked);
}

TEST(CubeHeaders, WrongBuffersAreFound) {
  REQUIRE_VENDOR_HEADERS();
  EXPECT_EQ(verdictOn({kBuffers, "GetBuffer(", "[offset]", "[offset * sizeof(DstDataType)]"}).substr(0, 11),
            "cube.buffer");
  EXPECT_EQ(verdictOn({kBuffers, "__DAV_C220_CUBE__", "TPosition::B2", "TPosition::A2"}), "cube.buffer L0B");
  EXPECT_EQ(verdictOn({kBuffers, "AsdopsBuffer()", "::l0CSize", "::l0BSize"}), "cube.buffer L0C");
  EXPECT_THROW(verdictOn({kBuffers, "GetBuffer(", "return", "retrun"}), InputError);
}

}  // namespace
}  // namespace kfcheck
