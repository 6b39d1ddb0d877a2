#pragma once

#include <stdexcept>

namespace kfcheck {

/// The code under test needs something that kfcheck does not model. It is neither a finding nor the user's mistake.
class NotModelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kfcheck
