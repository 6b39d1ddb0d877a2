#include "tests/cli/program.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include "harness/report/escape.h"
#include "harness/support/files.h"

namespace kfcheck {

std::string scenarioCalling(const std::string& calls) {
  return "[[matmul]]\nname = \"mm\"\na = \"half\"\nb = \"half\"\nc = \"float\"\n"
         "tiling = { M = 16, N = 16, Ka = 16 }\n[calls]\naiv0 = '''\n" +
         calls + "\n'''\n";
}

ProgramTest::ProgramTest() {
  const std::string inputs = "mm.SetTensorA(a)\nmm.SetTensorB(b)\n";
  folder_.write("pass.toml", scenarioCalling(inputs + "mm.IterateAll(c)"));
  folder_.write("hang.toml", scenarioCalling(inputs + "mm.IterateAll<false>(c)\nmm.WaitIterateAll()"));
}

Finished ProgramTest::shell(const std::string& command) const {
  const TempDir streams;
  const std::string script =
      fmt::format("exec </dev/null >{0}/out 2>{0}/err\ncd {1}\nexport PATH={2}:$PATH HEADERS={3} SOURCE={4}\n{5}\n",
                  shellWord(streams.path().string()), shellWord(folder_.path().string()),
                  shellWord(std::filesystem::path(KFCHECK_PROGRAM).parent_path().string()),
                  shellWord(vendorHeaders().string()), shellWord(sourceDir().string()), command);
  const int status = std::system(("bash " + shellWord(streams.write("script", script).string())).c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, readFile(streams.path() / "out", INT64_MAX),
          readFile(streams.path() / "err", INT64_MAX)};
}

std::string ProgramTest::query(const std::string& command, const std::string& filter) const {
  const Finished run = shell(fmt::format("({}) | jq -cr {}", command, shellWord(filter)));
  EXPECT_EQ(run.status, 0) << command << "\n" << run.err;
  EXPECT_FALSE(run.out.empty()) << command << "\n" << run.err;
  return run.out.substr(0, run.out.size() - 1);
}

void ProgramTest::expectRefusal(const std::string& command, const std::vector<std::string>& words) const {
  const Finished run = shell(command);
  EXPECT_EQ(run.status, 2) << command << "\n" << run.err;
  EXPECT_EQ(run.out, "") << command;
  for (const std::string& word : words) {
    EXPECT_THAT(run.err, testing::HasSubstr(word)) << command;
  }
}

}  // namespace kfcheck
