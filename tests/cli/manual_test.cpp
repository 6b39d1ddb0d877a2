// The manual's links must lead somewhere.
#include <regex>
#include <set>
#include <sstream>

#include "harness/support/files.h"
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

/// As GitHub derives them from the headings.
std::set<std::string> anchorsOf(const std::filesystem::path& page) {
  std::set<std::string> anchors;
  std::istringstream lines(readText(page));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) {
      std::string anchor = std::regex_replace(line, std::regex(R"(^#+ |[^-\w ])"), "");
      std::transform(anchor.begin(), anchor.end(), anchor.begin(),
                     [](unsigned char letter) { return letter == ' ' ? '-' : std::tolower(letter); });
      anchors.insert(anchor);
    }
  }
  return anchors;
}

TEST(Manual, HasNoLinkThatLeadsNowhere) {
  std::vector<std::filesystem::path> pages{sourceDir() / "README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(sourceDir() / "docs")) {
    if (entry.path().extension() == ".md") {
      pages.push_back(entry.path());
    }
  }
  const std::regex link(R"(\]\(([\w./-]*)(?:#([\w-]+))?\))");
  for (const std::filesystem::path& page : pages) {
    const std::string text = readText(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      const std::filesystem::path target = found->length(1) == 0 ? page : page.parent_path() / found->str(1);
      ASSERT_TRUE(std::filesystem::exists(target)) << page << " has " << found->str();
      EXPECT_TRUE(!(*found)[2].matched || anchorsOf(target).contains(found->str(2))) << page << " has " << found->str();
    }
  }
}

}  // namespace
}  // namespace kfcheck
