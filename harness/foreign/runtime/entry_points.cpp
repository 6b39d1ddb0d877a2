// The runtime's side of rewrite/contract.h.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "harness/foreign/instrumentation.h"
#include "harness/foreign/runtime/accesses.h"

namespace kfcheck {
namespace {

constexpr size_t kCounterCount = size_t{1} << 15;
// libFuzzer takes every byte of this section for a counter.
__attribute__((section("__libfuzzer_extra_counters"), used, no_sanitize("address"))) std::array<uint8_t, kCounterCount>
    blockCounters;
uint32_t blocksSeen = 0;

Finding findingFor(Undefined what, uint64_t divisor) {
  switch (what) {
    case Undefined::Sum:
      return {"arith.overflow", "sum", "A signed sum overflows."};
    case Undefined::Difference:
      return {"arith.overflow", "difference", "A signed difference overflows."};
    case Undefined::Product:
      return {"arith.overflow", "product", "A signed product overflows."};
    case Undefined::Negation:
      return {"arith.overflow", "negation", "A negation overflows."};
    case Undefined::Shift:
      return {"arith.overflow", "shift", "A shift is wider than its operand."};
    case Undefined::Quotient:
      return divisor == 0 ? Finding{"arith.division-by-zero", "divisor", "Header code divides by zero."}
                          : Finding{"arith.overflow", "quotient", "A signed quotient overflows."};
    case Undefined::Index:
      return {"memory.out-of-bounds", "index", "An index lies outside its array."};
    case Undefined::Return:
      return {"crash.sanitizer", "return", "A function ends with no value to return."};
    case Undefined::Unreachable:
      return {"crash.sanitizer", "unreachable", "Code marked unreachable is reached."};
  }
  __builtin_unreachable();
}

void notePointer(Activation& activation, const std::byte* value) {
  Address target;
  std::memcpy(&target.value, value, sizeof target.value);
  Core& core = activation.context.core;
  if (core.machine().map().workspace.contains(target)) {
    core.setSite(CodeSite{reinterpret_cast<uint64_t>(kfcheckRtSite)});
    core.machine().signals().pointerKept(core, target);
  }
}

}  // namespace

std::span<uint8_t> headerBlockCounters() { return blockCounters; }

}  // namespace kfcheck

using kfcheck::Activation;
using kfcheck::hostRange;

std::byte* kfcheckRtFrame(uint64_t bytes, uint64_t alignment) {
  std::byte* const start = kfcheckRtStackTop;
  const uint64_t padding = -reinterpret_cast<uint64_t>(start) & (alignment - 1);
  constexpr uint64_t kLimit = kfcheck::PrivateMemory::kStackBytes;
  if (const Activation* activation = Activation::current;
      activation != nullptr &&
      !hostRange(activation->own.memory.stackBase(), kLimit).contains(hostRange(start, padding + bytes))) {
    Activation::Hook()->halt(
        {"crash.signal", "stack", fmt::format("Header code uses more than {} bytes of stack.", kLimit)});
  }
  kfcheckRtStackTop += padding + bytes;
  std::memset(start, 0xAA, padding + bytes);
  return start + padding;
}

const std::byte* kfcheckRtLoad(const std::byte* from, uint64_t bytes, uint32_t traits) {
  Activation* activation = Activation::current;
  const kfcheck::Range range = hostRange(from, bytes);
  return activation == nullptr || activation->isLocal(range) ? from : loadElsewhere(*activation, range, traits);
}

void kfcheckRtStore(std::byte* to, const std::byte* value, uint64_t bytes, uint32_t traits) {
  Activation* activation = Activation::current;
  const kfcheck::Range range = hostRange(to, bytes);
  if (activation != nullptr && (traits & kfcheck::kKeepsPointer) != 0) {
    kfcheck::notePointer(*activation, value);
  }
  if (activation == nullptr || activation->isLocal(range)) {
    std::memmove(to, value, bytes);
  } else {
    storeElsewhere(*activation, range, value, traits);
  }
}

void kfcheckRtCopy(std::byte* to, const std::byte* from, uint64_t bytes, uint32_t traits) {
  if (bytes != 0) {
    kfcheckRtStore(to, kfcheckRtLoad(from, bytes, traits), bytes, traits);
  }
}

void kfcheckRtFill(std::byte* to, uint32_t value, uint64_t bytes, uint32_t traits) {
  std::array<std::byte, kfcheck::kCacheLineBytes> piece{};
  piece.fill(static_cast<std::byte>(value));
  for (uint64_t done = 0; done < bytes; done += piece.size()) {
    kfcheckRtStore(to + done, piece.data(), std::min<uint64_t>(piece.size(), bytes - done), traits);
  }
}

void kfcheckRtBlock(uint32_t* guard) {
  if (*guard == 0) {
    *guard = ++kfcheck::blocksSeen;
  }
  uint8_t& counter = kfcheck::blockCounters[*guard % kfcheck::kCounterCount];
  counter = counter == UINT8_MAX ? counter : counter + 1;
}

void kfcheckRtLoop(kfcheck::LoopState* state) {
  Activation* activation = Activation::current;
  if (activation == nullptr) {
    return;
  }
  activation->countTurn();
  if (state != nullptr) {
    const Activation::Hook hook;
    const kfcheck::PrivateMemory& memory = activation->own.memory;
    activation->own.spins.atTopOfLoop(activation->context.core, *state, {memory.stackBase(), memory.stackTop});
  }
}

void kfcheckRtUndefined(kfcheck::Undefined what, uint64_t divisor) {
  using kfcheck::Undefined;
  const Activation::Hook hook;
  if (what == Undefined::Quotient || what == Undefined::Return || what == Undefined::Unreachable) {
    hook->halt(kfcheck::findingFor(what, divisor));
  }
  hook->report(kfcheck::findingFor(what, divisor));
}

void kfcheckRtExit(const char* function) {
  const std::string_view name = function;
  const bool aborts = name == "abort" || name == "__assert_fail";
  Activation::Hook()->halt({"crash.signal", aborts ? "ABRT" : "exit",
                            aborts ? "Header code stops with SIGABRT (Aborted)."
                                   : fmt::format("Header code calls {}, which ends the process.", name)});
}

void kfcheckRtUnknown(const char* function) { kfcheck::hook::notModelled(function); }

void kfcheckRtReserving(uint64_t bytes) {
  const Activation::Hook hook;
  if (const kfcheck::Watched* watched = hook->context.shared.watched) {
    watched->protocol.reserving(hook->context.core.id(), bytes);
  }
}

void kfcheckRtReserved(const std::byte* block, uint64_t bytes, const std::byte* mark) {
  kfcheck::StagedBlock reserved{hostRange(block, bytes)};
  std::memcpy(&reserved.mark, kfcheckRtLoad(mark, sizeof reserved.mark, 0), sizeof reserved.mark);
  const Activation::Hook hook;
  hook->noteProgress();
  if (const kfcheck::Watched* watched = hook->context.shared.watched) {
    watched->protocol.reserved(hook->context.core.id(), reserved);
    if (const auto& staging = hook->own.staging) {
      watched->protocol.staged(hook->context.core.id(), staging->first, staging->second, reserved.range);
    }
  }
}
