#include "harness/report/sarif_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/report/escape.h"
#include "harness/report/listing.h"
#include "harness/report/summaries.h"

namespace kfcheck {
namespace {

using Sarif = nlohmann::ordered_json;

/// In a SARIF message, braces hold a placeholder and [text](target) is a link.
Sarif sarifMessage(std::string_view text) {
  const bool looksLinked = text.find("](") != std::string_view::npos;
  std::string escaped;
  for (const char letter : printable(text, LineBreaks::Keep)) {
    escaped += looksLinked && (letter == '[' || letter == ']' || letter == '\\') ? "\\" : "";
    escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return {{"text", escaped}};
}

std::string uriOf(const std::string& file) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path real = fs::weakly_canonical(fs::absolute(file, ignored), ignored);
  const fs::path relative = real.lexically_relative(fs::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? "file://" + percentEncoded(real.string())
                                                       : percentEncoded(relative.string());
}

Sarif sarifRule(const CheckInfo& check) {
  return {{"id", check.id},
          {"shortDescription", sarifMessage(check.id)},
          {"fullDescription", sarifMessage(check.holds)},
          {"help", sarifMessage(check.advice)},
          {"defaultConfiguration", {{"level", name(check.severity)}}}};
}

std::string sarifDocument(const Sarif& rules, const Sarif& rest) {
  Sarif run{{"tool", {{"driver", {{"name", "kfcheck"}, {"version", KFCHECK_VERSION}, {"rules", rules}}}}},
            {"columnKind", "unicodeCodePoints"}};
  run.update(rest);
  const Sarif document{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                       {"version", "2.1.0"},
                       {"runs", Sarif::array({run})}};
  return document.dump(2, ' ', false, Sarif::error_handler_t::replace) + "\n";
}

constexpr CheckInfo kUnexecutedChange{
    Check::None, "change.unexecuted", "Every changed line is executed by some case.",
    "kfcheck says nothing of this line. Test it with a scenario, or with the -D setting that compiles it.",
    Severity::Warning};

class SarifResults {
 public:
  explicit SarifResults(const Report& report) : report_(report) {}

  Sarif resultOf(const ReportedFinding& entry) {
    const Finding& finding = entry.finding;
    const bool known = entry.status == Status::Known;
    const std::string text =
        fmt::format("{}{} {}{}", finding.message, finding.quirk ? " Quirk " + describeQuirk(*finding.quirk) : "",
                    entry.advice(), entry.replay.empty() ? "" : "\nReplay: " + entry.replay);
    Sarif result{{"ruleId", finding.check},
                 {"level", known ? "note" : name(report_.fails(entry) ? Severity::Error : finding.severity)},
                 {"message", sarifMessage(text)},
                 {"locations", Sarif::array({locationOf(placeInRepository(entry))})},
                 {"baselineState", known ? "unchanged" : "new"},
                 {"partialFingerprints", {{"kfcheckIdentity/v1", finding.identity()}}},
                 {"properties", {{"blame", name(finding.blame)}, {"reproducer", entry.reproducer}}}};
    if (known) {
      result["suppressions"][0] = {{"kind", "external"}, {"justification", "Known before this change."}};
    }
    addFlow(result, entry, entry.explanation.steps);
    for (const auto& [core, steps] : entry.explanation.otherCores) {
      addFlow(result, entry, steps);
    }
    return result;
  }

  Sarif resultOf(const UnexecutedChange& change) {
    return {{"ruleId", kUnexecutedChange.id},
            {"level", name(kUnexecutedChange.severity)},
            {"message", sarifMessage(change.compiled ? "No case executed this changed line."
                                                     : "This changed line was never compiled.")},
            {"locations", Sarif::array({locationOf({change.file, change.line})})}};
  }

 private:
  /// A search writes its own reproducers, which the repository does not have.
  [[nodiscard]] SourceLocation placeInRepository(const ReportedFinding& entry) const {
    if (!report_.isTriaged || !entry.finding.code.file.empty()) {
      return entry.location();
    }
    const SourceSummary& sources = report_.sources;
    const std::vector<std::string>& files = sources.testedProtocol.empty() ? sources.tested : sources.testedProtocol;
    return {files.empty() ? "" : files.front()};
  }

  void addFlow(Sarif& result, const ReportedFinding& entry, const std::vector<Explanation::Step>& steps) {
    Sarif flow = Sarif::array();
    for (const Explanation::Step& step : steps) {
      Sarif location =
          locationOf(report_.isTriaged ? placeInRepository(entry) : SourceLocation{entry.reproducer, step.line});
      location["message"] = sarifMessage(step.note.empty() ? step.call : step.call + ": " + step.note);
      flow.push_back({{"location", location}});
    }
    if (!flow.empty()) {
      result["codeFlows"][0]["threadFlows"].push_back({{"locations", flow}});
    }
  }

  Sarif locationOf(const SourceLocation& where) {
    // Code scanning refuses a result without a file, such as a proof that fails on the model.
    const std::string file = where.file.empty() ? "kfcheck-model" : where.file;
    const int line = std::max(1, where.line);
    auto listing = listings_.find(file);
    if (listing == listings_.end()) {
      listing = listings_.emplace(file, Listing::read(file)).first;
    }
    const std::string_view text = listing->second.line(line);
    const auto letters = std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
    return {{"physicalLocation",
             {{"artifactLocation", {{"uri", uriOf(file)}}},
              {"region", {{"startLine", line}, {"startColumn", 1}, {"endLine", line}, {"endColumn", letters + 1}}}}}};
  }

  const Report& report_;
  std::map<std::string, Listing> listings_;
};

}  // namespace

std::string formatSarif(const Report& report) {
  Sarif rules = Sarif::array();
  Sarif results = Sarif::array();
  std::map<std::string_view, size_t> ruleIndex;
  const auto add = [&](Sarif result, const CheckInfo& check) {
    const auto [rule, isNew] = ruleIndex.emplace(check.id, rules.size());
    if (isNew) {
      rules.push_back(sarifRule(check));
    }
    result["ruleIndex"] = rule->second;
    results.push_back(std::move(result));
  };
  SarifResults writer(report);
  for (const ReportedFinding& entry : report.findings) {
    add(writer.resultOf(entry), infoOf(entry.finding.check));
  }
  if (report.comparison) {
    for (const UnexecutedChange& change : report.comparison->unexecutedChanges) {
      add(writer.resultOf(change), kUnexecutedChange);
    }
  }
  Sarif invocation{{"executionSuccessful", report.undecided.empty()}, {"exitCode", ordinal(report.verdict())}};
  for (const std::string& reason : report.undecided) {
    invocation["toolExecutionNotifications"].push_back({{"level", "error"}, {"message", sarifMessage(reason)}});
  }
  for (const std::string& note : report.notes) {
    invocation["toolExecutionNotifications"].push_back({{"level", "warning"}, {"message", sarifMessage(note)}});
  }
  const Sarif properties{{"target", report.target},
                         {"seed", report.seed},
                         {"interrupted", report.interrupted},
                         {"tested", report.sources.tested},
                         {"stoodIn", report.sources.stoodIn},
                         {"resultsCompared", report.reach.resultsCompared},
                         {"resultsNotFollowed", report.reach.resultsNotFollowed}};
  return sarifDocument(rules,
                       {{"invocations", Sarif::array({invocation})}, {"results", results}, {"properties", properties}});
}

std::string catalogueAsSarif(std::span<const CheckInfo> checks) {
  Sarif rules = Sarif::array();
  std::transform(checks.begin(), checks.end(), std::back_inserter(rules), sarifRule);
  return sarifDocument(rules, {{"results", Sarif::array()}});
}

}  // namespace kfcheck
