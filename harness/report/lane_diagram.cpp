#include "harness/report/lane_diagram.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/report/escape.h"

namespace kfcheck {
namespace {

// In pixels.
constexpr int kRowHeight = 19;
constexpr int kLabelWidth = 270;
constexpr int kArrowRoom = 90;
constexpr int kGaugeWidth = 56;
constexpr int kHeadHeight = 40;
constexpr int kLabelIndent = 12;
constexpr size_t kLettersInLane = 34;

/// The cube core stands between the vector cores, which have their labels and ring gauges outside, clear of the arrows.
int laneX(CoreId core) {
  constexpr std::array<int, kCoreCount> kFromFirst{0, kArrowRoom + kLabelWidth, kArrowRoom};
  return kGaugeWidth + kLabelWidth + kFromFirst[ordinal(core)];
}
int gaugeX(CoreId core) { return core == CoreId::Aiv0 ? 0 : laneX(core) + kLabelWidth; }
int rowY(int row) { return kHeadHeight + kRowHeight * row + kRowHeight / 2; }

std::vector<std::string_view> wrapped(std::string_view text) {
  std::vector<std::string_view> lines;
  while (text.size() > kLettersInLane) {
    const size_t cut = std::min(text.rfind(' ', kLettersInLane), kLettersInLane - 1) + 1;
    lines.push_back(text.substr(0, cut));
    text.remove_prefix(cut);
  }
  lines.push_back(text);
  return lines;
}

class LaneDiagram {
 public:
  LaneDiagram(const Timeline& timeline, MomentRange shown) : timeline_(timeline), shown_(shown) { layOut(); }

  std::string draw(std::span<const Place> marked) {
    for (const CoreId core : kCores) {
      svg_ += fmt::format(R"(<g class="lane"><text x="{0}" y="16">{1}</text><path d="M{2} {3}V{4}"/></g>)",
                          laneX(core) - 15, name(core), laneX(core), kHeadHeight - 12, rowY(rowCount_));
    }
    for (const CoreId core : kVectorCores) {
      drawGauge(core);
    }
    for (size_t at = shown_.first; at < shown_.last; ++at) {
      drawArrows(at);
    }
    for (size_t at = shown_.first; at < shown_.last; ++at) {
      const Moment& moment = timeline_.moments[at];
      drawMoment(at, std::any_of(marked.begin(), marked.end(), [&](Place place) { return moment.isAt(place); }));
    }
    std::string heads;
    for (const std::string_view kind : {"message", "event"}) {
      heads += fmt::format(R"(<marker id="{0}" class="{0}" viewBox="0 0 8 8" refX="12" refY="4" markerWidth="7" )"
                           R"(markerHeight="7" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>)",
                           kind);
    }
    return fmt::format("<svg role=\"img\" aria-label=\"What each core did\" viewBox=\"0 0 {} {}\">{}\n{}</svg>\n",
                       gaugeX(CoreId::Aiv1) + kGaugeWidth + 4, rowY(rowCount_), heads, svg_);
  }

 private:
  /// Moments of different cores share a row, unless one answers the other or a ring changes between them.
  void layOut() {
    std::array<int, kCoreCount> nextFree{};
    int row = 0;
    for (size_t at = shown_.first; at < shown_.last; ++at) {
      const Moment& moment = timeline_.moments[at];
      row += at != shown_.first && moment.occupancy != timeline_.moments[at - 1].occupancy ? 1 : 0;
      row = std::max(row, nextFree[ordinal(moment.core)]);
      for (const size_t cause : moment.causes) {
        row = std::max(row, cause < shown_.first ? 0 : rowOf(cause) + 1);
      }
      rows_.push_back(row);
      nextFree[ordinal(moment.core)] = row + static_cast<int>(wrapped(moment.label).size());
    }
    rowCount_ = *std::max_element(nextFree.begin(), nextFree.end());
  }

  [[nodiscard]] int rowOf(size_t at) const { return at < shown_.last ? rows_[at - shown_.first] : rowCount_; }

  void drawGauge(CoreId core) {
    if (timeline_.ringSlots == 0) {
      return;
    }
    const auto takenAt = [&](size_t at) { return timeline_.moments[at].occupancy[ordinal(core)]; };
    uint32_t most = 1;
    for (size_t at = shown_.first; at < shown_.last; ++at) {
      most = std::max(most, takenAt(at));
    }
    svg_ += fmt::format(R"(<g class="ring"><text x="{0}" y="16">{1} ring</text><text x="{0}" y="30">of {2}</text>)",
                        gaugeX(core), name(core), timeline_.ringSlots);
    for (size_t from = shown_.first, to = from; from < shown_.last; from = to) {
      while (to < shown_.last && takenAt(to) == takenAt(from)) {
        ++to;
      }
      if (takenAt(from) != 0) {
        const int top = rowY(rowOf(from)) - kRowHeight / 2;
        svg_ += fmt::format(R"(<rect x="{0}" y="{1}" width="{2}" height="{3}"/><text x="{4}" y="{5}">{6}</text>)",
                            gaugeX(core), top, ceilDiv(takenAt(from) * kGaugeWidth, std::max(most, 4U)),
                            kRowHeight * (rowOf(to) - rowOf(from)), gaugeX(core) + 3, top + 13, takenAt(from));
      }
    }
    svg_ += "</g>\n";
  }

  void drawArrows(size_t at) {
    const Moment& moment = timeline_.moments[at];
    for (const size_t cause : moment.causes) {
      if (cause >= shown_.first) {
        svg_ +=
            fmt::format("<path class=\"arrow {0}\" marker-end=\"url(#{0})\" d=\"M{1} {2}L{3} {4}\"/>\n",
                        moment.kind == Moment::Kind::TakeEvent ? "event" : "message",
                        laneX(timeline_.moments[cause].core), rowY(rowOf(cause)), laneX(moment.core), rowY(rowOf(at)));
      }
    }
  }

  void drawMoment(size_t at, bool marked) {
    const Moment& moment = timeline_.moments[at];
    const int x = laneX(moment.core);
    int y = rowY(rowOf(at));
    svg_ += fmt::format(R"(<g class="moment {} {}{}" data-line="{}">)", name(moment.kind), name(moment.core),
                        marked ? " marked" : "", moment.line);
    if (moment.lasts() || moment.kind == Moment::Kind::Blocked) {
      const int bottom = rowY(moment.lasts() ? rowOf(moment.end - 1) : rowCount_);
      svg_ += fmt::format(R"(<rect x="{}" y="{}" width="8" height="{}" rx="2"/>)", x - 4, y - 7, bottom - y + 14);
    } else {
      svg_ += fmt::format(R"(<circle cx="{}" cy="{}" r="3"/>)", x, y);
    }
    for (const std::string_view line : wrapped(moment.label)) {
      svg_ += fmt::format(R"(<text x="{}" y="{}">{}</text>)",
                          x + (moment.core == CoreId::Aiv0 ? -kLabelIndent : kLabelIndent), y + 4, markupText(line));
      y += kRowHeight;
    }
    svg_ += "</g>\n";
  }

  const Timeline& timeline_;
  MomentRange shown_;
  std::vector<int> rows_;
  int rowCount_ = 0;
  std::string svg_;
};

}  // namespace

std::string drawLanes(const Timeline& timeline, MomentRange shown, std::span<const Place> marked) {
  return LaneDiagram(timeline, shown).draw(marked);
}

}  // namespace kfcheck
