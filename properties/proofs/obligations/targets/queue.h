// The queue under test, as namespace `queue`. The build defines MAX_MSG_COUNT and KFCHECK_RATIO.
#pragma once

#if KFCHECK_QUEUE_HEADER || KFCHECK_SERVICE_HEADER
#include "properties/proofs/obligations/targets/hooks.h"
#endif

namespace kfcheck::obligations {
#if KFCHECK_RELEASE
constexpr bool kIsRelease = true;
#else
constexpr bool kIsRelease = false;
#endif
}  // namespace kfcheck::obligations

#if KFCHECK_QUEUE_HEADER
#include "properties/proofs/obligations/targets/header_queue.h"
#else
#include "properties/proofs/obligations/targets/model_queue.h"
#endif
