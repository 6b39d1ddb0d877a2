#pragma once

#include "harness/report/report.h"
#include "harness/report/timeline.h"
#include "harness/support/files.h"

namespace kfcheck {

/// Of a longer run, the page draws the part around its first error.
constexpr size_t kMomentsOnPage = 2000;

/// One page that needs no other file: the report of a scenario, its lines, and what each core did in one schedule.
std::string formatHtml(const Report& report, const Timeline& timeline, const Scenario& scenario);

/// The style sheet and the script of the page.
std::span<const EmbeddedFile> pageFiles();

}  // namespace kfcheck
