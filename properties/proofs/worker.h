#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

namespace kfcheck::proof {

/// A function that runs in a child process, where it can be stopped whatever Z3 is doing. The child does not outlive
/// this object or this process. Make none while other threads run.
class Worker {
 public:
  explicit Worker(const std::function<std::string()>& work);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  struct Outcome {
    enum class Kind : uint8_t { Returned, BadInput, Failed };

    Kind kind = Kind::Failed;
    /// What the function returned, or why it did not.
    std::string text;
  };

  /// Nothing while it runs.
  const std::optional<Outcome>& poll();

 private:
  int output_;
  pid_t pid_;
  std::optional<Outcome> outcome_;
};

}  // namespace kfcheck::proof
