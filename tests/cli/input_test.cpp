// Files as people write them, and files past a limit.
#include <fmt/core.h>

#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/files.h"
#include "harness/support/limits.h"
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

std::string timesOver(std::string_view text, int64_t count) {
  std::string result;
  for (int64_t i = 0; i < count; ++i) {
    result += text;
  }
  return result;
}

std::string meaningOf(const std::string& text) { return printScenario(parseScenario(text, "test.toml")); }

class Input : public ProgramTest {
 protected:
  void expectFileRefused(const std::string& text, const std::vector<std::string>& words) const {
    folder_.write("bad.toml", text);
    expectRefusal("kfcheck run bad.toml", words);
  }
};

TEST(PastedCalls, MeanWhatCleanOnesDo) {
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"mm.SetTensorA(a); /* 左矩阵 */ mm.SetTensorB(b); // 右矩阵，转置", "mm.SetTensorA(a)\nmm.SetTensorB(b)"},
      {"while (mm.template Iterate<true>()) mm.GetTensorC(c, 0U);", "while (mm.Iterate()) { mm.GetTensorC(c) }"},
      {"this->mm.End();", "mm.End()"},
      {"::AscendC::SyncAll(); AscendC :: SyncAll();", "SyncAll() SyncAll()"},
      {"AscendC::CrossCoreSetFlag<0x1, pipe_mte3>(3u);", "CrossCoreSetFlag(3)"},
      {"Read(a[static_cast<uint64_t>(1'024ULL)]); Read(a[(uint32_t)2 * +8]); Read(a[int64_t(1) << 5]);",
       "Read(a[1024]) Read(a[16]) Read(a[32])"},
      {"#pragma unroll\nfor (int32_t i = 1; i < 4; ++i) {\tRead(a[i]); }", "for i in 1..4 { Read(a[i]) }"},
      {"for (unsigned int j = 0U; j <= 3; j++) Read(a[j]);", "for j in 0..4 { Read(a[j]) }"},
      {"for (auto k = 0; k < 2; k += 1) { Read(a[k]); }", "for k in 0..2 { Read(a[k]) }"},
      {"mm.SetTensorA(a,\xC2\xA0TRUE)", "mm.SetTensorA(a, true)"},
  };
  for (const auto& [pasted, clean] : pairs) {
    EXPECT_EQ(meaningOf(scenarioCalling(pasted)), meaningOf(scenarioCalling(clean))) << pasted;
  }
}

TEST(WrittenValues, MayBeQuotedAndInAnyCase) {
  const auto withSetUp = [](std::string_view top, std::string_view a, std::string_view m, std::string_view values) {
    return meaningOf(
        fmt::format("{}\n[[matmul]]\nname = 'mm'\na = {}\nb = 'half'\nc = 'float'\ntiling = {{ {}, N = 16, Ka = 16 }}\n"
                    "[tensor.t]\nvalues = {}\n[calls]\nboth = 'mm.SetTensorA(t)'\n",
                    top, a, m, values));
  };
  EXPECT_EQ(withSetUp("Chip = 2201\t# 芯片\nratio = '1'", "{ type = 'HALF', format = 'AscendC::CubeFormat::nz' }",
                      "m = '32'", "['1.5', '-2', '1e2']"),
            withSetUp("chip = '2201'\nratio = 1", "{ type = 'half', format = 'NZ' }", "M = 32", "[1.5, -2, 100.0]"));
}

TEST_F(Input, AFileFromWindowsGivesTheSameFindings) {
  const std::string report = "[.findings[] | [.check, .line, .message]]";
  EXPECT_EQ(
      query(R"(mkdir '我的 测试'; { printf '\xef\xbb\xbf'; sed 's/ /\t/g; s/$/\r/' hang.toml; } >'我的 测试/a b.toml'
                     kfcheck run '我的 测试/a b.toml' --schedules 1 --json -)",
            report),
      query("kfcheck run hang.toml --schedules 1 --json -", report));
}

TEST_F(Input, HeadersFromWindowsGiveTheSameFindings) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({{"kfc_comm_gm.h", "*RcvMessageImpl", "dcci(", "if (false) dcci("}});
  const std::string report = "[.findings[] | [.check, .line, .function]]";
  const std::string run = " kfcheck run pass.toml --schedules 3 --json - --headers ";
  const std::string clean = query(run + edited.path().string(), report);
  EXPECT_NE(clean, "[]");
  EXPECT_EQ(query(fmt::format(R"(mkdir '头 文件'; for file in {}/*.h; do
                                   {{ printf '\xef\xbb\xbf/* 注释 */'; sed 's/    /\t/g; s/$/\r/' "$file"; }} >"头 文件/${{file##*/}}"
                                 done; {} '头 文件')",
                              edited.path().string(), run),
                  report),
            clean);
  expectRefusal("iconv -t UTF-16 \"$HEADERS/kfc_comm_gm.h\" >wide.h; kfcheck run pass.toml --queue-header wide.h",
                {"wide.h", "UTF-16"});
}

TEST_F(Input, WhatIsAmbiguousIsRefusedWithItsCause) {
  expectRefusal("iconv -t UTF-16 pass.toml >bad.toml; kfcheck run bad.toml", {"bad.toml:1", "UTF-16"});
  expectFileRefused("\n# \xD6\xD0\xCE\xC4\n" + scenarioCalling(""), {"bad.toml:2", "UTF-8"});
  expectFileRefused("ratio\xC2\xA0= 1\n", {"bad.toml:1", "no-break space"});
  expectFileRefused("client = shipped\n", {"bad.toml:1", "quotes"});
  expectFileRefused(scenarioCalling("mm.End()；"), {"bad.toml:9", "full-width"});
  expectFileRefused(scenarioCalling("\nRead(a[010])"), {"bad.toml:10", "octal"});
  expectFileRefused(scenarioCalling("#if 0\nmm.End()\n#endif"), {"bad.toml:9", "preprocessor"});
  expectFileRefused(scenarioCalling("Read(a[(uint8_t)300])"), {"bad.toml:9", "uint8_t"});
  expectFileRefused(scenarioCalling("for (int i = 0; i < 8; i += 2) {}"), {"bad.toml:9", "by one"});
  expectFileRefused(scenarioCalling("if (mm.Iterate()) {}"), {"bad.toml:9", "no 'if'"});
}

TEST_F(Input, ANewerVersionIsRefusedByNumber) {
  expectFileRefused("version = 2\nnovelty = 1\n", {"version 2", "version 1"});
  expectFileRefused("Version = '7'\n" + scenarioCalling(""), {"version 7"});
}

TEST_F(Input, EachLimitIsNamedWithItsValue) {
  const auto limit = [](int64_t value) { return std::vector{fmt::format("limit of {}", value)}; };
  expectFileRefused(std::string(limits::kFileBytes + 1, ' '), limit(limits::kFileBytes));
  expectRefusal("yes | kfcheck run /dev/stdin", limit(limits::kFileBytes));
  expectFileRefused(scenarioCalling(timesOver("repeat 1 {", 100'000)), limit(limits::kNesting));
  expectFileRefused(scenarioCalling("repeat " + timesOver("(", 100'000)), limit(limits::kNesting));
  expectFileRefused(scenarioCalling("repeat " + timesOver("(int)", 100'000)), limit(limits::kNesting));
  expectFileRefused("seed = " + timesOver("[", 100'000), limit(256));
  expectFileRefused(timesOver("a.", 100'000) + "a = 1", limit(256));
  expectFileRefused(scenarioCalling("repeat 1000000000 { repeat 1000000000 {} }"), limit(limits::kCalls));
  expectFileRefused(scenarioCalling(timesOver("mm.End()\n", limits::kCalls + 1)), limit(limits::kCalls));
  expectFileRefused(scenarioCalling("mm.SetTensorA(a[2000000000]) mm.SetTensorB(b) mm.IterateAll(c)"),
                    limit(limits::kTensorBytes));
  std::filesystem::resize_file(folder_.write("huge.bin", ""), limits::kTensorBytes + 1);
  expectFileRefused("tensor.a.file = 'huge.bin'\n" + scenarioCalling(""), limit(limits::kTensorBytes));
}

}  // namespace
}  // namespace kfcheck
