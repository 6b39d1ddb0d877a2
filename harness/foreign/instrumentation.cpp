#include "harness/foreign/instrumentation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "harness/foreign/activation.h"

// X(name, bytes, kind)
#define KFCHECK_ACCESS_SIZES(X, name, kind) \
  X(name##2, 2, kind) X(name##4, 4, kind) X(name##8, 8, kind) X(name##16, 16, kind)
#define KFCHECK_ACCESSES(X)                            \
  X(__tsan_read1, 1, Load)                             \
  X(__tsan_write1, 1, Store)                           \
  KFCHECK_ACCESS_SIZES(X, __tsan_read, Load)           \
  KFCHECK_ACCESS_SIZES(X, __tsan_unaligned_read, Load) \
  KFCHECK_ACCESS_SIZES(X, __tsan_write, Store)         \
  KFCHECK_ACCESS_SIZES(X, __tsan_unaligned_write, Store)

// X(name, check, subject, what happens, whether the code can go on)
#define KFCHECK_UNDEFINED(X)                                                                                       \
  X(__ubsan_handle_add_overflow, "arith.overflow", "sum", "A signed sum overflows.", true)                         \
  X(__ubsan_handle_sub_overflow, "arith.overflow", "difference", "A signed difference overflows.", true)           \
  X(__ubsan_handle_mul_overflow, "arith.overflow", "product", "A signed product overflows.", true)                 \
  X(__ubsan_handle_negate_overflow, "arith.overflow", "negation", "A negation overflows.", true)                   \
  X(__ubsan_handle_shift_out_of_bounds, "arith.overflow", "shift", "A shift is wider than its operand.", true)     \
  X(__ubsan_handle_out_of_bounds, "memory.out-of-bounds", "index", "An index lies outside its array.", true)       \
  X(__ubsan_handle_missing_return, "crash.sanitizer", "return", "A function ends with no value to return.", false) \
  X(__ubsan_handle_builtin_unreachable, "crash.sanitizer", "unreachable", "Code marked unreachable is reached.", false)

#define KFCHECK_ENTRY extern "C" __attribute__((visibility("default"), used))

namespace kfcheck {
namespace {

constexpr size_t kCounterCount = size_t{1} << 15;
// libFuzzer takes every byte of this section for a counter.
__attribute__((section("__libfuzzer_extra_counters"), used, no_sanitize("address"))) std::array<uint8_t, kCounterCount>
    blockCounters;
uint32_t blocksSeen = 0;

std::vector<BlockTable>& blockTables() {
  static std::vector<BlockTable> tables;
  return tables;
}

/// Byte by byte, each as an access of its own. `source` is null for a fill.
__attribute__((no_sanitize("address"))) void* moveBytes(void* destination, const void* source, int fill, size_t bytes,
                                                        const void* returnAddress, const void* frame) {
  Activation* activation = Activation::current;
  const auto announce = [&](const volatile std::byte* byte, Access kind) {
    if (activation != nullptr) {
      activation->access({{reinterpret_cast<uint64_t>(byte)}, 1}, kind, returnAddress, frame);
    }
  };
  auto* to = static_cast<volatile std::byte*>(destination);
  const auto* from = static_cast<const volatile std::byte*>(source);
  for (size_t done = 0; done < bytes; ++done) {
    const size_t i = from != nullptr && from < to && to < from + bytes ? bytes - 1 - done : done;
    auto value = static_cast<std::byte>(fill);
    if (from != nullptr) {
      announce(from + i, Access::Load);
      value = from[i];
    }
    announce(to + i, Access::Store);
    to[i] = value;
  }
  return destination;
}

}  // namespace

std::vector<std::string> instrumentationFlags() {
  std::vector<std::string> flags{
      "-fsanitize=thread,signed-integer-overflow,integer-divide-by-zero,shift-exponent,array-bounds,return,unreachable",
      "-fno-sanitize-link-runtime",
      "-fno-sanitize-thread-atomics",
      "-fno-sanitize-thread-func-entry-exit",
      "-mllvm",
      "-tsan-instrument-read-before-write=1",
      "-fsanitize-coverage=bb,trace-pc-guard,pc-table,no-prune",
      "-ftrivial-auto-var-init=pattern"};
  std::string renamed = "-Wl";
#define KFCHECK_RENAME(name, ...) renamed += ",--wrap=" #name;
  KFCHECK_ACCESSES(KFCHECK_RENAME)
  KFCHECK_UNDEFINED(KFCHECK_RENAME)
#undef KFCHECK_RENAME
  for (const char* name :
       {"__tsan_init", "__tsan_vptr_read", "__tsan_vptr_update", "__ubsan_handle_divrem_overflow", "memcpy", "memmove",
        "memset", "__tsan_memcpy", "__tsan_memmove", "__tsan_memset", "__sanitizer_cov_trace_pc_guard",
        "__sanitizer_cov_trace_pc_guard_init", "__sanitizer_cov_pcs_init"}) {
    renamed += fmt::format(",--wrap={}", name);
  }
  flags.push_back(renamed);
  return flags;
}

BlockTable blockTableIn(Range image) {
  const auto found = std::find_if(blockTables().rbegin(), blockTables().rend(), [&](const BlockTable& table) {
    return image.contains(Address{reinterpret_cast<uint64_t>(table.guards.data())});
  });
  return found == blockTables().rend() ? BlockTable{} : *found;
}

std::span<uint8_t> headerBlockCounters() { return blockCounters; }

#define KFCHECK_DEFINE_ACCESS(name, bytes, kind)                                                                    \
  KFCHECK_ENTRY void __wrap_##name(const void* address) {                                                           \
    if (Activation* activation = Activation::current) {                                                             \
      activation->access({{reinterpret_cast<uint64_t>(address)}, bytes}, Access::kind, __builtin_return_address(0), \
                         __builtin_frame_address(0));                                                               \
    }                                                                                                               \
  }
KFCHECK_ACCESSES(KFCHECK_DEFINE_ACCESS)

#define KFCHECK_DEFINE_UNDEFINED(name, check, subject, message, goesOn)                       \
  KFCHECK_ENTRY void __wrap_##name() {                                                        \
    const Activation::Hook hook(__builtin_return_address(0));                                 \
    goesOn ? hook->report({check, subject, message}) : hook->halt({check, subject, message}); \
  }
KFCHECK_UNDEFINED(KFCHECK_DEFINE_UNDEFINED)

#define KFCHECK_DEFINE_COPY(name)                                                                  \
  KFCHECK_ENTRY void* __wrap_##name(void* to, const void* from, size_t bytes) {                    \
    return moveBytes(to, from, 0, bytes, __builtin_return_address(0), __builtin_frame_address(0)); \
  }
#define KFCHECK_DEFINE_FILL(name)                                                                         \
  KFCHECK_ENTRY void* __wrap_##name(void* to, int value, size_t bytes) {                                  \
    return moveBytes(to, nullptr, value, bytes, __builtin_return_address(0), __builtin_frame_address(0)); \
  }
KFCHECK_DEFINE_COPY(memcpy)
KFCHECK_DEFINE_COPY(memmove)
KFCHECK_DEFINE_COPY(__tsan_memcpy)
KFCHECK_DEFINE_COPY(__tsan_memmove)
KFCHECK_DEFINE_FILL(memset)
KFCHECK_DEFINE_FILL(__tsan_memset)

KFCHECK_ENTRY void __wrap___tsan_init() {}
KFCHECK_ENTRY void __wrap___tsan_vptr_read() {}
KFCHECK_ENTRY void __wrap___tsan_vptr_update() {}

KFCHECK_ENTRY void __wrap___ubsan_handle_divrem_overflow(const void* /*source*/, uintptr_t /*dividend*/,
                                                         uintptr_t divisor) {
  const Activation::Hook hook(__builtin_return_address(0));
  hook->halt(divisor == 0 ? Finding{"arith.division-by-zero", "divisor", "Header code divides by zero."}
                          : Finding{"arith.overflow", "quotient", "A signed quotient overflows."});
}

KFCHECK_ENTRY void __wrap___sanitizer_cov_trace_pc_guard_init(uint32_t* begin, uint32_t* end) {
  blockTables().push_back({{begin, end}});
}

KFCHECK_ENTRY void __wrap___sanitizer_cov_pcs_init(const uintptr_t* blocks) { blockTables().back().blocks = blocks; }

KFCHECK_ENTRY void __wrap___sanitizer_cov_trace_pc_guard(uint32_t* guard) {
  if (*guard == 0) {
    *guard = ++blocksSeen;
  }
  uint8_t& counter = blockCounters[*guard % kCounterCount];
  counter = counter == UINT8_MAX ? counter : counter + 1;
  if (Activation* activation = Activation::current) {
    activation->step(__builtin_return_address(0));
  }
}

}  // namespace kfcheck
