// What tensors hold before anything is computed.
#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// Small integers, so that every order of summation gives the same bits. They vary with the position and the seed.
/// A quantisation vector gets valid words for a C of type `quantisesTo`.
void fillWithTestData(std::span<std::byte> tensor, ElementType type, ElementType quantisesTo, uint64_t seed);

/// A valid quantisation word.
uint64_t quantisationWord(ElementType quantisesTo, uint64_t random);

}  // namespace kfcheck
