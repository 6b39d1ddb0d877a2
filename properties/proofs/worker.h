#pragma once

#include <optional>
#include <string>

#include "harness/support/process.h"

namespace kfcheck::proof {

/// A function that runs in a child process, where it can be stopped whatever Z3 is doing.
class Worker {
 public:
  explicit Worker(const ChildJob& work) : child_(work) {}

  struct Outcome {
    enum class Kind : uint8_t { Returned, BadInput, Failed };

    Kind kind = Kind::Failed;
    /// What the function returned, or why it did not.
    std::string text;
  };

  /// Nothing while it runs.
  const std::optional<Outcome>& poll();

 private:
  Child child_;
  std::optional<Outcome> outcome_;
};

}  // namespace kfcheck::proof
