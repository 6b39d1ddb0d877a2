// The yardstick for fuzzing rates: what libFuzzer costs by itself.
#include <cstddef>
#include <cstdint>

namespace {
// libFuzzer gives up on a target that shows no coverage at all.
__attribute__((section("__libfuzzer_extra_counters"), used)) volatile uint8_t counters[8];
}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* /*data*/, size_t /*size*/) {
  counters[0] = 1;
  return 0;
}
