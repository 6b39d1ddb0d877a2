// The vendor's ASSERT. A device build drops its condition unevaluated, so each run says whether to evaluate it.
#pragma once

#include "harness/foreign/device/hooks.h"

#define ASSERT(...)                                                                              \
  (__builtin_is_constant_evaluated() || !::kfcheck::hook::evaluatesAssertions() || (__VA_ARGS__) \
       ? (void)0                                                                                 \
       : ::kfcheck::hook::assertionFailed(#__VA_ARGS__))
