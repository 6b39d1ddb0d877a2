// Kernels of intrinsics alone, each right in variant 0 and with one fault in every other.
#include <gmock/gmock.h>

#include "harness/support/input_error.h"
#include "tests/kernel/kernel_program.h"

namespace kfcheck::kernel {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Each of four vector cores doubles its slice. After a barrier it adds its neighbour's result.
constexpr const char* kSliceSource = R"(#include <fstream>
#include <stdexcept>
#include <vector>

#include "acl/acl.h"

enum Fault {
  kNone, kNoLoadFlag, kNoSet, kNoBarrier, kHalfABarrier, kWrongSlice, kPastTheEnd, kShortLoad, kShortStore, kStaleLine,
  kDirtyLine, kSharedLine, kEndlessLoop, kEndlessPoll, kAssertion, kUnknownIntrinsic, kHostPointer, kNoBlocks, kNoLaunch,
  kWrongSum, kCrash, kException, kEarlyFree, kPastUb, kManyEvents, kWaitFirst, kPollsWell, kMissingFunction,
  kLongSum, kUncachedPoll, kWildPointer, kSameWork
};
constexpr int kSlice = 64;
constexpr int kTotal = 4 * kSlice;
struct Shape { int slice; int fault; double padding[8]; };
extern "C" void vendor_library_call();
uint64_t rare_instruction(...);

template <class T>
__global__ __mix__(1, 2) void slices(__gm__ T* in, __gm__ T* doubled, __gm__ T* out, __gm__ int* words, Shape shape) {
#ifdef __DAV_VEC__
  const int fault = shape.fault;
  const int core = get_block_idx() * 2 + get_subblockid();
  const int first = core * shape.slice;
  T* x = (T*)0x100;
  T* y = (T*)(fault == kPastUb ? 192 * 1024 - 32 : 0x400);
  for (int i = 0; fault == kSameWork && i < 8; ++i) ((volatile int*)0)[i] = 0;
  set_mask_norm();
  set_vector_mask(0, ~0ULL);
  if (fault == kWaitFirst) wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  copy_gm_to_ubuf(x, in + first + (fault == kPastTheEnd ? 8 : 0), 0, 1, fault == kShortLoad ? 7 : 8, 0, 0);  // load
  if (fault != kNoLoadFlag && fault != kNoSet) set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  if (fault != kNoLoadFlag && fault != kWaitFirst) wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);  // await the load
  vadd(y, x, x, 1, 1, 1, 1, 8, 8, 8);  // double
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  volatile T seen = fault == kStaleLine ? doubled[first] : 0;
  copy_ubuf_to_gm(doubled + first - (fault == kWrongSlice && core == 3 ? 8 : 0), y, 0, 1, 8, 0, 0);  // publish
  pipe_barrier(PIPE_ALL);
  if (fault == kStaleLine) seen = doubled[first];  // stale
  if (fault != kNoBarrier && (fault != kHalfABarrier || core != 2)) ffts_cross_core_sync(PIPE_MTE3, 0xE01);
  if (fault != kNoBarrier) wait_flag_dev(14);  // barrier
  if (fault == kDirtyLine) doubled[(first + kSlice) % kTotal] = 1;
  copy_gm_to_ubuf(x, doubled + (first + kSlice) % kTotal, 0, 1, 8, 0, 0);  // neighbour
  pipe_barrier(PIPE_ALL);
  vadd(y, y, fault == kWrongSum ? y : x, 1, 1, 1, 1, 8, 8, 8);
  pipe_barrier(PIPE_ALL);
  copy_ubuf_to_gm(out + first, y, 0, 1, fault == kShortStore ? 7 : 8, 0, 0);  // result
  if (fault == kSharedLine) { words[core] = core + 1; ffts_cross_core_sync(PIPE_MTE3, 0xE01); wait_flag_dev(14); }
  for (int tile = 0; tile < 2; tile += fault == kEndlessLoop ? 0 : 1) {}
  if (fault == kEndlessPoll || fault == kPollsWell) {
    volatile int* mail = words + 16;
    if (core == 3 && fault == kPollsWell) { *mail = 1; dcci(mail, SINGLE_CACHE_LINE); }
    do dcci(mail, SINGLE_CACHE_LINE); while (*mail == 0);  // poll
  }
  if (fault == kLongSum) dcci(in, ENTIRE_DATA_CACHE);
  for (int i = 0; fault == kLongSum && i < 6000; ++i) seen = seen + in[i % kTotal];
  while (fault == kUncachedPoll && ((volatile int*)words)[16] == 0) {}
  if (fault == kWildPointer) seen = *(T*)0x7000000;
  if (fault == kSameWork) copy_ubuf_to_gm(words + 24, nullptr, 0, 1, 1, 0, 0);  // same work
  ASSERT(fault != kAssertion);
  if (fault == kUnknownIntrinsic) rare_instruction(x);
  for (int i = 0; fault == kManyEvents && i < 20; ++i) ffts_cross_core_sync(PIPE_MTE3, 0x311);  // flood
  for (int i = 0; fault == kManyEvents && i < 20; ++i) wait_flag_dev(3);
#endif
}

int main() {
  const int fault = variant();
  std::vector<float> values(kTotal), result(kTotal);
  for (int i = 0; i < kTotal; ++i) values[i] = i + 1;
  float *in, *doubled, *out;
  int* words;
  aclrtMalloc((void**)&in, kTotal * 4, ACL_MEM_MALLOC_HUGE_FIRST);  // input
  aclrtMalloc((void**)&doubled, kTotal * 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&out, kTotal * 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc((void**)&words, 128, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(words, 128, 0, 128);
  aclrtMemcpy(in, kTotal * 4, values.data(), kTotal * 4, ACL_MEMCPY_HOST_TO_DEVICE);
  if (fault == kNoLaunch) return 0;
  if (fault == kEarlyFree) aclrtFree(in);
  if (fault == kMissingFunction) vendor_library_call();
  const auto kernel = slices<float>;
  kernel<<<fault == kNoBlocks ? 0 : 2, nullptr, nullptr>>>(  // launch
      fault == kHostPointer ? values.data() : in, doubled, out, words, Shape{kSlice, fault});
  aclrtMemcpy(result.data(), kTotal * 4, out, kTotal * 4, ACL_MEMCPY_DEVICE_TO_HOST);
  if (fault == kCrash) std::abort();
  if (fault == kException) throw std::runtime_error("no such shape");
  if (const char* file = std::getenv("KFCHECK_TEST_OUTPUT")) {
    std::ofstream(file, std::ios::app).write((const char*)result.data(), kTotal * 4);
    return 0;
  }
  for (int i = 0; i < kTotal; ++i) {
    if (fault != kShortLoad && fault != kShortStore && result[i] != 2 * values[i] + 2 * values[(i + kSlice) % kTotal]) return 7;
  }
  return 0;
}
)";

class KernelFaults : public testing::Test {
 protected:
  /// By the name that the source gives the fault.
  Report run(const std::string& fault, const KernelSettings& settings = {}) {
    const std::string_view source = kSliceSource;
    const std::string_view before = source.substr(0, source.find(fault));
    return program_.run(static_cast<int>(std::count(before.begin(), before.end(), ',')), settings);
  }

  [[nodiscard]] std::string at(const std::string& check, std::string_view line) const {
    return check + ":" + std::to_string(program_.lineOf(line));
  }

  [[nodiscard]] std::string line(std::string_view text) const {
    return "line " + std::to_string(program_.lineOf(text));
  }

  KernelProgram program_{kSliceSource};
};

TEST_F(KernelFaults, NoneInTheRightKernel) {
  for (const char* variant : {"kNone", "kWaitFirst", "kPollsWell", "kLongSum"}) {
    const Report report = run(variant);
    EXPECT_EQ(report.verdict(), Verdict::Pass) << variant;
    EXPECT_THAT(report.findings, IsEmpty()) << variant;
    EXPECT_THAT(report.stages.at(0).summary,
                HasSubstr("2 blocks, each with a cube core and 2 vector cores; 8 schedules"));
  }
}

TEST_F(KernelFaults, ARaceBetweenPipesNamesBothUsesAndTheFlag) {
  // The first schedule happens to give the right result.
  const Report report = run("kNoLoadFlag", {.schedules = 1});
  ASSERT_THAT(placesOf(report), ElementsAre(at("kernel.race", "// double")));
  EXPECT_THAT(report.findings[0].finding.message, AllOf(HasSubstr("copy_gm_to_ubuf"), HasSubstr(line("// load"))));
  EXPECT_THAT(report.findings[0].finding.advice, HasSubstr("HardEvent::MTE2_V"));
}

TEST_F(KernelFaults, RacesBetweenCoresAndBlocks) {
  EXPECT_THAT(placesOf(run("kNoBarrier")), Contains(at("kernel.race", "// neighbour")));
  EXPECT_THAT(placesOf(run("kWrongSlice")), Contains(at("kernel.race", "// publish")));
}

TEST_F(KernelFaults, ARaceThatChangesNoByteIsAWarning) {
  const Report report = run("kSameWork");
  EXPECT_THAT(placesOf(report), IsEmpty());
  EXPECT_THAT(placesOf(report, Severity::Warning), ElementsAre(at("kernel.race", "// same work")));
}

TEST_F(KernelFaults, AHangSaysWhatEachCoreAndPipeWaitsFor) {
  const Report unset = run("kNoSet");
  ASSERT_THAT(placesOf(unset), ElementsAre(at("liveness.deadlock", "// await the load")));
  EXPECT_THAT(unset.findings[0].finding.message, AllOf(HasSubstr("its PIPE_V waits for flag 0 of HardEvent::MTE2_V"),
                                                       HasSubstr("its PIPE_MTE3 waits for flag 0 of HardEvent::V_MTE3"),
                                                       HasSubstr("aic of block 0 and 1 more: it has ended")));
  EXPECT_THAT(placesOf(run("kHalfABarrier")), ElementsAre(at("liveness.deadlock", "// barrier")));
  EXPECT_THAT(placesOf(run("kEndlessPoll")), ElementsAre(at("liveness.deadlock", "// poll")));
  EXPECT_THAT(placesOf(run("kUncachedPoll")), ElementsAre(at("liveness.deadlock", "fault == kUncachedPoll")));
  EXPECT_THAT(placesOf(run("kEndlessLoop")), ElementsAre(at("liveness.livelock", "int tile")));
  EXPECT_THAT(placesOf(run("kManyEvents")), ElementsAre(at("event.overflow", "// flood")));
}

TEST_F(KernelFaults, AccessesOutsideABuffer) {
  for (const char* fault : {"kPastTheEnd", "kHostPointer", "kEarlyFree"}) {
    EXPECT_THAT(placesOf(run(fault)), ElementsAre(at("cube.bounds", "// load"))) << fault;
  }
  EXPECT_THAT(placesOf(run("kWildPointer")), ElementsAre(at("memory.wild-access", "0x7000000")));
  EXPECT_THAT(placesOf(run("kPastUb")), ElementsAre(at("cube.bounds", "// double")));
}

TEST_F(KernelFaults, OfTheScalarCache) {
  EXPECT_THAT(placesOf(run("kStaleLine")), ElementsAre(at("cache.stale-read", "// stale")));
  EXPECT_THAT(placesOf(run("kDirtyLine")), Contains(at("cache.dirty-line", "// neighbour")));
  EXPECT_THAT(placesOf(run("kSharedLine")), ElementsAre(at("cache.lost-write", "words[core]")));
}

TEST_F(KernelFaults, OutputsThatMainDoesNotCheck) {
  const Report garbage = run("kShortLoad");
  ASSERT_THAT(placesOf(garbage), ElementsAre(at("kernel.unstable-output", "// result")));
  EXPECT_EQ(garbage.findings[0].finding.subject, "garbage");
  EXPECT_THAT(placesOf(run("kShortStore"), Severity::Warning), ElementsAre(at("kernel.unwritten-output", "// result")));
}

TEST_F(KernelFaults, OfTheProgram) {
  EXPECT_THAT(placesOf(run("kAssertion")), ElementsAre(at("crash.assertion", "ASSERT(")));
  EXPECT_THAT(placesOf(run("kNoBlocks")), ElementsAre(at("kernel.launch", "// launch")));
  EXPECT_THAT(placesOf(run("kWrongSum")), ElementsAre(at("kernel.main-failed", "// result")));
  EXPECT_THAT(run("kCrash").findings.at(0).finding.message, HasSubstr("SIGABRT"));
  EXPECT_THAT(run("kException").findings.at(0).finding.message, HasSubstr("no such shape"));
}

TEST_F(KernelFaults, WhatCannotBeJudgedIsUndecided) {
  EXPECT_THAT(run("kUnknownIntrinsic").undecided,
              ElementsAre(HasSubstr(":" + std::to_string(program_.lineOf("rare_instruction(x)")) +
                                    ": The kernel executes rare_instruction")));
  EXPECT_THAT(run("kMissingFunction").undecided, ElementsAre(HasSubstr("vendor_library_call")));
  EXPECT_THAT(run("kNoLaunch").undecided, ElementsAre(HasSubstr("launched no kernel")));
  EXPECT_THAT(run("kNone", {.blocks = 1}).undecided, ElementsAre(HasSubstr("synchronises across blocks")));
}

TEST_F(KernelFaults, AgainstAGoldenFile) {
  std::vector<float> expected(256);
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = static_cast<float>(2 * (i + 1) + 2 * ((i + 64) % 256 + 1)) * 1.00001F;
  }
  const Golden golden{program_.folder() / "out.bin", program_.folder() / "golden.bin"};
  writeFile(golden.expected, {reinterpret_cast<const char*>(expected.data()), expected.size() * sizeof(float)});
  EXPECT_THAT(run("kNone", {.golden = {golden}}).undecided, ElementsAre(HasSubstr("did not write")));

  // The program appends to its file, so a second schedule that repeated main would double it.
  setenv("KFCHECK_TEST_OUTPUT", golden.output.c_str(), 1);
  EXPECT_EQ(run("kNone", {.golden = {golden}}).verdict(), Verdict::Pass);
  std::filesystem::remove(golden.output);
  EXPECT_THAT(placesOf(run("kWrongSum", {.golden = {golden}})), ElementsAre(at("result.mismatch", "// result")));
  std::filesystem::remove(golden.output);
  EXPECT_EQ(run("kNone", {.golden = {{golden.output, golden.expected, DataType::Float, 0.0}}}).verdict(),
            Verdict::Fail);
  unsetenv("KFCHECK_TEST_OUTPUT");
}

TEST_F(KernelFaults, TheTimelineShowsWhereAHangEnds) {
  run("kHalfABarrier", {.keepsTimeline = true});
  ASSERT_FALSE(program_.timeline.moments.empty());
  EXPECT_EQ(program_.timeline.moments.front().line, program_.lineOf("// load"));
  EXPECT_EQ(program_.timeline.moments.back().kind, Moment::Kind::Blocked);
  EXPECT_EQ(program_.timeline.moments.back().line, program_.lineOf("// barrier"));
}

TEST(KernelSources, ACompileErrorNamesItsLine) {
  KernelProgram program("int main() {\n  return missing;\n}\n");
  EXPECT_THAT([&] { program.run(); },
              testing::ThrowsMessage<InputError>(HasSubstr("kernel.asc:2:10: error: use of undeclared")));
}

}  // namespace
}  // namespace kfcheck::kernel
