// The scripts that users' CI jobs call, and the one that installs packages.
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using testing::HasSubstr;

class Recipes : public ProgramTest {
 protected:
  /// A program that is found before the real one of this name.
  void standIn(const std::string& name, const std::string& script) const {
    std::filesystem::permissions(folder_.write("stand-ins/" + name, "#!/bin/bash\n" + script),
                                 std::filesystem::perms::owner_all);
  }

  const std::string standInsFirst_ = "PATH=$PWD/stand-ins:$PATH; ";
};

TEST_F(Recipes, AChangeIsVerifiedAgainstWhereItsBranchBegan) {
  standIn("kfcheck", R"(cat "$3/queue.h" "$5/queue.h"; echo "${@: -1}"; exit 1)");
  const Finished made = shell(R"sh(
    git init -q -b trunk repo && cd repo && mkdir 'my headers' || exit
    commit() { echo "$1" >'my headers/queue.h'; git add -A; git -c user.name=t -c user.email=t@t.invalid commit -qm "$1"; }
    commit old; git branch change; commit later; git checkout -q change; commit new)sh");
  ASSERT_EQ(made.status, 0) << made.err;
  const std::string verify = standInsFirst_ + R"(cd repo/my*; "$SOURCE/scripts/verify-change.sh" )";
  const Finished run = shell(verify + "trunk 'my headers' --strict");
  EXPECT_EQ(run.out, "new\nold\n--strict\n") << run.err;
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(shell("git -C repo status --short").out, "");
  expectRefusal(verify + "trunk ''", {"folder of the headers"});
  expectRefusal(verify + "trunk \"$PWD\"", {"from the root"});
  expectRefusal(verify + "unfetched 'my headers'", {"Fetch unfetched"});
}

TEST_F(Recipes, KnownFindingsOpenNoAlert) {
  const std::string report =
      "kfcheck run hang.toml --schedules 1 --sarif - | jq '.runs[0].results[0].baselineState = "
      "\"unchanged\"' >report; ";
  EXPECT_EQ(query(report + R"("$SOURCE/scripts/new-alerts.sh" report)", "[.runs[].results[].ruleId]"),
            R"(["liveness.deadlock"])");
}

TEST_F(Recipes, PackagesThatASystemLacksDoNotStopTheRest) {
  folder_.write("scripts/packages/group.txt", "# A comment\nthere\nwanted\nunknown\nrenamed | older\nbetter | there\n");
  standIn("id", "echo 0");
  standIn("dpkg-query", R"([[ ${!#} == there ]] && echo installed)");
  standIn("apt-cache", R"([[ $2 == unknown || $2 == renamed ]] || echo "  Candidate: 1.0")");
  standIn("apt-get", R"([[ $1 == update ]] || echo "${*: -3}" >installed)");
  const Finished run = shell(standInsFirst_ + R"(cp "$SOURCE/scripts/install-packages.sh" scripts
                                                 CONDA_PREFIX= scripts/install-packages.sh group)");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("offers no unknown"));
  EXPECT_EQ(shell("cat installed").out, "wanted older better\n");
}

TEST_F(Recipes, ACachedInstallationIsBuiltOnceForEachCommit) {
  standIn("make", R"(prefix=${4#PREFIX=}; mkdir -p "$prefix"/{bin,share/kfcheck}; ln -sf /bin/true "$prefix/bin/kfcheck"
                     echo built >>builds)");
  const Finished run = shell(standInsFirst_ + R"sh(
    git init -q tool && mkdir tool/scripts && cp "$SOURCE/scripts/install-cached.sh" tool/scripts || exit
    ln -s /bin/true tool/scripts/install-packages.sh
    commit() { git -C tool -c user.name=t -c user.email=t@t.invalid commit -q --allow-empty -m "$1"; }
    count() { tool/scripts/install-cached.sh cache >/dev/null && wc -l <builds; }
    commit first; count; count; commit second; count; rm cache/bin/kfcheck; count)sh");
  EXPECT_EQ(run.out, "1\n1\n2\n3\n") << run.err;
}

}  // namespace
}  // namespace kfcheck
