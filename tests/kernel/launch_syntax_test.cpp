#include "harness/kernel/source/launch_syntax.h"

#include <gmock/gmock.h>

namespace kfcheck::kernel {
namespace {

TEST(LaunchSyntax, BecomesACallAndALaunch) {
  EXPECT_EQ(rewriteLaunches("add<half><<<n >> 1, 0, f(a)>>>(x, g(\")\"));"),
            "add<half>(x, g(\")\")), ::kfcheck::device::Launch{{__FILE__, __LINE__ - 0}}(n >> 1, 0, f(a));");
}

TEST(LaunchSyntax, KeepsTheLinesAfterIt) {
  EXPECT_EQ(rewriteLaunches("add<<<kCount<int>>>>(\nx,\ny);\nz;"),
            "add(\nx,\ny), ::kfcheck::device::Launch{{__FILE__, __LINE__ - 2}}(kCount<int>);\nz;");
}

TEST(LaunchSyntax, LeavesCommentsLiteralsAndBrokenTextAlone) {
  for (const char* text :
       {"// f<<<1>>>(x)\n", "/* f<<<1>>>(x) */", "s = \"f<<<1>>>(x)\";", "s = R\"x(\" f<<<1>>>(y))x\";",
        "n = 1'000; c = '\"'; // f<<<1>>>(x)", "f<<<1", "f<<<1>>>(", "friend T operator<<<T>(a, b);"}) {
    EXPECT_EQ(rewriteLaunches(text), text);
  }
}

}  // namespace
}  // namespace kfcheck::kernel
