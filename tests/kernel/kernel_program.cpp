#include "tests/kernel/kernel_program.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace kfcheck::kernel {

KernelProgram::KernelProgram(std::string text, Chip chip) : text_(std::move(text)) {
  source = {.file = folder() / "kernel.asc", .chip = chip};
  source.before = "inline int variant() { return std::atoi(std::getenv(\"KFCHECK_TEST_VARIANT\")); }\n";
  writeFile(source.file, text_);
}

Report KernelProgram::run(int variant, const KernelSettings& settings) {
  setenv("KFCHECK_TEST_VARIANT", std::to_string(variant).c_str(), 1);
  Report report;
  timeline = runKernel(source, settings, report);
  return report;
}

int KernelProgram::lineOf(std::string_view text) const {
  const size_t at = text_.find(text);
  EXPECT_TRUE(at != std::string::npos && at == text_.rfind(text)) << text;
  const std::string_view before = std::string_view(text_).substr(0, at);
  return 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n'));
}

std::vector<std::string> placesOf(const Report& report, Severity severity) {
  std::vector<std::string> places;
  for (const ReportedFinding& entry : report.findings) {
    if (entry.finding.severity == severity) {
      places.push_back(fmt::format("{}:{}", entry.finding.check, entry.finding.code.line));
    }
  }
  return places;
}

}  // namespace kfcheck::kernel
