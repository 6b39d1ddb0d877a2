#include "cli/commands.h"
#include "harness/report/catalogue_report.h"
#include "harness/report/junit_report.h"
#include "harness/report/sarif_report.h"
#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

/// By id, by the part after the dot, or by family.
std::vector<CheckInfo> checksNamed(std::string_view wanted) {
  const std::string_view family = wanted.substr(0, wanted.ends_with(".*") ? wanted.size() - 2 : wanted.size());
  std::vector<CheckInfo> found;
  std::vector<std::string_view> ids;
  for (const CheckInfo& check : allChecks()) {
    const size_t dot = check.id.find('.');
    ids.push_back(check.id);
    if (equalIgnoringCase(check.id, wanted) || equalIgnoringCase(check.id.substr(dot + 1), wanted) ||
        equalIgnoringCase(check.id.substr(0, dot), family)) {
      found.push_back(check);
    }
  }
  if (found.empty()) {
    throw InputError(unknownWord("check", wanted, ids));
  }
  return found;
}

}  // namespace

int checksCommand(const Options& options) {
  const bool all = options.operands.empty();
  const std::vector<CheckInfo> checks =
      all ? std::vector(allChecks().begin(), allChecks().end()) : checksNamed(options.operands.front());
  const ReportFiles& files = options.reports;
  printText(options, [&] {
    return options.markdown ? catalogueAsMarkdown(checks) : (all ? catalogueAsList(checks) : catalogueInFull(checks));
  });
  deliver(files.json, [&] { return catalogueAsJson(checks); });
  deliver(files.junit, [&] { return catalogueAsJunit(checks); });
  deliver(files.sarif, [&] { return catalogueAsSarif(checks); });
  return 0;
}

}  // namespace kfcheck
