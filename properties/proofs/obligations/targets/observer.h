// What the code under test does to the machine and asks of the engine, as an obligation sees it.
#pragma once

#include "harness/foreign/device/hooks.h"
#include "properties/proofs/obligations/obligation.h"

namespace kfcheck::obligations {

enum class Operand : uint8_t { A, B, Bias };

/// The newest one sees everything.
class Observer {
 public:
  Observer() { current = this; }
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  virtual void refreshed(uint64_t /*address*/) {}
  virtual void refreshedAll() {}
  /// `source` is null for zeros.
  virtual void copied(uint64_t /*address*/, const uint8_t* /*source*/, uint64_t /*bytes*/) {}
  virtual void notified(uint64_t /*id*/) {}

  virtual void input(Operand /*operand*/, const hook::View& /*view*/) {}
  /// A setter or a call with numbers for arguments.
  virtual void numbers(uint64_t /*call*/, std::initializer_list<uint64_t> /*values*/) {}
  /// Whether the engine has another tile.
  virtual bool iterate() { return false; }
  /// A tile or a batch.
  virtual void output(const hook::View& /*view*/, bool /*sequential*/) {}

  enum Call : uint8_t {
    kOrgShape,
    kTail,
    kQuantScalar,
    kQuantVector,
    kCounts,
    kStrides,
    kOwnData,
    kUserInfo,
    kScalarA,
    kCalls
  };

  static inline Observer* current = nullptr;
  /// The core that runs.
  uint64_t block = 0;
  uint64_t subBlock = 0;
  uint8_t* unifiedBuffer = nullptr;

 protected:
  ~Observer() = default;
};

}  // namespace kfcheck::obligations
