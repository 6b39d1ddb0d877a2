// The vocabulary of an obligation. The prover gives these functions one meaning (execution/primitives.cpp), and a
// native run of a counterexample another (native.cpp). Names and labels are string literals.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "harness/checks/check.h"

extern "C" {
uint64_t kfcheckAny(const char* name, uint64_t least, uint64_t most);
uint64_t kfcheckChoose(const char* name, uint64_t options);
void kfcheckAssume(bool condition, const char* text);
void kfcheckRequire(bool condition, kfcheck::Check check, const char* label);
void kfcheckAssert(bool condition);
void kfcheckLimitTurns(uint64_t turns);
void kfcheckNote(const char* name, uint64_t value);
void kfcheckDescribe(const char* name, const char* text);
}

namespace kfcheck::obligations {

struct Obligation {
  const char* name;
  const char* claim;
  void (*run)();
};

/// The name starts with that of the file.
#define OBLIGATION(function, name, claim)                                                                            \
  static void function();                                                                                            \
  extern "C"                                                                                                         \
      [[gnu::used,                                                                                                   \
        gnu::section("kfcheck_obligations")]] const ::kfcheck::obligations::Obligation kfcheckObligation_##function{ \
          name, claim, function};                                                                                    \
  static void function()

/// Every value of a constant range at once. Counterexamples are shrunk in the order of these calls.
inline uint64_t any(const char* name, uint64_t least, uint64_t most) { return kfcheckAny(name, least, most); }

/// Each option is a case of its own, in which the result is a constant.
inline uint64_t choose(const char* name, uint64_t options) { return kfcheckChoose(name, options); }
inline bool eitherWay(const char* name) { return choose(name, 2) == 1; }
template <class Option, size_t Count>
const Option& oneOf(const char* name, const Option (&options)[Count]) {
  return options[choose(name, Count)];
}

/// Only runs that keep the condition count. A text is listed with the proof.
inline void assume(bool condition, const char* text = "") { kfcheckAssume(condition, text); }

/// Says in words what the obligation's choice of inputs comes to. The solver sees that choice, and not this text.
inline void byConstruction(const char* text) { kfcheckAssume(true, text); }

/// Multiplies without wrapping, and assumes that the product is at most `limit`.
inline uint64_t productAtMost(uint64_t limit, std::initializer_list<uint64_t> factors, const char* text = "") {
  uint64_t product = 1;
  for (const uint64_t factor : factors) {
    assume(!__builtin_mul_overflow(product, factor, &product));
  }
  assume(product <= limit, text);
  return product;
}

/// Versions of a header are compared label by label.
inline void require(bool condition, Check check, const char* label) { kfcheckRequire(condition, check, label); }

/// Something that the argument needs, but that correct code may lack. If it fails, the obligation is undecided.
inline void lemma(bool condition, const char* label) { kfcheckRequire(condition, Check::None, label); }

/// A lemma that later steps may use.
inline void hence(bool condition, const char* label) {
  lemma(condition, label);
  assume(condition);
}

/// Has loops with an unknown end summarised instead of unrolled. That none takes more turns is proved too.
inline void loopsTurnAtMost(uint64_t turns) { kfcheckLimitTurns(turns); }

/// These add to the report of a counterexample.
inline void note(const char* name, uint64_t value) { kfcheckNote(name, value); }
inline void describe(const char* name, const char* text) { kfcheckDescribe(name, text); }
/// The counterexample as a scenario file. `<name>` stands for an input or a note.
inline void describeScenario(const char* text) { describe("scenario", text); }

inline void requireEqual(uint64_t got, uint64_t expected, Check check, const char* label) {
  note("got", got);
  note("expected", expected);
  require(got == expected, check, label);
}

constexpr uint64_t kInt32Max = INT32_MAX;

}  // namespace kfcheck::obligations
