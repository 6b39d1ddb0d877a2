// The page of `run --html`, as a browser shows it.
#include <fmt/core.h>
#include <unistd.h>

#include "harness/support/files.h"
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

// Added to the page. It puts what it sees in place of the document.
constexpr std::string_view kPageProbe = R"(<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const picture = document.querySelector('svg').getBoundingClientRect();
const labels = all('.moment text').map((each) => each.getBoundingClientRect());
const middle = (box) => (box.top + box.bottom) / 2;
const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && middle(a) > b.top && middle(a) < b.bottom;
document.querySelector('.scenario [data-line="11"]').dispatchEvent(new MouseEvent('mouseover', {bubbles: true}));
document.documentElement.textContent = JSON.stringify({
  title: document.title,
  lanes: all('.lane').map((each) => each.textContent),
  arrows: [all('.arrow.message').length, all('.arrow.event').length],
  gauges: all('.ring rect').length,
  blocked: all('.blocked').map((each) => each.textContent),
  marked: all('.scenario .marked').map((each) => each.dataset.line),
  chosen: all('.moment.chosen').map((each) => each.classList[1]),
  foreign: all('img, [src], [href]').length + performance.getEntriesByType('resource').length,
  cut: labels.filter((box) => box.left < picture.left || box.right > picture.right || box.bottom > picture.bottom).length,
  overlapping: labels.filter((a) => labels.some((b) => overlap(a, b))).length,
});
</script>)";

using Page = ProgramTest;

TEST_F(Page, ShowsAHangAndKeepsTheUsersTextAsText) {
  if (shell("command -v chromium").status != 0) {
    GTEST_SKIP() << "no chromium on the path";
  }
  folder_.write("<img src=x>.toml", readText(folder_.path() / "hang.toml") + "# </code><img src=x></script>\n");
  ASSERT_EQ(shell("kfcheck run '<img src=x>.toml' --schedules 1 --html page.html").status, 1);
  folder_.write("probed.html", readText(folder_.path() / "page.html") + std::string(kPageProbe));
  const Finished browser = shell(fmt::format(
      "timeout 120 chromium --headless {} --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --user-data-dir=\"$PWD/profile\" --window-size=1400,900 "
      "--dump-dom \"file://$PWD/probed.html\" | grep -o '{{.*}}' >seen.json",
      geteuid() == 0 ? "--no-sandbox" : ""));
  ASSERT_EQ(browser.status, 0) << browser.err;

  const auto seen = [&](const std::string& filter) { return query("cat seen.json", filter); };
  EXPECT_EQ(seen(".title"), "kfcheck: &lt;img src=x&gt;.toml");
  EXPECT_EQ(seen(".lanes"), R"(["aiv0","aiv1","aic"])");
  // The request and aiv1's quit; and the start-up event, which needs both vector cores.
  EXPECT_EQ(seen(".arrows"), "[2,2]");
  EXPECT_EQ(seen(".gauges >= 2"), "true");
  EXPECT_THAT(seen(".blocked[0]"), testing::StartsWith("waits in mm.WaitIterateAll() for event 0"));
  EXPECT_THAT(seen(".blocked[1]"), testing::StartsWith("polling empty queues"));
  EXPECT_THAT(seen(".marked"), testing::HasSubstr("\"12\""));
  EXPECT_EQ(seen(".chosen"), R"(["call","post","serve"])");
  EXPECT_EQ(seen("[.foreign, .cut, .overlapping]"), "[0,0,0]");
}

TEST_F(Page, OfALongRunShowsItsEnd) {
  folder_.write("long.toml", scenarioCalling("repeat 3000 { mm.SetTensorA(a) mm.SetTensorB(b) mm.IterateAll(c) }\n"
                                             "CrossCoreWaitFlag(5)"));
  const Finished run = shell("kfcheck run long.toml --schedules 1 --html -");
  EXPECT_LT(run.out.size(), 1'000'000U);
  EXPECT_NE(run.out.find("class=\"moment blocked"), std::string::npos);
  EXPECT_NE(run.out.find("has them all"), std::string::npos);
}

}  // namespace
}  // namespace kfcheck
