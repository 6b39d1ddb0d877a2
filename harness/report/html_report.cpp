#include "harness/report/html_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/report/escape.h"
#include "harness/report/lane_diagram.h"
#include "harness/report/listing.h"
#include "harness/report/text_report.h"
#include "harness/scenario/text/scenario_printer.h"

namespace kfcheck {
namespace {

constexpr int kScenarioLinesAround = 500;
constexpr int kHeaderLinesAround = 5;

std::string_view pageFile(std::string_view extension) {
  return std::find_if(pageFiles().begin(), pageFiles().end(),
                      [&](const EmbeddedFile& file) { return file.path.ends_with(extension); })
      ->text;
}

std::string listingSection(const Listing& listing, std::string_view kind, const std::set<int>& marked, int around) {
  if (listing.lines.empty()) {
    return "";
  }
  const int centre = marked.empty() ? 1 : *marked.begin();
  std::string html = fmt::format("<section class=\"listing {}\"><h2>{}</h2>\n", kind, markupText(listing.file));
  for (int line = std::max(1, centre - around); line <= centre + around && line <= std::ssize(listing.lines); ++line) {
    html +=
        fmt::format("<div data-line=\"{0}\"{1}><i>{0}</i><code>{2}</code></div>\n", line,
                    marked.contains(line) ? " class=\"marked\"" : "", markupText(listing.line(line), LineBreaks::Keep));
  }
  return html + "</section>\n";
}

/// A fuzzer's input is no text. Its lines are those of the scenario that it stands for.
Listing listingOf(const Scenario& scenario) {
  Listing listing = Listing::read(scenario.file);
  const bool isInput = listing.lines.empty() && std::filesystem::is_regular_file(scenario.file);
  return isInput ? Listing::of(scenario.file, printScenario(scenario)) : listing;
}

/// A hang shows at the end. Any other finding shows at its call.
MomentRange tellingPart(const Timeline& timeline, std::span<const Place> places) {
  const std::vector<Moment>& moments = timeline.moments;
  auto focus = moments.end();
  if (!places.empty() && !moments.empty() && moments.back().kind != Moment::Kind::Blocked) {
    focus = std::find_if(moments.begin(), moments.end(), [&](const Moment& moment) { return moment.isAt(places[0]); });
  }
  const size_t after = static_cast<size_t>(focus - moments.begin()) + kMomentsOnPage / 2;
  const size_t last = std::min(moments.size(), std::max(after, kMomentsOnPage));
  return {last - std::min(last, kMomentsOnPage), last};
}

}  // namespace

std::string formatHtml(const Report& report, const Timeline& timeline, const Scenario& scenario) {
  std::vector<Place> places;
  std::set<int> scenarioLines;
  std::set<std::string> headerLines;
  std::string headers;
  for (const ReportedFinding& entry : report.findings) {
    const Finding& finding = entry.finding;
    places.insert(finding.isError() && scenarioLines.empty() ? places.begin() : places.end(), finding.place);
    if (finding.isError() && finding.place.line > 0) {
      scenarioLines.insert(finding.place.line);
    }
    if (finding.code.line > 0 && headerLines.insert(formatLocation(finding.code)).second) {
      headers += listingSection(Listing::read(finding.code.file), "header", {finding.code.line}, kHeaderLinesAround);
    }
  }
  const MomentRange shown = tellingPart(timeline, places);
  std::string picture = timeline.moments.empty() ? "<p>No core ran.</p>\n" : drawLanes(timeline, shown, places);
  if (shown.last - shown.first < timeline.moments.size()) {
    picture.insert(0, fmt::format("<p>Steps {} to {} of {}. <code>--trace</code> has them all.</p>\n", shown.first + 1,
                                  shown.last, timeline.moments.size()));
  }
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>kfcheck: {file}</title>
<style>{style}</style></head>
<body><h1><span class="verdict {verdict}">{verdict}</span> {file}</h1>
<main><aside>
{scenario}{headers}</aside>
<article><pre class="report">{text}</pre>
<p class="legend">One schedule, with time running down. <b class="message">&rarr; message</b>
<b class="event">&#8674; event</b> <b class="ring">&#9646; taken slots</b> <b class="stuck">&#9646; never ends</b></p>
{picture}</article></main>
<script>{script}</script></body></html>
)",
      fmt::arg("file", markupText(scenario.file)), fmt::arg("style", pageFile(".css")),
      fmt::arg("verdict", name(report.verdict())),
      fmt::arg("scenario", listingSection(listingOf(scenario), "scenario", scenarioLines, kScenarioLinesAround)),
      fmt::arg("headers", headers), fmt::arg("text", markupText(formatText(report, Colour::Off), LineBreaks::Keep)),
      fmt::arg("picture", picture), fmt::arg("script", pageFile(".js")));
}

}  // namespace kfcheck
