#pragma once

#include "model/cube/data_type.h"
#include "model/cube/modes.h"
#include "model/machine/pipe.h"

namespace kfcheck {

/// How an atomic write of Fixpipe's output meets what memory holds. Null for a plain store.
Combine combinerFor(Atomic atomic, DataType type);

}  // namespace kfcheck
