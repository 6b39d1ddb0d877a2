#include "harness/report/json_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace kfcheck {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json orNull(bool present, const Value& value) {
  return present ? Json(value) : Json();
}

Json jsonOf(const Finding& finding, const SourceLocation& where) {
  return {{"check", finding.check},
          {"severity", name(finding.severity)},
          {"blame", name(finding.blame)},
          {"message", finding.quirk ? finding.message + " " + describeQuirk(*finding.quirk) : finding.message},
          {"file", where.file},
          {"line", where.line},
          {"function", where.function},
          {"subject", finding.subject},
          {"quirk", orNull(finding.quirk.has_value(), fmt::format("Q{}", ordinal(finding.quirk.value_or(Quirk{}))))}};
}

Json jsonOf(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back(jsonOf(finding, finding.code));
  }
  return list;
}

Json jsonOf(const ReportedFinding& entry) {
  const Place& place = entry.finding.place;
  Json json = jsonOf(entry.finding, entry.location());
  json.update({{"status", name(entry.status)},
               {"advice", entry.advice()},
               {"reproducer", entry.reproducer},
               {"scenario_line", place.line},
               {"core", orNull(place.core.has_value(), name(place.core.value_or(CoreId::Aic)))},
               {"replay", entry.replay},
               {"also_concerns", entry.alsoConcerns},
               {"before", orNull(!entry.before.empty(), entry.before)},
               {"consequences", jsonOf(entry.consequences)}});
  return json;
}

Json statsOf(const Report& report) {
  Json reached{{"calls", Json::object()}, {"messages", Json::object()}, {"corners", Json::object()}};
  for (const CallSpec& spec : callTable()) {
    const std::string key(spec.name);
    reached["calls"][key] = reached["calls"].value(key, uint64_t{0}) + report.reach.calls[ordinal(spec.op)];
  }
  for (size_t function = 0; function < kFunctionCount; ++function) {
    reached["messages"][std::string(name(static_cast<Function>(function)))] = report.reach.messages[function];
  }
  for (size_t corner = 0; corner < kCornerCount; ++corner) {
    reached["corners"][std::string(name(static_cast<Corner>(corner)))] = report.reach.corners[corner];
  }
  Json lines = Json::object();
  for (const auto& [file, coverage] : report.sources.coverage) {
    lines[file] = {{"executed", countExecuted(coverage)}, {"total", coverage.size()}};
  }
  return {{"cases", report.reach.cases},
          {"seconds", report.seconds},
          {"results_compared", report.reach.resultsCompared},
          {"results_not_followed", report.reach.resultsNotFollowed},
          {"reached", reached},
          {"lines", lines}};
}

Json jsonOf(const Comparison& comparison) {
  Json unexecuted = Json::array();
  Json uncompiled = Json::array();
  for (const UnexecutedChange& change : comparison.unexecutedChanges) {
    unexecuted.push_back(fmt::format("{}:{}", change.file, change.line));
    if (!change.compiled) {
      uncompiled.push_back(unexecuted.back());
    }
  }
  return {{"repaired", jsonOf(comparison.repaired)},
          {"wire_changes", comparison.wireChanges},
          {"unexecuted_changes", unexecuted},
          {"uncompiled_changes", uncompiled}};
}

}  // namespace

std::string formatJson(const Report& report) {
  Json json{{"version", kJsonReportVersion}, {"verdict", name(report.verdict())},
            {"command", report.command},     {"target", report.target},
            {"seed", report.seed},           {"findings", Json::array()},
            {"undecided", report.undecided}, {"stages", Json::array()}};
  for (const ReportedFinding& entry : report.findings) {
    json["findings"].push_back(jsonOf(entry));
  }
  for (const Stage& stage : report.stages) {
    json["stages"].push_back({{"name", stage.name}, {"summary", stage.summary}, {"seconds", stage.seconds}});
  }
  json["interrupted"] = report.interrupted;
  json["notes"] = report.notes;
  json["files"] = {{"tested", report.sources.tested},
                   {"stood_in", report.sources.stoodIn},
                   {"changed_untested", report.sources.changedUntested}};
  if (report.comparison) {
    json.update(jsonOf(*report.comparison));
  }
  if (report.searches) {
    json["never_reached"] = report.neverReached();
  }
  json["stats"] = statsOf(report);
  // A file name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kfcheck
