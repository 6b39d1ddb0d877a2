#pragma once

#include <optional>
#include <span>

#include "model/machine/chip.h"
#include "model/matmul/signature.h"

namespace kfcheck {

/// The types and configurations of generated objects. Each costs a compilation, so they are few: between them they
/// take every branch that a service can choose at compile time, and tell like-named traits apart.
///
/// Saved fuzzer inputs name them by position, so new ones go at the end.
std::span<const Signature> palette();
/// The first of the palette for each main path through a service. They are as many as one module takes.
std::span<const Signature> paletteSample();

/// Further objects, which only variants of the protocol are generated with. Saved inputs name these by position too.
std::span<const Signature> variantPalette();
/// Those whose types matter to the SSBuffer transport alone.
std::span<const Signature> ssbufPalette();
/// MX objects, which need the SSBuffer too.
std::span<const Signature> scaledPalette();

/// The chip to run an object on, if its types exist on only one.
std::optional<Chip> onlyChipFor(const Signature& signature);

/// The few objects of the palette that between them use all of the queue: plain, staged, shared in turns, and batched.
bool isBasic(const Signature& signature);

}  // namespace kfcheck
