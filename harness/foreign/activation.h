#pragma once

#include <boost/container/static_vector.hpp>
#include <csetjmp>
#include <csignal>

#include "harness/checks/findings.h"
#include "harness/foreign/headers/shim/hooks.h"
#include "model/service/service.h"

namespace kfcheck {

/// The memory of a service object, with a note of which bytes have been set.
struct ServiceObject {
  std::vector<std::byte> bytes;
  std::vector<bool> defined;
  /// The registration's tiling. The services of both cores point to it, so neither may write it.
  std::optional<Tiling> tiling;
};

/// What header code has in common during one case.
class HeaderCase {
 public:
  explicit HeaderCase(Findings& sink) : findings(sink) {}
  HeaderCase(const HeaderCase&) = delete;
  HeaderCase& operator=(const HeaderCase&) = delete;
  /// Puts the headers' static variables back, so that no case depends on an earlier one.
  ~HeaderCase();

  void rememberStatic(Range range);

  Findings& findings;
  std::array<ServerEndpoint*, kMaxVectorCores> endpoints{};

 private:
  std::vector<std::pair<std::byte*, std::byte>> staticsBefore_;
};

/// One call into header code, on one core. The instrumentation and the hooks report to the current one.
class Activation {
 public:
  struct Context {
    HeaderCase& shared;
    Core& core;
    /// The module that is called.
    Range image;
    /// The vector core that the code takes itself to be on, or to work for.
    Seat seat;
    Engine* engine = nullptr;
    ServiceObject* object = nullptr;
  };

  explicit Activation(const Context& given) : context(given) {}
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;
  ~Activation() { current = nullptr; }

  /// A signal in header code is a finding, and ends the case.
  template <class Call>
  auto run(Call call) {
    enter(__builtin_frame_address(0));
    if (const int signal = sigsetjmp(recovery_, 0); signal != 0) {
      crashed(signal);
    }
    current = this;
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      leave();
    } else {
      const auto result = call();
      leave();
      return result;
    }
  }

  /// Null whenever kfcheck's own code runs.
  static inline Activation* current = nullptr;

  /// The span of a hook. It may let other cores run.
  class Hook {
   public:
    explicit Hook(const void* returnAddress);
    ~Hook() { current = activation_; }
    Activation* operator->() const { return activation_; }

   private:
    Activation* activation_;
  };

  /// Before a load or a store of up to 16 bytes. `frame` is that of the routine which header code called.
  void access(Range range, Access kind, const void* returnAddress, const void* frame) {
    if (mustSettle_ || !isOwnStack(range.begin) || range.begin == cursor_) {
      innermostFrame_ = {reinterpret_cast<uint64_t>(frame)};
      accessElsewhere(range, kind, returnAddress);
    }
  }
  /// At the start of a basic block.
  void step(const void* returnAddress) {
    lastBlock_ = returnAddress;
    if (--stepsLeft_ < 0 || !isOwnStack({reinterpret_cast<uint64_t>(__builtin_frame_address(0))})) {
      ranAway(returnAddress);
    }
  }

  /// Something happened that a spin loop would not do.
  void noteProgress() { polls_.clear(); }
  /// The engine computed. Its own allowance bounds how often.
  void noteWork() { stepsLeft_ = kStepsWithoutWork; }
  void watchCursor(const void* variable) { cursor_ = {reinterpret_cast<uint64_t>(variable)}; }
  [[nodiscard]] CodeSite cursorMovedAt() const { return cursorMovedAt_; }

  void report(Finding finding) const;
  [[noreturn]] void halt(Finding finding) const;
  /// Reads a tiling that the engine is going to keep a pointer to.
  Tiling keepTiling(const Tiling* tiling) const;

  /// The UB of this core.
  [[nodiscard]] Range ub() const;
  /// Scalar stores to UB that no flag or barrier has put before later copies.
  bool unorderedUbStores = false;
  std::vector<std::tuple<hook::Pipe, hook::Pipe, uint32_t>> flagsSet;

  const Context context;

 private:
  static constexpr int64_t kStepsWithoutWork = 1 << 19;
  static constexpr uint64_t kStackBytes = 128 * kKiB;
  static constexpr size_t kLongestSpinLoop = 16;

  /// A load from global memory that may be a turn of a spin loop.
  struct Poll {
    CodeSite site;
    Address address;
    uint64_t state = 0;
    int turns = 0;
  };

  static void onSignal(int signal, siginfo_t* info, void* machineState);
  void enter(const void* frame);
  void leave();
  [[noreturn]] void crashed(int signal);
  [[noreturn]] void ranAway(const void* returnAddress);
  [[nodiscard]] bool isOwnStack(Address address) const { return frame_ - address < kStackBytes; }
  void accessElsewhere(Range range, Access kind, const void* returnAddress);
  void accessGlobal(Range range, Access kind);
  void accessMember(Range range, Access kind);
  void blockIfSpinning(Address address);
  void settle();

  sigjmp_buf recovery_;
  /// Header code's frames lie between these two.
  Address frame_;
  Address innermostFrame_;
  int64_t stepsLeft_ = kStepsWithoutWork;
  const void* lastBlock_ = nullptr;
  Address cursor_;
  CodeSite cursorMovedAt_ = CodeSite::None;
  boost::container::static_vector<Poll, kLongestSpinLoop> polls_;
  uint64_t storesOffTheStack_ = 0;

  // Header code follows real pointers. For the length of one access, memory therefore shows the core's cached bytes.
  bool mustSettle_ = false;
  Range overlay_;
  Access overlayKind_ = Access::Load;
  std::array<std::byte, 16> covered_{};
  /// A load of a member that was never set. Assigning to a bit-field starts with one, so it counts only if no store
  /// to the same place follows.
  std::optional<std::pair<Address, CodeSite>> undefinedLoad_;
};

}  // namespace kfcheck
