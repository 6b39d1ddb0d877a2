// What a change touches, and how much of that was run.
#include <gmock/gmock.h>

#include "harness/triage/code_text.h"
#include "harness/triage/source_change.h"
#include "harness/triage/source_notes.h"
#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(ChangedLines, AreThoseThatAShortestEditAdds) {
  EXPECT_THAT(changedLines("a\nb\n}\nc\n}\n", "a\n  b\n}\nnew\n}\nC\n}\n"),
              testing::AnyOf(ElementsAre(4, 5, 6), ElementsAre(4, 6, 7), ElementsAre(3, 4, 6)));
  EXPECT_THAT(changedLines("a\nb\nc\n", "a\n\nc\n"), IsEmpty());
  EXPECT_THAT(changedLines("", "a\nb"), ElementsAre(1, 2));
}

TEST(ChangedLines, LeaveOutCommentsButNotLiterals) {
  EXPECT_THAT(changedLines("a;\nb(\"//x\");\n", "a; // why\n/* c;\n*/ b(\"//y\");\n"), ElementsAre(3));
  EXPECT_FALSE(differInCode("f(a, b);\n", "// note\nf(a,\n  b);\n"));
  EXPECT_TRUE(differInCode("a;\nb;\n", "a;\n"));
  EXPECT_FALSE(differInCode("#define F a; b;\nc;\n", "#define F \\\n  a; \\\n  b;\nc;\n"));
  EXPECT_TRUE(differInCode("#define F \\\n  a;\nb;\n", "#define F \\\n  a; \\\n  b;\n"));
}

TEST(UncompiledStatements, AreThoseOfBlocksWithoutCode) {
  const char* text = R"(struct S { int member; };
void used() {
  int declared;
  run("{");
#if OTHER_CHIP
  if (x) {
    other();
#else
  if (y) {
#endif
    run(1'000);
  }
  if constexpr (false) {
    constexpr int n = 1;
    never(n);
  }
}
void unused() const
{
  call();
}
int global = 1;
)";
  EXPECT_THAT(uncompiledStatements(text, {{2, true}, {4, true}, {9, true}, {11, false}, {17, true}}),
              ElementsAre(7, 15, 20));
}

/// Headers with one more file of the protocol, which is never compiled.
class HeadersWithNeighbour : public HeaderTarget {
 public:
  explicit HeadersWithNeighbour(std::string text)
      : HeaderTarget(HeaderFiles::find(vendorHeaders())), text_(std::move(text)) {}

  [[nodiscard]] std::vector<SourceFile> protocolFiles() const override { return {{"dir/client.h", "client.h", text_}}; }

 private:
  std::string text_;
};

TEST(SourceChange, NamesAChangedFileThatWasNotTested) {
  REQUIRE_VENDOR_HEADERS();
  const HeadersWithNeighbour before("post();");
  EXPECT_THAT(SourceChange(before, HeadersWithNeighbour("post(); post();")).untestedFiles(),
              ElementsAre("dir/client.h"));
  EXPECT_TRUE(SourceChange(before, HeadersWithNeighbour("post(); // A note.")).isEmpty());
}

TEST(SourceChange, TellsUnexecutedLinesFromUncompiledOnes) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({inQueue("void FreeMessageImpl(", "Barrier();",
                                      "Barrier(); Barrier();\nif (msg == nullptr) {\nBarrier(); return;\n}\n"
                                      "#ifdef NO_SUCH_BUILD\nmsg->head = 1;\n#endif\n")});
  const HeaderTarget before(headerAlone(vendorHeaders(), kQueueHeaderName));
  HeaderTarget now(headerAlone(edited.path(), kQueueHeaderName));
  trialOn(now, fromCorpus("calls/iterate-all"), 1);
  std::vector<std::pair<int, bool>> lines;
  for (const UnexecutedChange& change : SourceChange(before, now).unexecuted(now.coverage())) {
    lines.emplace_back(change.line - edited.line(), change.compiled);
  }
  EXPECT_THAT(lines, ElementsAre(std::pair(2, true), std::pair(5, false)));
}

TEST(Notes, NameASettingThatNothingReadsAndAKernelWithNoCalls) {
  ModelTarget model;
  Report report;
  noteSources(report, model, {{"MAX_MSG_CONT", "8"}, {"MAX_MSG_COUNT", "8"}});
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("MAX_MSG_CONT ")));
  Scenario scenario = fromCorpus("calls/iterate-all");
  EXPECT_THAT(trialOnModel(scenario, 1).notes, IsEmpty());
  scenario.programs = {};
  scenario.tensors.clear();
  EXPECT_THAT(trialOnModel(scenario, 1).notes, ElementsAre(HasSubstr("No core makes a call")));
}

}  // namespace
}  // namespace kfcheck
