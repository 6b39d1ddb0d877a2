#include "harness/report/trace_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace kfcheck {
namespace {

/// Microseconds of the trace for one moment. They stand for order alone.
constexpr size_t kTick = 10;

/// Written event by event, since a long run has millions.
class TraceEvents {
 public:
  void add(std::string_view phase, std::string_view category, std::string_view label, CoreId core, size_t time,
           const nlohmann::ordered_json& more) {
    nlohmann::ordered_json event{{"name", label}, {"cat", category}, {"ph", phase},
                                 {"ts", time},    {"pid", 1},        {"tid", ordinal(core) + 1}};
    event.update(more);
    text_ += text_.empty() ? "{\"traceEvents\": [\n" : ",\n";
    text_ += event.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
  }
  std::string finish() { return std::move(text_) + "\n]}\n"; }

 private:
  std::string text_;
};

}  // namespace

std::string formatTrace(const Timeline& timeline, const std::string& scenarioFile) {
  TraceEvents events;
  events.add("M", "__metadata", "process_name", CoreId::Aiv0, 0, {{"args", {{"name", scenarioFile}}}});
  for (const CoreId core : kCores) {
    events.add("M", "__metadata", "thread_name", core, 0, {{"args", {{"name", name(core)}}}});
  }
  size_t arrows = 0;
  for (size_t at = 0; at < timeline.moments.size(); ++at) {
    const Moment& moment = timeline.moments[at];
    const size_t duration = (moment.end - at) * kTick - (moment.lasts() ? 1 : 2);
    events.add("X", name(moment.kind), moment.label, moment.core, at * kTick,
               {{"dur", duration}, {"args", {{"line", moment.line}}}});
    const std::string_view arrow = moment.kind == Moment::Kind::TakeEvent ? "event" : "message";
    for (const size_t cause : moment.causes) {
      events.add("s", arrow, arrow, timeline.moments[cause].core, cause * kTick + 1, {{"id", ++arrows}});
      events.add("f", arrow, arrow, moment.core, at * kTick + 1, {{"id", arrows}, {"bp", "e"}});
    }
    for (const CoreId core : kVectorCores) {
      const uint32_t taken = moment.occupancy[ordinal(core)];
      if (at == 0 || taken != timeline.moments[at - 1].occupancy[ordinal(core)]) {
        events.add("C", "ring", fmt::format("{} ring", name(core)), core, at * kTick, {{"args", {{"slots", taken}}}});
      }
    }
  }
  return events.finish();
}

}  // namespace kfcheck
