#include "harness/support/process.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/not_modelled.h"
#include "harness/support/resource_error.h"
#include "tests/support/files.h"

namespace kfcheck {
namespace {

template <class Error>
ChildJob throwing(const Error& error) {
  return [error]() -> std::string { throw error; };
}

/// Asks again and again, since no signal tells of a file or of another's child.
bool comesTrue(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 6000 && !condition(); ++tries) {
    usleep(10'000);
  }
  return condition();
}

TEST(Processes, JobsReturnTheirTextsInOrderAndMayRunCommands) {
  const TempDir folder;
  const std::string longText(size_t{1} << 20, '\0');
  const ChildJob echo = [&] {
    const Command command{{"sh", "-c", "echo out; echo err >&2; exit 7"}, folder.path() / "log"};
    const int status = runCommands({command}).front();
    return readText(command.log) + std::to_string(status);
  };
  EXPECT_EQ(runJobs({echo, [] { return ""; }, [&]() -> const std::string& { return longText; }}, 2),
            (std::vector<std::string>{"out\nerr\n7", "", longText}));
}

TEST(Processes, AJobsErrorKeepsItsKind) {
  EXPECT_THROW(runJobs({throwing(InputError("bad"))}), InputError);
  EXPECT_THROW(runJobs({throwing(NotModelled("gap"))}), NotModelled);
  EXPECT_THROW(runJobs({throwing(std::bad_alloc())}), ResourceError);
  EXPECT_THROW(runJobs({[]() -> std::string { _exit(0); }}), ChildDied);
  EXPECT_THROW(runJobs({[] { return std::to_string(raise(SIGKILL)); }}), ChildDied);
}

TEST(Processes, TheFirstFailureInTheListIsThrownAndLaterJobsAreStopped) {
  const TempDir folder;
  const ChildJob failsLast = [&]() -> std::string {
    comesTrue([&] { return std::filesystem::exists(folder.path() / "failed"); });
    throw NotModelled("first in the list");
  };
  const ChildJob failsFirst = [&]() -> std::string {
    folder.write("failed", "");
    throw InputError("second in the list");
  };
  EXPECT_THROW(runJobs({failsLast, failsFirst, [] { return std::to_string(pause()); }}, 3), NotModelled);
}

TEST(Processes, ACommandIsStoppedAtItsTimeLimit) {
  EXPECT_EQ(runCommands({{{"sleep", "600"}, "/dev/null", std::chrono::seconds(0)}, {{"true"}, "/dev/null"}}),
            (std::vector{-1, 0}));
  EXPECT_THROW(runCommands({{{"no-such-program"}, "/dev/null"}}), InputError);
}

TEST(Processes, StoppingAJobStopsItsDescendantsAndRemovesTheirFolders) {
  const TempDir folder;
  const std::filesystem::path log = folder.path() / "log";
  std::optional<Child> job(std::in_place, ChildJob([&] {
                             const char* script = R"(sleep 600 & mkdir -p "$TMPDIR/a/b"; echo "$! $TMPDIR"; wait)";
                             return std::to_string(runCommands({{{"sh", "-c", script}, log}}).front());
                           }));
  ASSERT_TRUE(comesTrue([&] { return std::filesystem::exists(log) && readText(log).ends_with('\n'); }));
  const std::string said = readText(log);
  const std::string state = "/proc/" + said.substr(0, said.find(' ')) + "/exe";
  const std::string scratch = said.substr(said.find(' ') + 1, said.size() - said.find(' ') - 2);
  ASSERT_TRUE(std::filesystem::exists(state) && std::filesystem::exists(scratch)) << said;
  job.reset();
  EXPECT_FALSE(std::filesystem::exists(scratch));
  EXPECT_TRUE(comesTrue([&] { return access(state.c_str(), F_OK) != 0; }));
}

TEST(Processes, ATemporaryFolderGoesWithItsMakerAlone) {
  std::optional<TemporaryFolder> folder(std::in_place, "test");
  const std::filesystem::path path = folder->path();
  for (int i = 0; i < 100; ++i) {
    writeFile(path / "inner" / std::to_string(i), "");
  }
  const TempDir outside;
  std::filesystem::create_directory_symlink(outside.write("kept", "").parent_path(), path / "link");
  runJobs({[&] {
    folder.reset();
    return "";
  }});
  EXPECT_TRUE(std::filesystem::exists(path / "inner/0"));
  folder.reset();
  EXPECT_FALSE(std::filesystem::exists(path));
  EXPECT_TRUE(std::filesystem::exists(outside.path() / "kept"));
}

}  // namespace
}  // namespace kfcheck
