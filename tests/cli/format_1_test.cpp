// Files that the first release wrote keep their meaning. See format-1/README.md.
#include <fmt/format.h>

#include "harness/support/files.h"
#include "harness/triage/baseline.h"
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

class Format1 : public ProgramTest {
 protected:
  const std::filesystem::path files_ = sourceDir() / "tests/cli/format-1";
  const std::string there_ = R"(export LC_ALL=C; cd "$SOURCE/tests/cli/format-1"; )";
};

TEST_F(Format1, ScenariosSchedulesAndFuzzerInputsRunAsTheyDid) {
  const Finished run = shell(there_ + R"(for file in model/*.toml inputs/*; do ./meaning.sh "$file"; done)");
  EXPECT_EQ(run.out, readText(files_ / "meaning.txt")) << run.err;
}

TEST_F(Format1, TheJsonReportKeepsItsFieldsAndTheirValues) {
  // Prose, times and the folder of the replay command may differ.
  EXPECT_EQ(query(there_ + "cat report.json; kfcheck run model/explored-deadlock.toml --json -", R"jq(
              . as $old | input as $new | [$old | paths(scalars != null) as $path | getpath($path) as $value
              | ($new | getpath($path)) as $now
              | select(if $path[-1] | IN("message", "advice", "replay", "summary", "seconds")
                       then ($now | type) != ($value | type) else $now != $value end) | $path])jq"),
            "[]");
}

TEST_F(Format1, ReproducersGiveTheirFindingsAndTheBaselineKnowsThem) {
  REQUIRE_VENDOR_HEADERS();
  const Baseline baseline = Baseline::load(files_ / "headers/baseline.json");
  folder_.write("report",
                shell(there_ + R"(kfcheck run headers/*.toml --schedules 8 --headers "$HEADERS" --json -)").out);
  int reproducers = 0;
  for (const auto& entry : std::filesystem::directory_iterator(files_ / "headers")) {
    const std::string name = entry.path().filename();
    if (entry.path().extension() != ".toml") {
      continue;
    }
    const auto field = [&](const std::string& key) {
      return query("cat report",
                   fmt::format(R"(first(.findings[] | select(.reproducer == "headers/{}" and .check == "{}")).{})",
                               name, name.substr(0, name.rfind('-')), key));
    };
    Finding finding{.check = checkNamed(field("check")).value(), .subject = Subject(field("subject"))};
    finding.code.function = field("function");
    EXPECT_TRUE(baseline.contains(finding)) << name << " gives " << finding.identity();
    ++reproducers;
  }
  EXPECT_EQ(reproducers, 6);
}

}  // namespace
}  // namespace kfcheck
