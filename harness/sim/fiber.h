#pragma once

#include <boost/context/fiber.hpp>
#include <functional>
#include <span>

#include "model/machine/units.h"

namespace kfcheck {

/// The stack and the registers of one core. Each core has one stack in the process, so cases cannot nest.
class Fiber {
 public:
  Fiber(CoreId core, std::function<void()> body) : Fiber(ordinal(core), std::move(body)) {}
  /// For a core by its number among those of all blocks.
  Fiber(size_t core, std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  /// Unwinds the body if it has not returned.
  ~Fiber();

  /// Runs the body until it suspends or ends. Passes on what it throws.
  void resume();
  /// From inside the body.
  void suspend();
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] std::span<const std::byte> stack() const { return stack_; }

 private:
  struct Cancelled {};

  boost::context::fiber enter(boost::context::fiber&& caller);

  std::function<void()> body_;
  std::span<std::byte> stack_;
  /// Whichever of the body and its caller is not running.
  boost::context::fiber other_;
  std::exception_ptr error_;
  bool cancelled_ = false;
  bool finished_ = false;
  /// For AddressSanitizer.
  const void* callerStack_ = nullptr;
  size_t callerStackBytes_ = 0;
};

}  // namespace kfcheck
