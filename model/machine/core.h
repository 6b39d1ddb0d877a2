#pragma once

#include "model/machine/pipe.h"
#include "model/machine/scalar_cache.h"

namespace kfcheck {

class Machine;

enum class Access : uint8_t { Load, Store };

/// How a core's code gets on, for one who must tell its states apart without seeing its stack.
enum class Operation : uint8_t {
  // These three begin, and may let others go first.
  Access,
  Dcci,
  Preload,
  // These three are done.
  Loaded,
  Stored,
  Preloaded,
  /// A pause that does not depend on the cache or on a pipe.
  Yield,
  // The code under test uses variables that outlive its call. The range is the host's.
  LoadStatic,
  StoreStatic,
  StoreMember,
  /// What the code under test has loaded so far may have changed something outside its stack.
  Commit,
  /// The code under test is back where it was, and the range holds all its local variables. It is the host's.
  Spin,
};

/// What one core can do. It lets other actors go first wherever the order could matter to them.
class Core {
 public:
  struct AwaitsEvent {
    EventId id;
  };
  struct AwaitsPipe {
    PipeId pipe;
    Ticket ticket;
  };
  /// A spin loop that can see nothing new until someone writes a line that it polled.
  struct AwaitsChange {
    /// It is only taken for a spin. It goes on when nothing else can.
    bool mayEndByItself;
  };
  using Wait = std::variant<std::monostate, AwaitsEvent, AwaitsPipe, AwaitsChange>;
  struct PolledLine {
    Address address;
    LineVersion seen;
  };

  Core(Machine& machine, CoreId id);

  [[nodiscard]] CoreId id() const { return id_; }
  [[nodiscard]] Machine& machine() const { return machine_; }

  // Scalar access to global memory, through the cache, or to the SSBuffer, where each access is a step of its own.
  void load(Address address, std::span<std::byte> into);
  void store(Address address, std::span<const std::byte> data);
  template <class Value>
  Value load(Address address) {
    Value value{};
    load(address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  /// Everything about a load or store but moving its bytes. Afterwards the cache holds all lines of the range.
  void access(Range range, Access kind);
  void readCached(Address address, std::span<std::byte> into);
  void writeCached(Address address, std::span<const std::byte> data);
  void dcci(Address address);
  void preload(Address address);
  /// Drops a line, as hardware may at any time.
  void evict(const CachedLine& line);

  Ticket issue(PipeId pipe, Transfer transfer);
  void awaitLanded(PipeId pipe, Ticket ticket);
  void drain(PipeId pipe) { awaitLanded(pipe, this->pipe(pipe).lastIssued()); }

  /// Takes effect after all earlier work of the pipe.
  void notify(PipeId pipe, Notification notification);
  void waitEvent(EventId id);
  /// A flag of mode 4, for the other core of its pair.
  void raiseFlag(PipeId pipe, EventId flag) {
    notify(pipe, {flag, id_ == CoreId::Aic ? Audience::VectorCores : Audience::CubeCore});
  }

  /// A spin loop calls beginPoll(), looks, and calls awaitChange() if it saw nothing.
  void beginPoll() { polled_.clear(); }
  void awaitChange(AwaitsChange spin = {false}) { block(spin); }
  /// Lets a loop that may end by itself go on. Returns whether the core was in one.
  bool giveLoopAnotherChance();

  void yield();
  /// How often the core has let others go first.
  [[nodiscard]] uint64_t pauses() const { return pauses_; }
  void note(Operation operation, Range range = {});
  /// Ends the kernel on every core, as a trap does.
  [[noreturn]] void halt();

  [[nodiscard]] bool canRun() const;
  [[nodiscard]] const Wait& wait() const { return wait_; }
  [[nodiscard]] const std::vector<PolledLine>& polled() const { return polled_; }
  [[nodiscard]] bool polledLineChanged() const;
  ScalarCache& cache() { return cache_; }
  Pipe& pipe(PipeId id) { return pipes_[ordinal(id)]; }
  EventCounters& events() { return events_; }
  [[nodiscard]] CodeSite site() const { return site_; }
  void setSite(CodeSite site) { site_ = site; }

 private:
  void pause();
  void block(Wait wait);
  Ticket enqueue(PipeId pipe, Pipe::Item item);
  void requireMapped(Range range);
  void awaitTurnInSsbuf(Range range);
  void noteLoad(CachedLine& line, Range range);

  Machine& machine_;
  CoreId id_;
  ScalarCache cache_;
  std::array<Pipe, kPipes.size()> pipes_;
  EventCounters events_;
  Wait wait_;
  std::vector<PolledLine> polled_;
  CodeSite site_ = CodeSite::None;
  uint64_t pauses_ = 0;
};

}  // namespace kfcheck
