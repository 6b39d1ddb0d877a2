#pragma once

#include <map>
#include <memory>

#include "harness/kernel/launch/flag.h"
#include "harness/kernel/launch/launch_log.h"

namespace kfcheck::kernel {

/// The event counters of all cores of a launch.
class CrossCoreFlags {
 public:
  /// A flag of the first three modes takes effect once every core of the sending group has set it.
  enum class Mode : uint8_t {
    /// Among the cube cores of all blocks, or among their vector cores.
    AllBlocks,
    VectorCores,
    /// From the cube core to its vector cores, or from those to it.
    CubeAndVectorCores,
    /// Chip 3510 has counters of their own for the cube core and one vector core. The cube core names aiv1 by
    /// adding 16.
    IntraBlock,
  };

  CrossCoreFlags(const LaunchRequest& request, LaunchLog& log) : request_(request), log_(log) {}

  /// Throws NotModelled.
  void set(CoreNumber sender, Mode mode, int64_t id, const Flag::Raise& sent);
  /// The first three modes share their counters.
  const std::shared_ptr<Flag>& counter(CoreNumber owner, Mode mode, int64_t id);
  /// When every core has ended.
  void reportLeftOvers();

 private:
  struct Counter {
    CoreNumber owner;
    std::shared_ptr<Flag> flag;
    bool isAwaited = false;
    std::optional<CodeSite> overflow;
  };

  Counter& counterOf(CoreNumber owner, Mode mode, int64_t id);
  [[nodiscard]] std::vector<CoreNumber> coresOfKind(bool areCubeCores, std::optional<uint32_t> block) const;
  void raise(CoreNumber owner, Mode mode, int64_t id, const Flag::Raise& sent);

  const LaunchRequest& request_;
  LaunchLog& log_;
  /// By core, by whether it is for one vector core, and by id.
  std::map<std::tuple<size_t, bool, int64_t>, Counter> counters_;
  /// What waits for the other senders of its group: by sender, mode and id.
  std::map<std::tuple<size_t, Mode, int64_t>, std::deque<Flag::Raise>> unmatched_;
};

}  // namespace kfcheck::kernel
