// Properties for RapidCheck, on the model or on headers.
#pragma once

#include "harness/sim/runner.h"
#include "properties/generate/search_space.h"

namespace kfcheck {

/// What a property works on.
struct Bench {
  Runner& runner;
  const SearchSpace& searchSpace;
  /// Kept by the properties that build scenarios: the last one that failed, which after shrinking is the smallest.
  std::optional<Scenario> failing;
};

struct Property {
  std::string_view name;
  /// The check that a failure is reported under, if it comes with no scenario.
  Check check;
  /// One test. It draws from RapidCheck's generators, and asserts with its macros.
  void (*test)(Bench& bench);
  /// It is about the ring in GM, or the staging ring.
  bool needsGm = false;
};

std::span<const Property> allProperties();

/// RapidCheck's smallest counterexample, or nothing if the property holds in every test.
std::optional<std::string> falsify(const Property& property, Bench& bench, uint64_t seed, int tests);

// The tests themselves.
void ringActsAsAQueue(Bench& bench);
void headWordsSurvive(Bench& bench);
void messagesSurvive(Bench& bench);
void stagingRingServesAnySequence(Bench& bench);
void iterateServesAnySequence(Bench& bench);
void iterateServesAnySequenceInSsbuf(Bench& bench);
void img2colThenMmadConvolves(Bench& bench);
void cubeLoadsRoundTrip(Bench& bench);
void scenariosPrintBack(Bench& bench);

/// A machine of the search space for a first object, drawn through RapidCheck.
Scenario arbitraryMachine(const Bench& bench, const Signature& types);
/// Bytes for Choices. They shrink towards the plainest case.
std::vector<uint8_t> arbitraryChoices(size_t count);

}  // namespace kfcheck
