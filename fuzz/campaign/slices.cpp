#include "fuzz/campaign/slices.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <utility>

#include "harness/support/interrupt.h"
#include "harness/support/resource_error.h"

namespace kfcheck {
namespace {

using SliceClock = std::chrono::steady_clock;

/// A worker answers between two cases. Comparing a long one with the old code may take minutes on a loaded machine.
constexpr std::chrono::minutes kLongestCase{15};
constexpr std::chrono::seconds kWaitAfterSignal{1};
/// A worker that is killed this often will never finish.
constexpr int kMostKills = 8;

class SliceRunner {
 public:
  explicit SliceRunner(const SlicePlan& plan) : plan_(plan) {}

  void run() {
    for (;;) {
      while (!pending_.empty() && pending_.front().end && (pending_.size() >= plan_.window || !mayStart())) {
        takeInFirst();
      }
      while (mayStart() && pending_.size() < plan_.window && running() < plan_.jobs) {
        startNext();
      }
      if (pending_.empty()) {
        return;
      }
      stopWhatIsNotNeeded();
      const auto hasJustEnded = [](Started& each) { return !each.end && each.worker.process().hasEnded(); };
      waitUntil([&] { return running() == 0 || std::any_of(pending_.begin(), pending_.end(), hasJustEnded); },
                SliceClock::now() + std::chrono::milliseconds(100));
      look();
    }
  }

 private:
  struct Started {
    explicit Started(Slice planned) : slice(std::move(planned)), worker(slice.body) {}

    Slice slice;
    Worker worker;
    std::vector<WorkerMessage> messages;
    SliceClock::time_point start = SliceClock::now();
    std::optional<SliceClock::time_point> end;
    uint64_t casesSeen = 0;
    SliceClock::time_point lastProgress = start;
  };

  [[nodiscard]] bool isOutOfTime() const { return plan_.time && SliceClock::now() - start_ >= *plan_.time; }

  [[nodiscard]] bool anyHasFailed() const {
    return std::any_of(pending_.begin(), pending_.end(),
                       [](const Started& each) { return each.worker.state().hasFailed.load(); });
  }

  [[nodiscard]] bool mayStart() const {
    return (!plan_.count || started_ < *plan_.count || !again_.empty()) && !isOutOfTime() && !plan_.isOver() &&
           !anyHasFailed();
  }

  [[nodiscard]] size_t running() const {
    return static_cast<size_t>(
        std::count_if(pending_.begin(), pending_.end(), [](const Started& each) { return !each.end; }));
  }

  void startNext() {
    if (again_.empty()) {
      pending_.emplace_back(plan_.slice(started_++));
    } else {
      pending_.emplace_back(std::move(again_.back()));
      again_.pop_back();
    }
  }

  void stopWhatIsNotNeeded() {
    // Of counted slices, those before a failure go on, since one of them may fail too and must then be the first.
    bool stop = isOutOfTime() || plan_.isOver() || (!plan_.count && anyHasFailed());
    for (Started& each : pending_) {
      each.worker.state().mustStop = stop;
      stop = stop || each.worker.state().hasFailed;
    }
  }

  void look() {
    const SliceClock::time_point now = SliceClock::now();
    if (wasInterrupted() && !interruptedAt_) {
      interruptedAt_ = now;
    }
    uint64_t cases = 0;
    for (Started& each : pending_) {
      const uint64_t own = each.worker.state().reach.cases;
      cases += own;
      if (std::exchange(each.casesSeen, own) != own) {
        each.lastProgress = now;
      }
      const bool isLate =
          now - each.lastProgress > kLongestCase || (interruptedAt_ && now - *interruptedAt_ > kWaitAfterSignal);
      if (!each.end && (each.worker.process().hasEnded() || isLate)) {
        each.end = now;
      }
      for (WorkerMessage& message : each.worker.receive()) {
        plan_.preview(each.slice.name, message);
        each.messages.push_back(std::move(message));
      }
    }
    plan_.tick(cases);
  }

  void noteHowItEnded(Started& started, FinishedSlice& finished) {
    Child& process = started.worker.process();
    // A signal for the whole process group reaches the workers too.
    if (wasInterrupted()) {
      return;
    }
    if (!process.hasEnded()) {
      finished.fault = "it did not answer";
      return;
    }
    try {
      process.result();
    } catch (const ResourceError&) {
      throw;
    } catch (const ChildDied& death) {
      const int status = death.waitStatus;
      finished.wasKilled =
          WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM) && ++kills_ <= kMostKills;
      finished.fault = finished.wasKilled ? "" : death.what();
    } catch (const std::runtime_error& error) {
      finished.fault = error.what();
    }
  }

  void takeInFirst() {
    Started& first = pending_.front();
    // What was done after the first failure depends on the speed of the workers.
    if (!plan_.count || !plan_.isOver() || wasInterrupted()) {
      FinishedSlice finished{first.slice.name, first.worker.state(), std::move(first.messages),
                             *first.end - first.start};
      noteHowItEnded(first, finished);
      plan_.takeIn(finished);
      if (finished.wasKilled && plan_.count) {
        again_.push_back(first.slice);
      }
    }
    pending_.pop_front();
  }

  const SlicePlan& plan_;
  SliceClock::time_point start_ = SliceClock::now();
  std::optional<SliceClock::time_point> interruptedAt_;
  /// Those that have started and have not been taken in.
  std::deque<Started> pending_;
  std::vector<Slice> again_;
  uint64_t started_ = 0;
  int kills_ = 0;
};

}  // namespace

void runSlices(const SlicePlan& plan) { SliceRunner(plan).run(); }

}  // namespace kfcheck
