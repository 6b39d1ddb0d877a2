#pragma once

#include <functional>

#include "properties/proofs/terms/evaluator.h"

namespace kfcheck::proof {

/// Can `event` happen on `path`?
struct Question {
  Term path = nullptr;
  Term event = nullptr;
};

struct Answer {
  /// A solver that gives up says Unknown, never Impossible.
  enum class Kind : uint8_t { Impossible, Possible, Unknown };

  Kind kind = Kind::Unknown;
  /// If it is possible: values for which it happens.
  Assignment witness;
};

/// Gets each query as SMT-LIB text. The first argument names the encoding.
using QuerySink = std::function<void(std::string_view encoding, const std::string& script)>;

}  // namespace kfcheck::proof
