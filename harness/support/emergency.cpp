#include "harness/support/emergency.h"

#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace kfcheck {
namespace {

/// It is never destroyed, since a step may belong to a static object.
std::vector<const EmergencyStep*>& emergencySteps() {
  static auto* const steps = new std::vector<const EmergencyStep*>;
  return *steps;
}

}  // namespace

SignalBlock::SignalBlock() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before_);
}

SignalBlock::~SignalBlock() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

EmergencyStep::EmergencyStep(std::function<void()> step) : step_(std::move(step)), owner_(getpid()) {
  const SignalBlock block;
  emergencySteps().push_back(this);
}

EmergencyStep::~EmergencyStep() {
  const SignalBlock block;
  std::erase(emergencySteps(), this);
}

void EmergencyStep::runAll() {
  std::for_each(emergencySteps().rbegin(), emergencySteps().rend(), [](const EmergencyStep* each) {
    if (each->owner_ == getpid()) {
      each->step_();
    }
  });
}

}  // namespace kfcheck
