// Runs kfcheck scenarios from a test suite. This is kfcheck's one public header, and needs C++17.
//
//   const kfcheck::Result result = kfcheck::runFile("kernels/fused.toml");
//   EXPECT_TRUE(result.passed()) << result;
//
// Each run is a process of its own, so that a header that crashes cannot take the suite with it, and threads may
// run scenarios side by side. Later versions add members at the end of a struct, and change nothing else.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// The CMake package sets this to the program that was installed with the library.
#ifndef KFCHECK_PROGRAM
#define KFCHECK_PROGRAM "kfcheck"
#endif

namespace kfcheck {
inline namespace v1 {

/// The options of `kfcheck run`.
struct Settings {
  /// The folder of the headers under test. Empty for the model.
  std::filesystem::path headers;
  /// Build settings, such as MAX_MSG_COUNT.
  std::map<std::string, std::string> defines;
  std::uint64_t seed = 1;
  /// 0 for about a second's worth.
  int schedules = 0;
  std::filesystem::path program = KFCHECK_PROGRAM;
};

struct Result {
  struct Finding {
    /// Such as "liveness.deadlock".
    std::string check;
    /// Otherwise it is a warning.
    bool isError = true;
    std::string message;
    /// In a header if the finding has a place there, or else in the scenario. The line is 0 if there is none.
    std::string file;
    int line = 0;
  };

  /// That of `kfcheck run`: 0 for a pass, 1 for an error, 2 for bad input, and 3 if nothing was decided.
  int exitStatus = 3;
  std::vector<Finding> findings;
  /// The text report, or why there is none.
  std::string report;

  [[nodiscard]] bool passed() const { return exitStatus == 0; }
  [[nodiscard]] bool found(std::string_view check) const;
};

/// Prints the report.
std::ostream& operator<<(std::ostream& stream, const Result& result);

/// Whatever goes wrong is a result that has not passed.
Result runFile(const std::filesystem::path& scenario, const Settings& settings = {});
/// For the text of a scenario. A data file that it names needs an absolute path.
Result runText(std::string_view scenario, const Settings& settings = {});

}  // namespace v1
}  // namespace kfcheck
