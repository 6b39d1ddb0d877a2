// The runtime's side of rewrite/contract.h.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "harness/foreign/instrumentation.h"
#include "harness/foreign/runtime/accesses.h"
#include "harness/foreign/runtime/kernel_runtime.h"
#include "harness/support/not_modelled.h"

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
      return {Check::ArithOverflow, "sum", "A signed sum overflows."};
    case Undefined::Difference:
      return {Check::ArithOverflow, "difference", "A signed difference overflows."};
    case Undefined::Product:
      return {Check::ArithOverflow, "product", "A signed product overflows."};
    case Undefined::Negation:
      return {Check::ArithOverflow, "negation", "A negation overflows."};
    case Undefined::Shift:
      return {Check::ArithOverflow, "shift", "A shift is wider than its operand."};
    case Undefined::Quotient:
      return divisor == 0 ? Finding{Check::ArithDivisionByZero, "divisor", "The code divides by zero."}
                          : Finding{Check::ArithOverflow, "quotient", "A signed quotient overflows."};
    case Undefined::Index:
      return {Check::MemoryOutOfBounds, "index", "An index lies outside its array."};
    case Undefined::Return:
      return {Check::CrashSanitizer, "return", "A function ends with no value to return."};
    case Undefined::Unreachable:
      return {Check::CrashSanitizer, "unreachable", "Code marked unreachable is reached."};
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

std::span<uint8_t> headerBlockCounters() {
  return std::span(blockCounters).first(std::min(kCounterCount, roundUp(size_t{blocksSeen} + 1, kCounterGroup)));
}

}  // namespace kfcheck

using kfcheck::Activation;
using kfcheck::hostRange;
using kfcheck::KernelRuntime;

std::byte* kfcheckRtFrame(uint64_t bytes, uint64_t alignment) {
  std::byte* const start = kfcheckRtStackTop;
  const uint64_t padding = -reinterpret_cast<uint64_t>(start) & (alignment - 1);
  constexpr uint64_t kLimit = kfcheck::PrivateMemory::kStackBytes;
  if (const Activation* activation = Activation::current;
      activation != nullptr &&
      !hostRange(activation->own.memory.stackBase(), kLimit).contains(hostRange(start, padding + bytes))) {
    Activation::Hook()->halt(
        {kfcheck::Check::CrashSignal, "stack", fmt::format("Header code uses more than {} bytes of stack.", kLimit)});
  }
  if (KernelRuntime* kernel = KernelRuntime::current;
      kernel != nullptr && !kernel->stack.contains(hostRange(start, padding + bytes))) {
    kernel->halt({kfcheck::Check::CrashSignal, "stack",
                  fmt::format("The kernel uses more than {} bytes of stack.", kernel->stack.bytes)});
  }
  kfcheckRtStackTop += padding + bytes;
  std::memset(start, 0xAA, padding + bytes);
  return start + padding;
}

const std::byte* kfcheckRtLoad(const std::byte* from, uint64_t bytes, uint32_t traits) {
  Activation* activation = Activation::current;
  const kfcheck::Range range = hostRange(from, bytes);
  if (activation != nullptr) {
    return activation->isLocal(range) ? from : loadElsewhere(*activation, range, traits);
  }
  KernelRuntime* kernel = KernelRuntime::current;
  return kernel == nullptr || kernel->isLocal(range) ? from : kernel->load(range);
}

void kfcheckRtStore(std::byte* to, const std::byte* value, uint64_t bytes, uint32_t traits) {
  Activation* activation = Activation::current;
  const kfcheck::Range range = hostRange(to, bytes);
  if (activation != nullptr && (traits & kfcheck::kKeepsPointer) != 0) {
    kfcheck::notePointer(*activation, value);
  }
  if (activation != nullptr && !activation->isLocal(range)) {
    storeElsewhere(*activation, range, value, traits);
  } else if (KernelRuntime* kernel = KernelRuntime::current; kernel != nullptr && !kernel->isLocal(range)) {
    kernel->store(range, value);
  } else {
    std::memmove(to, value, bytes);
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
    if (KernelRuntime::current != nullptr) {
      KernelRuntime::current->atTopOfLoop(state);
    }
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
  kfcheck::Finding finding = kfcheck::findingFor(what, divisor);
  const bool isFatal = what == Undefined::Quotient || what == Undefined::Return || what == Undefined::Unreachable;
  if (KernelRuntime* kernel = KernelRuntime::current) {
    // The chip wraps round, and shipped kernels do so with values that they never use. The results are checked anyway.
    finding.severity = isFatal || what == Undefined::Index ? kfcheck::Severity::Error : kfcheck::Severity::Warning;
    return isFatal ? kernel->halt(std::move(finding)) : kernel->report(std::move(finding));
  }
  const Activation::Hook hook;
  isFatal ? hook->halt(std::move(finding)) : hook->report(std::move(finding));
}

void kfcheckRtExit(const char* function) {
  const std::string_view name = function;
  if (KernelRuntime* kernel = KernelRuntime::current) {
    kernel->halt(
        name == "__assert_fail"
            ? kfcheck::Finding{kfcheck::Check::CrashAssertion, "assert", "An assertion fails."}
            : kfcheck::Finding{kfcheck::Check::CrashSignal, "exit", fmt::format("The kernel calls {}.", name)});
  }
  const bool aborts = name == "abort" || name == "__assert_fail";
  Activation::Hook()->halt({kfcheck::Check::CrashSignal, aborts ? "ABRT" : "exit",
                            aborts ? "Header code stops with SIGABRT (Aborted)."
                                   : fmt::format("Header code calls {}, which ends the process.", name)});
}

void kfcheckRtUnknown(const char* function) {
  if (KernelRuntime::current != nullptr) {
    throw kfcheck::NotModelled(fmt::format("The kernel executes {}, which kfcheck does not model.", function));
  }
  kfcheck::hook::notModelled(function);
}

void kfcheckRtReserving(uint64_t bytes) {
  if (KernelRuntime::current != nullptr) {
    return;
  }
  const Activation::Hook hook;
  if (const kfcheck::Watched* watched = hook->context.shared.watched) {
    watched->protocol.reserving(hook->context.core.id(), bytes);
  }
}

void kfcheckRtReserved(const std::byte* block, uint64_t bytes, const std::byte* mark) {
  if (KernelRuntime::current != nullptr) {
    return;
  }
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
