#pragma once

#include <deque>
#include <string>

#include "harness/kernel/races/clock.h"

namespace kfcheck::kernel {

/// Anything that a pipe can wait for: a pipe flag, a counter of cross-core events, or a point in another pipe's work.
struct Flag {
  struct Raise {
    Clock clock;
    CodeSite site = CodeSite::None;
    /// The moments of the timeline at which it was sent.
    std::vector<size_t> moments;
  };

  /// As it follows "waits for".
  std::string name;
  /// A point in a pipe's work stays reached, and no wait takes it.
  bool staysRaised = false;
  bool isAcrossCores = false;
  std::deque<Raise> raised;
};

}  // namespace kfcheck::kernel
