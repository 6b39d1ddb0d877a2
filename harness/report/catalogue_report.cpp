#include "harness/report/catalogue_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "harness/checks/rule_grounds.h"
#include "harness/report/json_report.h"

namespace kfcheck {

std::string catalogueAsList(std::span<const CheckInfo> checks) {
  std::string text;
  for (const CheckInfo& check : checks) {
    text += fmt::format("{:<26}{}\n", check.id, check.holds);
  }
  return text;
}

std::string catalogueInFull(std::span<const CheckInfo> checks) {
  std::string text;
  for (const CheckInfo& check : checks) {
    text += fmt::format("{}{} ({})\n  Holds when: {}\n  If not:     {}\n", text.empty() ? "" : "\n", check.id,
                        name(check.severity), check.holds, check.advice);
    std::istringstream grounds(groundsOf(check.check));
    std::string_view heading = "Rests on:";
    for (std::string clause; std::getline(grounds, clause);) {
      text += fmt::format("  {:<12}{}\n", std::exchange(heading, ""), clause);
    }
  }
  return text;
}

std::string catalogueAsMarkdown(std::span<const CheckInfo> checks) {
  std::string text =
      "# Checks and rules\n\n`kfcheck checks --markdown` writes this page. `contract` and `tiling` are the rules that "
      "a kernel must keep.\n"
      "The other families are what the queue and the service must keep to. [Reports](reports.md) explains severity and "
      "blame.\n";
  std::string_view family;
  for (const CheckInfo& check : checks) {
    if (const std::string_view own = check.id.substr(0, check.id.find('.')); std::exchange(family, own) != own) {
      text += fmt::format("\n## {}\n\n| Check | Holds when | If not |\n|---|---|---|\n", own);
    }
    text += fmt::format("| `{}`{} | {} | {} |\n", check.id, check.severity == Severity::Warning ? " (warning)" : "",
                        check.holds, check.advice);
  }
  return text;
}

std::string catalogueAsJson(std::span<const CheckInfo> checks) {
  nlohmann::ordered_json json{{"version", kJsonReportVersion}};
  for (const CheckInfo& check : checks) {
    json["checks"].push_back(
        {{"id", check.id}, {"severity", name(check.severity)}, {"holds", check.holds}, {"advice", check.advice}});
    if (const std::string grounds = groundsOf(check.check); !grounds.empty()) {
      json["checks"].back()["rests_on"] = grounds;
    }
  }
  return json.dump(2) + "\n";
}

}  // namespace kfcheck
