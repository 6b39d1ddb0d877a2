// The real tilings, the example scenarios and the reports that lie beside the vendor's headers.
#include <sstream>

#include "harness/scenario/vocabulary.h"
#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

std::filesystem::path sharedData(const char* name) { return (vendorHeaders() / "../data" / name).lexically_normal(); }

#define REQUIRE_SHARED_DATA()                                                                           \
  REQUIRE_VENDOR_HEADERS();                                                                             \
  if (!std::filesystem::exists(sharedData("tilings.csv"))) {                                            \
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI needs " << sharedData("tilings.csv");                  \
    GTEST_SKIP() << "no " << sharedData("tilings.csv") << " beside the folder of the vendor's headers"; \
  }

/// By the name of the column.
using Row = std::map<std::string, std::string, std::less<>>;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    parts.push_back(part);
  }
  return parts;
}

std::vector<Row> tilingRows() {
  const std::vector<std::string> lines = split(readText(sharedData("tilings.csv")), '\n');
  const std::vector<std::string> columns = split(lines.front(), ',');
  std::vector<Row> rows;
  for (size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = split(lines[line] + ",", ',');
    Row& row = rows.emplace_back(Row{{"line", std::to_string(line + 1)}});
    for (size_t column = 0; column < columns.size(); ++column) {
      row[columns[column]] = cells.at(column);
    }
  }
  return rows;
}

std::string objectOf(const Row& row) {
  const bool sharesB = row.at("config") == "IBSHARE_NORM_B";
  std::string text = "[[matmul]]\nname = 'mm'\n";
  for (const std::string role : {"a", "b", "c"}) {
    text +=
        fmt::format("{} = {{ type = '{}', pos = '{}', format = '{}', layout = '{}', isTrans = {}, ibShare = {} }}\n",
                    role, row.at(role + "_type"), row.at(role + "_pos"), row.at(role + "_format"),
                    row.at("layout_" + role), role != "c" && row.at("trans_" + role) == "1", sharesB && role == "b");
  }
  text += fmt::format("bias = '{}'\nconfig = {{ template = '{}', batchMode = '{}' }}\n[matmul.tiling]\n",
                      row.at("bias_type"), sharesB ? "IBSHARE_NORM" : row.at("config"), row.at("batch_mode"));
  for (const std::string_view field : tilingFields()) {
    text += fmt::format("{} = {}\n", field, row.find(field)->second);
  }
  return text;
}

/// One block of the row's product, as a kernel would ask for it.
std::string callsOf(const Row& row) {
  const auto trueExtent = [&](const char* block, const char* whole) {
    return std::min(std::stoi(row.at(block)), std::stoi(row.at(whole)));
  };
  std::string calls = fmt::format("mm.SetTail({}, {}, {})\n", trueExtent("singleCoreM", "M"),
                                  trueExtent("singleCoreN", "N"), trueExtent("singleCoreK", "Ka"));
  for (const std::string role : {"a", "b"}) {
    const std::string& position = row.at(role + "_pos");
    if (position == "TSCM" || position == "A1" || position == "B1") {
      calls += fmt::format("DataCopy({0}, {0}InGm)\n", role);
    }
    calls += fmt::format("mm.SetTensor{}({})\n", role == "a" ? "A" : "B",
                         row.at(role + "_format") == "SCALAR" ? "2" : role + ", " + row.at("trans_" + role));
  }
  if (row.at("isBias") == "1") {
    calls += "mm.SetBias(bias)\n";
  }
  if (row.at("c_type") == "int8_t" || (row.at("a_type") == "int8_t" && row.at("c_type") == "half")) {
    calls += "mm.SetQuantVector(scales)\n";
  }
  if (row.at("layout_a") != "NONE") {
    return calls + fmt::format("mm.IterateBatch(c, {0}, {0}, false)\n", row.at("BatchNum"));
  }
  return calls + (row.at("c_pos") == "GM" ? "mm.IterateAll(c)\n"
                                          : "while (mm.Iterate()) { mm.GetTensorC(tile, 0, true) }\nmm.End()\n");
}

Scenario scenarioOf(const Row& row) {
  const char* cores = row.at("config") == "IBSHARE_NORM_B" ? "both" : "aiv0";
  return parseScenario(
      fmt::format("chip = '2201'\nclient = 'intended'\n{}[calls]\n{} = '''\n{}'''", objectOf(row), cores, callsOf(row)),
      "tilings.csv:" + row.at("line"));
}

TEST(Tilings, EachRowBreaksExactlyItsRules) {
  REQUIRE_SHARED_DATA();
  ModelTarget model;
  Runner runner(model);
  const std::vector<Row> rows = tilingRows();
  ASSERT_FALSE(rows.empty());
  for (const Row& row : rows) {
    const Scenario scenario = scenarioOf(row);
    std::set<std::string> broken;
    for (const Finding& finding : runner.prepare(scenario).rules) {
      broken.insert(std::string(name(finding.check).substr(name(finding.check).find('.') + 1)));
    }
    EXPECT_THAT(broken, testing::UnorderedElementsAreArray(split(row.at("violates"), ' '))) << scenario.file;
  }
}

/// A row that breaks only an advisory rule is valid too.
TEST(Tilings, EachValidRowComputesTheReferenceResult) {
  REQUIRE_SHARED_DATA();
  ModelTarget model;
  std::vector<Scenario> scenarios;
  for (const Row& row : tilingRows()) {
    const Scenario scenario = scenarioOf(row);
    if (Runner(model).prepare(scenario).keepsTheRules()) {
      scenarios.push_back(scenario);
    }
  }
  ASSERT_FALSE(scenarios.empty());
  HeaderTarget headers(HeaderFiles::find(vendorHeaders()));
  prepareAll(headers, scenarios);
  for (const Scenario& scenario : scenarios) {
    EXPECT_THAT(trialOn(model, scenario, 1), Gives("pass")) << scenario.file;
    EXPECT_THAT(trialOn(headers, scenario, 1), Gives("pass")) << scenario.file;
  }
}

TEST(Examples, GetTheirVerdictsOnBothTargets) {
  REQUIRE_SHARED_DATA();
  HeaderTarget headers(HeaderFiles::find(vendorHeaders()));
  std::vector<Scenario> scenarios;
  for (const auto& entry : std::filesystem::directory_iterator(sharedData("scenarios"))) {
    scenarios.push_back(loadScenario(entry.path()));
  }
  ASSERT_FALSE(scenarios.empty());
  prepareAll(headers, scenarios);
  for (const Scenario& scenario : scenarios) {
    EXPECT_THAT(trialOnModel(scenario, 4), Gives(scenario.expect)) << scenario.file;
    EXPECT_THAT(trialOn(headers, scenario, 4), Gives(scenario.expect)) << scenario.file;
  }
}

/// The verdicts are model-labelled. "quiet" allows no warning, and "pass" allows any.
TEST(Reports, EachGetsTheVerdictOfItsFirstLine) {
  REQUIRE_SHARED_DATA();
  for (const auto& entry : std::filesystem::directory_iterator(sharedData("reports"))) {
    const std::string text = readText(entry.path());
    const std::string label = text.substr(2, text.find(':') - 2);
    const Trial trial = trialOnModel(loadScenario(entry.path()), 8);
    const std::string verdict = !trial.passed() ? "fail" : (trial.findings.empty() ? "quiet" : "warn");
    EXPECT_TRUE(verdict == label || (label == "pass" && verdict != "fail"))
        << entry.path().filename() << " should " << label << ": " << testing::PrintToString(trial);
  }
}

}  // namespace
}  // namespace kfcheck
