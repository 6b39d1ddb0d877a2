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
  return {{"cases", report.reach.cases}, {"seconds", report.seconds}, {"reached", reached}};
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
  if (const std::optional<Comparison>& comparison = report.comparison) {
    json.update({{"repaired", jsonOf(comparison->repaired)},
                 {"wire_changes", comparison->wireChanges},
                 {"unexecuted_changes", comparison->unexecutedChanges}});
  }
  if (report.searches) {
    json["never_reached"] = report.neverReached();
  }
  json["stats"] = statsOf(report);
  // A file name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kfcheck
