// One execution of an intrinsic by a kernel.
#pragma once

#include <span>
#include <string_view>

#include "harness/kernel/device/argument_types.h"
#include "model/cube/data_type.h"

namespace kfcheck::kernel {

struct Argument {
  ArgumentType type{};
  /// Of a number or a pointer. A signed integer is extended, and a floating-point number keeps its own format.
  uint64_t bits = 0;
  /// The argument itself, for registers and for what an intrinsic changes in place. It lasts as long as the call.
  std::byte* place = nullptr;
};

/// The accessors throw NotModelled if the call has no such argument, since it then has a form that is unknown.
struct Instruction {
  std::string_view name;
  std::span<const Argument> arguments;

  [[nodiscard]] const Argument& at(size_t index) const;
  /// Intrinsics are templates here, which do not narrow their arguments, and some callers rely on that. So this keeps
  /// the low bits that the instruction has room for.
  [[nodiscard]] int64_t field(size_t index, int bits) const;
  [[nodiscard]] uint64_t word(size_t index) const { return at(index).bits; }
  /// A number of any type, integers too.
  [[nodiscard]] double value(size_t index) const;
  /// Both kinds of 64-bit integer give Uint64.
  [[nodiscard]] DataType type(size_t index) const;
  /// Where a pointer leads: to global memory, or to an offset in an on-chip buffer.
  [[nodiscard]] Address address(size_t index) const;
  [[nodiscard]] int64_t offset(size_t index) const { return static_cast<int64_t>(word(index)); }

  void requireCount(size_t count) const;
  /// `form` completes "with ...", as in "a rounding mode of 7".
  [[noreturn]] void refuse(std::string_view form) const;
};

/// `bits` bits of a word, from the one numbered `lowest`.
constexpr int64_t bitField(uint64_t word, int lowest, int bits) {
  return static_cast<int64_t>(word >> lowest & (~uint64_t{0} >> (64 - bits)));
}

}  // namespace kfcheck::kernel
