// The commands that the README shows must work.
#include <regex>
#include <sstream>

#include "harness/support/files.h"
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

/// The lines of the sh blocks that start with build/kfcheck, each with its continuation and without its comment.
std::vector<std::string> shownCommands(const std::string& markdown) {
  std::vector<std::string> commands;
  std::istringstream lines(std::regex_replace(markdown, std::regex(R"(\\\n)"), " "));
  bool inShell = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inShell = line == "```sh";
    } else if (inShell && line.starts_with("build/kfcheck")) {
      commands.push_back(line.substr(0, line.find(" #")));
    }
  }
  return commands;
}

std::string withShortBudget(const std::string& command) {
  return std::regex_replace(std::regex_replace(command, std::regex(R"( --time[ =]\S+)"), ""),
                            std::regex("^build/kfcheck (verify|fuzz|explore)"), "$& --time 2s");
}

using Readme = ProgramTest;

TEST_F(Readme, ShowsCommandsThatReachAVerdict) {
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "the plain build runs these";
#endif
  REQUIRE_VENDOR_HEADERS();
  if (!std::filesystem::exists(sourceDir() / "README.md")) {
    GTEST_SKIP() << "no README.md in " << sourceDir();
  }
  // The root of the repository, but for what the commands write.
  ASSERT_EQ(
      shell(R"sh(mkdir build && ln -s "$(command -v kfcheck)" build && cp -r "$SOURCE"/{corpus,docs} .)sh").status, 0);
  const std::vector<std::string> commands = shownCommands(readText(sourceDir() / "README.md"));
  EXPECT_FALSE(commands.empty());
  for (const std::string& command : commands) {
    const std::string brief = withShortBudget(command);
    const Finished run = shell("OLD=$HEADERS NEW=$HEADERS\n" + brief);
    const std::string said = run.out + run.err;
    // On a busy machine, a search that was cut short may be undecided.
    const bool ranOutOfTime = run.status == 3 && brief != command &&
                              said.find("fault in kfcheck") == std::string::npos &&
                              said.find("internal fault") == std::string::npos;
    EXPECT_TRUE(run.status == 0 || run.status == 1 || ranOutOfTime) << brief << "\nexit " << run.status << "\n" << said;
  }
}

}  // namespace
}  // namespace kfcheck
