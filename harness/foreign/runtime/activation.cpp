#include "harness/foreign/runtime/activation.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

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

// Out of line, since every access to memory asks whether to call it.
[[gnu::noinline]] void reportUnsetMember(const Activation& activation, CodeSite site) {
  activation.report({.check = Check::MemoryUndefined,
                     .subject = "member",
                     .message = "The service reads a member that it has not set.",
                     .site = site});
}

/// Holds the frames of code that runs outside any case, as it does while a module is loaded and described.
alignas(4096) std::array<std::byte, PrivateMemory::kStackBytes> idleStack;

}  // namespace
}  // namespace kfcheck

const char* kfcheckRtSite = nullptr;
std::byte* kfcheckRtStackTop = kfcheck::idleStack.data();

namespace kfcheck {

Activation::Context Activation::Context::on(ForeignCase& shared, Core& core) {
  return {shared, core, {core.machine().launch().block, core.id() == CoreId::Aic ? CoreId::Aiv0 : core.id()}};
}

Activation::~Activation() {
  current = nullptr;
  kfcheckRtStackTop = idleStack.data();
  own.memory.stackTop = stackStart_;
}

Activation::Hook::Hook() : activation_(current) {
  if (activation_ == nullptr) {
    throw std::logic_error("foreign code called into kfcheck while it was being loaded");
  }
  activation_->suspend();
}

void Activation::enter(const void* frame) {
  [[maybe_unused]] static const bool installed = (catchSignals(onSignal), true);
  hostFrame_ = hostRange(frame, 0).begin;
}

void Activation::resume() {
  current = this;
  kfcheckRtSite = site_;
  kfcheckRtStackTop = own.memory.stackTop;
}

void Activation::suspend() {
  current = nullptr;
  site_ = kfcheckRtSite;
  own.memory.stackTop = std::exchange(kfcheckRtStackTop, idleStack.data());
  context.core.setSite(CodeSite{reinterpret_cast<uint64_t>(site_)});
  reportUnsetLoad();
}

void Activation::reportUnsetLoad() {
  if (unsetLoad) [[unlikely]] {
    reportUnsetMember(*this, std::exchange(unsetLoad, std::nullopt)->second);
  }
}

bool Activation::isOnHostStack(Range range) const {
  const Address innermost = hostRange(__builtin_frame_address(0), 0).begin;
  return Range{innermost, hostFrame_ - innermost}.contains(range);
}

void Activation::noteChange(std::span<const std::byte> variable, const std::byte* value) {
  own.spins.noteChange(variable, value);
  context.core.note(Operation::Commit);
}

void Activation::noteProgress() {
  own.spins.noteProgress();
  context.core.note(Operation::Commit);
  // The model's own loops say for themselves where a poll begins.
  if (context.shared.kind == ForeignCase::Kind::Release) {
    context.core.beginPoll();
  }
}

void Activation::countTurn() {
  if (std::exchange(pausesSeen_, context.core.pauses()) != context.core.pauses()) {
    noteWork();
  }
  if (--turnsLeft_ < 0) {
    const Hook hook;
    halt({Check::LivenessLivelock, "loop",
          fmt::format("{} is in a loop of header code that does not end.", name(context.core.id()))});
  }
}

void Activation::onSignal(int signal, siginfo_t* /*info*/, void* /*machineState*/) {
  if (current == nullptr) {
    // The fault is kfcheck's own. Whoever handled it before gets it again.
    sigaction(signal, &earlierHandlers[static_cast<size_t>(signal)], nullptr);
    raise(signal);
    return;
  }
  siglongjmp(std::exchange(current, nullptr)->recovery_, signal);
}

void Activation::crashed(int signal) {
  suspend();
  halt({Check::CrashSignal, sigabbrev_np(signal),
        fmt::format("Header code stops with SIG{} ({}).", sigabbrev_np(signal), sigdescr_np(signal))});
}

void Activation::report(Finding finding) const {
  finding.site = finding.site == CodeSite::None ? context.core.site() : finding.site;
  context.shared.findings.add(context.core.id(), std::move(finding));
}

void Activation::halt(Finding finding) const {
  report(std::move(finding));
  context.core.halt();
}

}  // namespace kfcheck
