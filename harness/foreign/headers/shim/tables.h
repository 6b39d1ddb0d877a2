// What a compiled header offers to kfcheck. Each module exports one function, which fills in a table.
#pragma once

#include "harness/foreign/headers/shim/foreign_fields.h"
#include "model/matmul/tiling.h"
#include "model/queue/wire_format.h"

namespace kfcheck::table {

struct Cursor {
  uint64_t start;
  uint64_t slot;
  uint32_t position;
};

struct Head {
  uint32_t function;
  uint32_t instance;
  bool valid;
};

struct Queue {
  WireFormat wire;
  int64_t ringSlots, ringsPerCore, vectorCores, maxBlocks, maxObjects, eventWindow, startupEvent;
  uint64_t stagingBytes, releaseRecordBytes, counterBytes, workspaceBytes;

  uint64_t (*packHead)(uint32_t function, uint16_t instance);
  Head (*unpackHead)(uint64_t word);
  uint64_t (*ring)(uint64_t workspace, int subBlock);
  uint64_t (*stagingArea)(uint64_t workspace, int subBlock);
  uint64_t (*releaseWord)(uint64_t workspace, int subBlock);
  /// 0 if the header has no counters.
  uint64_t (*counter)(uint64_t workspace, uint32_t seat, uint32_t object);
  void (*clearWorkspace)(uint64_t workspace);
  uint64_t (*allocate)(Cursor& cursor);
  /// 0 if there is no message.
  uint64_t (*receive)(Cursor& cursor);
  void (*free)(uint64_t slot);
  void (*rollBack)(Cursor& cursor);

  BitSpan foreignFields[kForeignFieldCount];
};

/// MatmulService for one signature.
struct Service {
  uint64_t objectBytes;
  void (*construct)(void* object);
  bool (*isShared)(void* object);
  void (*setUp)(void* object, Tiling* tiling, uint8_t subBlock, int32_t instance, uint64_t workspace);
  uint32_t (*instance)(void* object);
  bool (*skips)(void* object, uint32_t function, bool& freeMessage, int32_t& lastServed, int32_t subBlock);
  bool (*process)(void* object, uint64_t slot, uint32_t function, uint8_t subBlock);
};

using DescribeQueue = void (*)(Queue& table);
/// With an entry for each signature of the module.
using DescribeServices = void (*)(Service* tables);

}  // namespace kfcheck::table

#define KFCHECK_EXPORT extern "C" __attribute__((visibility("default")))

/// Placement new without the standard header, which takes as long to compile as a service.
namespace kfcheck::table {
enum class Place {};
}
inline void* operator new(size_t /*bytes*/, kfcheck::table::Place /*tag*/, void* where) { return where; }
