#include "harness/report/lcov_report.h"

#include <fmt/core.h>

#include <filesystem>

#include "harness/report/escape.h"

namespace kfcheck {

std::string formatLcov(const Report& report) {
  std::string text;
  for (const auto& [file, lines] : report.sources.coverage) {
    // genhtml may run in another folder.
    text += fmt::format("TN:\nSF:{}\n", printable(std::filesystem::absolute(file).string()));
    for (const auto& [line, executed] : lines) {
      text += fmt::format("DA:{},{:d}\n", line, executed);
    }
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(), countExecuted(lines));
  }
  return text;
}

}  // namespace kfcheck
