// One execution of a register instruction of chip 3510. Its registers are variables of the kernel's own code.
#pragma once

#include "harness/kernel/vector/vector_unit.h"

namespace kfcheck::kernel {

/// A load fills a whole register, and so often reads on past its tensor into one that another pipe is writing. That is
/// harmless, because a predicate then drops those lanes. So a load counts as a read only once its lanes are stored or
/// mixed with others, and only as far as the last lane that is.
struct PendingRead {
  int32_t offset = 0;
  /// What was loaded into a whole register.
  uint16_t bytes = 0;
  /// The bytes of the register that still depend on it, from the first.
  uint16_t liveBytes = 0;
};

class RegisterCall {
 public:
  RegisterCall(Issuer& issuer, const Instruction& instruction) : core(issuer), in(instruction) {}

  [[nodiscard]] bool isRegister(size_t index) const;
  /// A predicate's is Uint8.
  [[nodiscard]] DataType typeOf(size_t index) const;
  /// The value of a mode, whether it is a type or a number.
  [[nodiscard]] uint64_t mode(size_t index) const;
  [[nodiscard]] std::optional<uint64_t> mode(ArgumentType::Tag tag) const;

  /// Reads a register. Its lanes may be narrowed by a predicate that is read afterwards.
  simd::Lanes read(size_t index);
  /// The API stores a register as integers of its width, but an output is compared by the type that computed it.
  simd::Lanes readAsWritten(size_t index);
  simd::Lanes readPredicate(size_t index);
  /// The registers that have been read matter only up to this byte.
  void limitTo(size_t bytes);
  /// For a result whose lanes come from about the same place in the sources.
  void write(size_t index, const simd::Lanes& lanes);
  /// For any other result.
  void writeMixed(size_t index, const simd::Lanes& lanes);
  /// Under the predicate and the mode of merging, which may be missing.
  void writeSelected(size_t index, const simd::Lanes& lanes, size_t predicate);

  /// Runs `work(state)` on the vector pipe now, and counts the reads that its sources came from.
  void access(const std::function<void(CubeState&)>& work);
  /// The same for a load of so many bytes, whose read is left pending.
  void load(int64_t offset, size_t bytes, const std::function<void(CubeState&)>& work);

  /// Changes a pointer or a count of the kernel's.
  template <class Value>
  void update(size_t index, Value value) {
    if (in.at(index).type.bytes != sizeof value) {
      in.refuse("an argument that cannot be updated");
    }
    std::memcpy(in.at(index).place, &value, sizeof value);
  }

  Issuer& core;
  const Instruction& in;

 private:
  [[nodiscard]] std::byte* placeOf(size_t index) const;
  void settleReads();

  std::vector<PendingRead> pending_;
};

template <class Decode>
Decoder registerDecoder(std::string name, Decode decode) {
  return withoutResult(std::move(name), [decode](Issuer& core, const Instruction& instruction) {
    RegisterCall call(core, instruction);
    decode(call);
  });
}

}  // namespace kfcheck::kernel
