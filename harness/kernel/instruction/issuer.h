// What the decoder of an intrinsic sees of the core that executes it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <typeindex>

#include "harness/checks/finding.h"
#include "harness/kernel/instruction/instruction.h"
#include "harness/scenario/pipes.h"
#include "model/cube/cube_state.h"

namespace kfcheck::kernel {

/// How many of the kernel's Matmul products were held against the reference.
struct ProductTally {
  int64_t compared = 0;
  /// By the reason, which completes "because ...".
  std::map<std::string, int64_t> unchecked;
  /// Prints a scenario of the calls of the first core whose calls broke a rule or gave a wrong result.
  std::function<std::string()> failedCalls;
};

/// The memories as a pipe finds them when its work takes place.
///
/// Work adds every use of them to `state().accesses`. Races are found from that list, and caches learn of writes by it.
class Datapath {
 public:
  virtual ~Datapath() = default;

  /// The buffers of the core that issued the work.
  virtual CubeState& state() = 0;
  /// A buffer of the same block. UB is the given vector core's, and every other space the cube core's.
  virtual CubeOperand inBlock(CoreId owner, Space space, DataType type, int64_t offset) = 0;
  /// Its tensor is the allocation that holds the address. Throws CubeFault if there is none.
  virtual CubeOperand global(Address address, DataType type) = 0;
  /// It gets the line at which the work was issued.
  virtual void report(Finding finding) = 0;
  virtual ProductTally& products() = 0;
};

/// A CubeFault from it is a finding at the kernel's line, and ends the launch. NotModelled leaves the run undecided.
using Work = std::function<void(Datapath&)>;

class Issuer;

/// Registers that one group of intrinsics keeps on each core, for the length of a launch.
struct UnitState {
  virtual ~UnitState() = default;
  /// The core's code has returned. Its pipes may still be at work.
  virtual void kernelEnded(Issuer& /*core*/) {}
};

/// The scalar unit of one core.
class Issuer {
 public:
  virtual ~Issuer() = default;

  [[nodiscard]] virtual Chip chip() const = 0;
  [[nodiscard]] virtual CoreId id() const = 0;

  /// Queues work, which takes place later. So it copies the registers that it needs, and keeps no Instruction.
  /// With `after`, it also waits for all that has been issued to that pipe so far, as a unit flag makes it.
  virtual void issue(CorePipe pipe, Work work, std::optional<CorePipe> after = std::nullopt) = 0;
  /// The same, but it returns when the work is done, which orders nothing. Register code and reads of results need it.
  virtual void issueAndWait(CorePipe pipe, const Work& work) = 0;
  /// It gets the kernel's present line, unless it has a site.
  virtual void report(Finding finding) = 0;
  [[nodiscard]] virtual CodeSite site() const = 0;
  /// Of that site, or 0 if it is not known.
  [[nodiscard]] virtual int line() const { return 0; }

  template <class State>
  State& unit() {
    std::unique_ptr<UnitState>& state = units_[typeid(State)];
    if (!state) {
      state = std::make_unique<State>();
    }
    return static_cast<State&>(*state);
  }

  /// The register behind get_ctrl and set_ctrl, whose bits belong to several units.
  uint64_t control = 0;

 protected:
  std::map<std::type_index, std::unique_ptr<UnitState>> units_;
};

struct Decoder {
  std::string name;
  /// Returns the intrinsic's result, or 0. It may throw as Work does.
  std::function<uint64_t(Issuer&, const Instruction&)> decode;
};

}  // namespace kfcheck::kernel
