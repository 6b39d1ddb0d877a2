#pragma once

#include "model/cube/data_type.h"
#include "model/cube/modes.h"
#include "model/machine/pipe.h"

namespace kfcheck {

/// How an atomic write meets what memory holds. Null for a plain store.
Combine combinerFor(Atomic atomic, DataType type);

/// How an instruction writes to GM.
struct GlobalWrite {
  Atomic atomic = Atomic::Store;
  /// What an atomic write takes the bytes for.
  DataType type{};
};

}  // namespace kfcheck
