#pragma once

#include <deque>

#include "harness/checks/watched.h"

namespace kfcheck {

/// The place of a block among all that its core has reserved.
enum class BlockNumber : size_t {};

struct StagedOperand {
  Range range;
  BlockNumber block{};
};

/// A message, with what its sender meant by it.
struct Posted {
  Address slot;
  Message message;
  /// None for a raw message.
  std::optional<Function> function;
  InstanceId instance{};
  Place place;
  /// Null unless the message is a request that the caller's calls account for.
  RequestPtr request;
  /// By role: where the object's UB operands were last staged.
  std::array<std::optional<StagedOperand>, kRoleCount> staged;
  /// The blocks that its core had reserved by then.
  size_t blocksReserved = 0;
  /// What the caller asked for, if the message is the work of SetHF32 or of SetUserDefInfo.
  std::optional<Hf32> hf32;
  std::optional<uint64_t> userDefInfo;

  [[nodiscard]] CoreId sender() const { return *place.core; }
  /// For the subject of a finding.
  [[nodiscard]] std::string kind() const;
};

/// What became of a call's message.
struct CallRecord {
  enum class State : uint8_t { Local, Queued, Served };

  State state = State::Local;
  int32_t events = 0;
};

/// Follows each message from its post to its service, for the checkers. It must be the first to listen.
class Ledger {
 public:
  struct CurrentCall {
    const Call* call = nullptr;
    const Effect* effect = nullptr;
  };

  explicit Ledger(const Watched& watched);

  /// Both stay valid until the next call, or leaveCall().
  void enterCall(CoreId core, const Call& call, const Effect& effect);
  void leaveCall(CoreId core);

  [[nodiscard]] CurrentCall current(CoreId core) const { return of(core).current; }
  /// Posted and not yet served, oldest first.
  [[nodiscard]] const std::deque<Posted>& queued(CoreId core) const { return of(core).queued; }
  /// The message that the cube core has in hand, unless it is not the one that it should have.
  [[nodiscard]] const Posted* inHand() const { return inHand_ ? &*inHand_ : nullptr; }
  /// Whether a service is working on it.
  [[nodiscard]] bool isServing() const { return serving_ && inHand_; }
  /// Its request, while a service is working on it.
  [[nodiscard]] const Request* request() const { return isServing() ? inHand_->request.get() : nullptr; }
  /// Whether the receiver has lost its place in this ring, after which nothing can be said of single messages.
  [[nodiscard]] bool derailed(CoreId core) const { return of(core).derailed; }

  /// How many joint runs a core has come to.
  [[nodiscard]] size_t jointRuns(CoreId core) const { return of(core).jointRuns; }
  /// What the service has done for the message in hand.
  [[nodiscard]] int64_t resultsIssued() const { return resultsIssued_; }
  [[nodiscard]] const std::vector<CallRecord>& records(CoreId core) const { return of(core).records; }
  [[nodiscard]] const std::vector<Quirk>& quirks() const { return quirks_; }

  /// The message in hand has been served, or dropped, and is about to leave the ledger.
  Signal<const Posted&> done;

 private:
  struct Sender {
    CurrentCall current;
    std::deque<Posted> queued;
    std::vector<std::array<std::optional<StagedOperand>, kRoleCount>> staged;
    size_t blocksReserved = 0;
    size_t jointRuns = 0;
    bool derailed = false;
    /// By call number.
    std::vector<CallRecord> records{1};
  };

  Sender& of(CoreId core) { return senders_[ordinal(core)]; }
  [[nodiscard]] const Sender& of(CoreId core) const { return senders_[ordinal(core)]; }
  CallRecord& recordOf(const Posted& posted) { return of(posted.sender()).records[ordinal(posted.place.call)]; }

  void onReserved(CoreId core, const StagedBlock& block);
  void onStaged(CoreId core, InstanceId object, Role role, Range range);
  void onPosted(const Visit& visit, const Post& post);
  void onReceived(const Visit& visit);
  void onRolledBack(const Visit& visit);
  void onServing(CoreId core);
  void onServed(CoreId core);
  void onResult(const Engine& engine);
  void onNotify(Core& core, PipeId pipe, Notification notification);
  void onQuirk(CoreId core, Quirk quirk);

  const Watched& watched_;
  std::array<Sender, kMaxVectorCores> senders_;
  std::optional<Posted> inHand_;
  bool serving_ = false;
  int64_t resultsIssued_ = 0;
  std::vector<Quirk> quirks_;
};

/// The tiles or batches that the engine must write for a request.
int64_t resultsOwed(const Request& request);

}  // namespace kfcheck
