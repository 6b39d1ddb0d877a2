#include "harness/foreign/activation.h"

#include <fmt/core.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "harness/sim/arena.h"

namespace kfcheck {
namespace {

constexpr std::array kFatalSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
std::array<struct sigaction, NSIG> earlierHandlers;

void catchSignals(void (*handler)(int, siginfo_t*, void*)) {
  // The fault may be that a stack has run out.
  static std::array<std::byte, 256 * kKiB> spareStack;
  const stack_t stack{.ss_sp = spareStack.data(), .ss_flags = 0, .ss_size = spareStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : kFatalSignals) {
    sigaction(signal, &action, &earlierHandlers[static_cast<size_t>(signal)]);
  }
}

Address programCounter(const void* machineState) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(machineState)->uc_mcontext;
#ifdef __aarch64__
  return {registers.pc};
#else
  return {static_cast<uint64_t>(registers.gregs[REG_RIP])};
#endif
}

/// A return address belongs to the instruction after the call, which may be on the next line.
CodeSite siteOf(const void* returnAddress) { return CodeSite{reinterpret_cast<uint64_t>(returnAddress) - 1}; }

Range rangeOf(const void* object, size_t bytes) { return {{reinterpret_cast<uint64_t>(object)}, bytes}; }

__attribute__((no_sanitize("address"))) uint64_t hashOfStack(Address from, Address to) {
  uint64_t hash = 0;
  for (Address word = from; word < to; word = word + sizeof hash) {
    hash = scramble(hash ^ *reinterpret_cast<const uint64_t*>(word.value));
  }
  return hash;
}

}  // namespace

HeaderCase::~HeaderCase() {
  std::for_each(staticsBefore_.rbegin(), staticsBefore_.rend(), [](const auto& byte) {
    if (*byte.first != byte.second) {
      *byte.first = byte.second;
    }
  });
}

void HeaderCase::rememberStatic(Range range) {
  for (std::byte& byte : std::span(reinterpret_cast<std::byte*>(range.begin.value), range.bytes)) {
    staticsBefore_.emplace_back(&byte, byte);
  }
}

Activation::Hook::Hook(const void* returnAddress) : activation_(std::exchange(current, nullptr)) {
  if (activation_ == nullptr) {
    throw std::logic_error("header code called into kfcheck while it was being loaded");
  }
  activation_->settle();
  activation_->context.core.setSite(siteOf(returnAddress));
}

void Activation::enter(const void* frame) {
  [[maybe_unused]] static const bool installed = (catchSignals(onSignal), true);
  frame_ = rangeOf(frame, 0).begin;
  context.core.setSite(CodeSite::None);
}

void Activation::leave() {
  current = nullptr;
  settle();
  // Code that only computes an address is located by where it returned.
  if (context.core.site() == CodeSite::None && lastBlock_ != nullptr) {
    context.core.setSite(siteOf(lastBlock_));
  }
}

void Activation::onSignal(int signal, siginfo_t* /*info*/, void* machineState) {
  Activation* activation = std::exchange(current, nullptr);
  if (activation == nullptr) {
    // The fault is kfcheck's own. Whoever handled it before gets it again.
    sigaction(signal, &earlierHandlers[static_cast<size_t>(signal)], nullptr);
    raise(signal);
    return;
  }
  if (const Address at = programCounter(machineState); activation->context.image.contains(at)) {
    activation->context.core.setSite(CodeSite{at.value});
  }
  siglongjmp(activation->recovery_, signal);
}

void Activation::crashed(int signal) {
  settle();
  halt({"crash.signal", sigabbrev_np(signal),
        fmt::format("Header code stops with SIG{} ({}).", sigabbrev_np(signal), sigdescr_np(signal))});
}

void Activation::ranAway(const void* returnAddress) {
  const Hook hook(returnAddress);
  if (stepsLeft_ >= 0) {
    halt({"crash.signal", "stack", fmt::format("Header code uses more than {} bytes of stack.", kStackBytes)});
  }
  halt({"liveness.livelock", "loop",
        fmt::format("{} is in a loop of header code that does not end.", name(context.core.id()))});
}

void Activation::report(Finding finding) const {
  finding.site = finding.site == CodeSite::None ? context.core.site() : finding.site;
  context.shared.findings.add(context.core.id(), std::move(finding));
}

void Activation::halt(Finding finding) const {
  report(std::move(finding));
  context.core.halt();
}

Range Activation::ub() const {
  return {Arena::ubOf(context.core.id()), context.core.machine().chip().stagingBytes - 8 * kKiB};
}

void Activation::accessElsewhere(Range range, Access kind, const void* returnAddress) {
  if (kind == Access::Store && undefinedLoad_ && undefinedLoad_->first == range.begin) {
    undefinedLoad_.reset();
  }
  const Hook hook(returnAddress);
  const ServiceObject* object = context.object;
  if (isOwnStack(range.begin)) {
    cursorMovedAt_ = kind == Access::Store && range.begin == cursor_ ? context.core.site() : cursorMovedAt_;
    return;
  }
  storesOffTheStack_ += kind == Access::Store ? 1 : 0;
  if (context.core.machine().map().isGlobal(range)) {
    accessGlobal(range, kind);
  } else if (object != nullptr && rangeOf(object->bytes.data(), object->bytes.size()).contains(range)) {
    accessMember(range, kind);
  } else if (ub().contains(range)) {
    context.core.machine().memory().backdoor(range);
    unorderedUbStores = unorderedUbStores || kind == Access::Store;
  } else if (context.image.contains(range)) {
    context.core.note(kind == Access::Store ? Operation::StoreStatic : Operation::LoadStatic, range);
    if (kind == Access::Store) {
      context.shared.rememberStatic(range);
    }
  } else if (object == nullptr || !object->tiling || !rangeOf(&*object->tiling, sizeof(Tiling)).contains(range)) {
    const std::string_view verb = kind == Access::Load ? "reads" : "writes";
    halt({"memory.wild-access", std::string(verb),
          fmt::format("Header code {} {}.", verb,
                      range.begin.value < 4096 ? "through a null pointer"
                                               : "outside its object, its stack, UB and global memory")});
  } else if (kind == Access::Store) {
    report({"memory.wild-access", "tiling",
            "The service overwrites the registration's tiling, which the other core's service uses too."});
  }
}

void Activation::accessGlobal(Range range, Access kind) {
  Core& core = context.core;
  kind == Access::Load ? blockIfSpinning(range.begin) : noteProgress();
  core.access(range, kind);
  const std::span<std::byte> inMemory = core.machine().memory().touchedBytes(range);
  std::copy(inMemory.begin(), inMemory.end(), covered_.begin());
  core.readCached(range.begin, inMemory);
  if (kind == Access::Store || !std::equal(inMemory.begin(), inMemory.end(), covered_.begin())) {
    overlay_ = range;
    overlayKind_ = kind;
    mustSettle_ = true;
  }
}

void Activation::accessMember(Range range, Access kind) {
  ServiceObject& object = *context.object;
  const auto first =
      object.defined.begin() + static_cast<ptrdiff_t>(range.begin - rangeOf(object.bytes.data(), 0).begin);
  if (kind == Access::Store) {
    std::fill_n(first, range.bytes, true);
    context.core.note(Operation::StoreMember, range);
  } else if (!*first) {
    undefinedLoad_ = {range.begin, context.core.site()};
    mustSettle_ = true;
  }
}

// A loop that comes back to a load with all its variables as they were can only be helped by another core. One that
// counts its turns is given many before it is taken for a spin too.
void Activation::blockIfSpinning(Address address) {
  constexpr int kCountedTurns = 4096;
  Core& core = context.core;
  const auto poll = std::find_if(polls_.begin(), polls_.end(),
                                 [&](const Poll& seen) { return seen.site == core.site() && seen.address == address; });
  if (poll == polls_.end()) {
    if (polls_.size() == kLongestSpinLoop) {
      polls_.clear();
    }
    polls_.push_back({core.site(), address});
    return;
  }
  const uint64_t state = hashOfStack(innermostFrame_, frame_) ^ storesOffTheStack_;
  if (std::exchange(poll->state, state) == state || ++poll->turns == kCountedTurns) {
    core.awaitChange();
    core.beginPoll();
    polls_.clear();
    noteWork();
  }
}

void Activation::settle() {
  if (!std::exchange(mustSettle_, false)) {
    return;
  }
  if (overlay_.bytes != 0) {
    const std::span<std::byte> inMemory = context.core.machine().memory().touchedBytes(overlay_);
    if (overlayKind_ == Access::Store) {
      context.core.writeCached(overlay_.begin, inMemory);
    }
    std::copy_n(covered_.begin(), inMemory.size(), inMemory.begin());
    overlay_ = {};
  }
  if (const auto load = std::exchange(undefinedLoad_, std::nullopt)) {
    report({.check = "memory.undefined",
            .subject = "member",
            .message = "The service reads a member that it has not set.",
            .site = load->second});
  }
}

Tiling Activation::keepTiling(const Tiling* tiling) const {
  const Range range = rangeOf(tiling, sizeof(Tiling));
  const ServiceObject& object = *context.object;
  if (isOwnStack(range.begin)) {
    report({"memory.undefined", "tiling", "The engine keeps a pointer to a tiling that lies on the stack."});
  } else if (context.core.machine().map().isGlobal(range)) {
    report({"memory.undefined", "tiling",
            "The engine keeps a pointer to a tiling in the staging ring, which will be reused."});
    return context.core.load<Tiling>(range.begin);
  } else if (context.image.contains(range)) {
    report({"memory.undefined", "tiling",
            "The engine keeps a pointer to a static tiling, which another service will overwrite."});
  } else if (!rangeOf(object.bytes.data(), object.bytes.size()).contains(range) &&
             !(object.tiling && tiling == &*object.tiling)) {
    halt({"memory.wild-access", "tiling", "The service gives the engine a pointer that leads to no tiling."});
  }
  Tiling copy{};
  std::memcpy(&copy, static_cast<const void*>(tiling), sizeof copy);
  return copy;
}

}  // namespace kfcheck
