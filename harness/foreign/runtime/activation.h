#pragma once

#include <csetjmp>
#include <csignal>
#include <optional>
#include <type_traits>

#include "harness/foreign/runtime/foreign_case.h"

namespace kfcheck {

/// One call into foreign code, on one core. The runtime and the hooks report to the current one.
class Activation {
 public:
  struct Context {
    ForeignCase& shared;
    Core& core;
    /// The vector core that the code takes itself to be on, or to work for.
    CoreOfBlock coreOfBlock;
    Engine* engine = nullptr;
    /// The matmul object whose method is called. The code may touch no other.
    Variable* object = nullptr;

    /// For code that works for the core that it is on.
    static Context on(ForeignCase& shared, Core& core);
  };

  explicit Activation(const Context& given)
      : context(given), own(given.shared.on(given.core.id())), stackStart_(own.memory.stackTop) {}
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;
  ~Activation();

  /// A signal in foreign code is a finding, and ends the case.
  template <class Call>
  auto run(Call call) {
    enter(__builtin_frame_address(0));
    if (const int signal = sigsetjmp(recovery_, 0); signal != 0) {
      crashed(signal);
    }
    resume();
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      suspend();
    } else {
      const auto result = call();
      suspend();
      return result;
    }
  }

  /// Null whenever kfcheck's own code runs.
  static inline Activation* current = nullptr;

  /// The span of a call from foreign code into kfcheck. It may let other cores run.
  class Hook {
   public:
    Hook();
    Hook(const Hook&) = delete;
    Hook& operator=(const Hook&) = delete;
    ~Hook() { activation_->resume(); }
    Activation* operator->() const { return activation_; }
    Activation& operator*() const { return *activation_; }

   private:
    Activation* activation_;
  };

  /// Whether a range lies among the local variables of the running code.
  [[nodiscard]] bool isLocal(Range range) const {
    return hostRange(own.memory.stackBase(), static_cast<uint64_t>(kfcheckRtStackTop - own.memory.stackBase()))
        .contains(range);
  }
  /// Arguments that are passed by value arrive on the host's stack, and arrays of variable length stay there.
  [[nodiscard]] bool isOnHostStack(Range range) const;

  /// The code has done what a spin loop would not, or is about to change a variable that is not on its stack.
  void noteProgress();
  void noteChange(std::span<const std::byte> variable, const std::byte* value);
  /// A loop has come round.
  void countTurn();
  /// The engine computed. Its own allowance bounds how often.
  void noteWork() { turnsLeft_ = kTurnsAlone; }

  void report(Finding finding) const;
  [[noreturn]] void halt(Finding finding) const;

  const Context context;
  ForeignCore& own;
  /// A load of a member that was never set. Assigning to a bit-field starts with one, so it counts only if no store
  /// to the same place follows.
  std::optional<std::pair<Address, CodeSite>> unsetLoad;
  void reportUnsetLoad();

 private:
  /// The turns that loops may take without a pause for another core, or work for the engine.
  static constexpr int64_t kTurnsAlone = 1 << 17;

  static void onSignal(int signal, siginfo_t* info, void* machineState);
  void enter(const void* frame);
  /// Between these two, the registers of contract.h are this activation's.
  void resume();
  void suspend();
  [[noreturn]] void crashed(int signal);

  sigjmp_buf recovery_;
  Address hostFrame_;
  std::byte* stackStart_;
  const char* site_ = nullptr;
  int64_t turnsLeft_ = kTurnsAlone;
  uint64_t pausesSeen_ = 0;
};

}  // namespace kfcheck
