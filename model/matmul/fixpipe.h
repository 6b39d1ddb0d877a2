// The way out of the accumulator: conversion, quantisation and atomic writes.
#pragma once

#include "model/machine/pipe.h"
#include "model/matmul/settings.h"

namespace kfcheck {

/// These return the output element in their low bits.
uint32_t convertOutput(float sum, ElementType to);
uint32_t quantiseOutput(float sum, uint64_t word, ElementType to);

/// Chip 2201 can shift an integer sum right, and saturate it to 16 bits, before it is scaled.
int32_t preShift(int32_t sum, uint64_t word);

/// Null for a plain store.
Combine combinerFor(Atomic atomic, ElementType type);

}  // namespace kfcheck
