#pragma once

#include <deque>
#include <map>

#include "harness/checks/findings.h"
#include "harness/cube/pipe_clock.h"
#include "harness/scenario/cube_program.h"

namespace kfcheck {

/// A statement that sets a flag or waits for one, with its id worked out.
struct FlagUse {
  CoreId core = CoreId::Aic;
  SyncStatement sync;
  int64_t id = 0;
  int line = 0;
};

/// The pipe flags and cross-core flags of one block. Each carries the clock of the work that it stands for.
class FlagBoard {
 public:
  FlagBoard(const Launch& launch, Findings& findings) : launch_(launch), findings_(findings) {}

  void set(const FlagUse& use, const PipeClock& clock);
  [[nodiscard]] bool isRaised(const FlagUse& wait) const;
  /// Of a flag that is raised.
  PipeClock consume(const FlagUse& wait, PipeTick waiter);
  /// Judges what is left when every program has ended.
  void finish();

 private:
  enum class Bank : uint8_t { Pipes, Broadcast, OneToOne };
  struct CounterId {
    CoreId owner{};
    Bank bank{};
    /// The code of the event, for a pipe flag.
    int64_t event = 0;
    int64_t id = 0;

    auto operator<=>(const CounterId&) const = default;
  };
  struct Raised {
    FlagUse by;
    PipeClock clock;
  };
  struct Counter {
    std::deque<Raised> raised;
    std::vector<PipeTick> waits;
    /// The first set that may find the counter full.
    std::optional<FlagUse> overflow;
  };

  static CounterId counterAwaitedBy(const FlagUse& wait);
  void requireValid(const FlagUse& use);
  void setAcrossCores(const Raised& flag);
  void raise(CounterId id, const Raised& flag);
  void report(const FlagUse& use, Check check, const char* subject, std::string_view fault,
              Severity severity = Severity::Error);

  const Launch& launch_;
  Findings& findings_;
  std::map<CounterId, Counter> counters_;
  /// A vector core's flags that wait for its sibling's, by whether they go to the cube core, and by id.
  std::map<std::pair<bool, int64_t>, std::deque<Raised>> unmatched_;
};

/// With the number for its id.
std::string describe(const FlagUse& use);

}  // namespace kfcheck
