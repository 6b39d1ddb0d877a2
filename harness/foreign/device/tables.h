// What a compiled header offers to kfcheck. Each module exports one function, which fills in a table.
#pragma once

#include "harness/foreign/device/foreign_fields.h"
#include "model/matmul/tiling.h"
#include "model/queue/scm_messages.h"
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
  uint64_t (*counter)(uint64_t workspace, uint32_t coreOfBlock, uint32_t object);
  void (*clearWorkspace)(uint64_t workspace);
  uint64_t (*allocate)(Cursor& cursor);
  /// 0 if there is no message.
  uint64_t (*receive)(Cursor& cursor);
  void (*free)(uint64_t slot);
  void (*rollBack)(Cursor& cursor);

  BitSpan foreignFields[kForeignFieldCount];

  /// The SSBuffer's queue has only the first three functions above, and these. They give offsets in the SSBuffer.
  struct Ssbuf {
    /// 0 for a queue in GM.
    uint64_t bytes;
    uint64_t mailboxBytes, l1RecordBytes;
    int64_t firstResultFlag, l1FreeFlag;
    uint64_t (*mailbox)(int subBlock);
    uint64_t (*l1Record)(int subBlock, uint16_t object);
  } ssbuf;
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

// The rest is for a whole release, whose kernel registers stand-ins. They pass each call on to an object of the real
// type, so that one kernel serves every combination of types.

constexpr uint32_t kMostObjects = 4;
/// A release may have put fields behind those of Tiling.
constexpr uint64_t kTilingRoom = 512;

/// What the registration and the dispatcher ask of an object.
struct ObjectCall {
  enum class Method : uint8_t { SetUpClient, SetUpService, IsShared, Instance, SetSubBlock, Skip, Process, Lock };

  Method method;
  uint32_t object;
  /// Which of the object's services.
  uint32_t service;
  void* pipe;
  void* tiling;
  /// A registration without a tiling passes a null pointer of another type.
  bool hasTilingArgument;
  void* endpoint;
  int32_t instance;
  uint8_t* workspace;
  void* message;
  uint32_t function;
  bool* freeMessage;
  int* lastServed;
  int32_t subBlock;
  /// The way in which the dispatcher polls, which is a template argument of two methods.
  uint8_t pollMode;
};

/// A scenario's tensor.
struct TensorArgument {
  enum class Memory : uint8_t { Gm, Ub, L1 };

  Memory memory;
  uint64_t address;
  uint64_t elements;
  uint32_t bytes;
  /// In L1: the flag of the queue that it came from.
  uint8_t queueFlag;
};

/// What a kernel asks of a client.
struct ClientCall {
  enum class Method : uint8_t {
    Init,
    SetOrgShapeMnk,
    SetOrgShape,
    SetSingleShape,
    SetTail,
    SetTensorA,
    SetTensorB,
    SetScalarA,
    SetScalarB,
    SetTensorAWithCopy,
    SetTensorBWithCopy,
    SetTensorScaleA,
    SetTensorScaleB,
    SetBias,
    DisableBias,
    SetQuantScalar,
    SetQuantVector,
    SetHf32,
    SetSelfDefineData,
    SetUserDefInfo,
    SetWorkspace,
    SetLocalWorkspace,
    Iterate,
    IterateAll,
    WaitIterateAll,
    GetTensorC,
    GetTensorCAndCopy,
    GetTensorCInWorkspace,
    AsyncGetTensorC,
    WaitGetTensorC,
    End,
    IterateBatch,
    IterateNBatch,
    WaitIterateBatch,
    GetBatchTensorC,
    GetBatchTensorCInWorkspace,
  };

  Method method;
  TensorArgument tensors[2];
  void* tiling;
  uint64_t word;
  int32_t m, n, k, kb, kc, mode;
  uint32_t loops, batchA, batchB, strideA, strideB, strideC;
  uint32_t height, width, sourceGap, destinationGap;
  uint8_t atomic;
  bool sync, wait, sequential, partialSum, fake, transpose, enable, pad;
};

/// A release's Matmul for one signature, on one side.
struct Object {
  uint64_t bytes;
  /// On the cube side.
  uint32_t services;
  void (*construct)(void* self);
  uint64_t (*perform)(void* self, const ObjectCall& call);
  /// On the vector side, and in a dual master kernel on both. A bit for each method that a kernel could call on this
  /// type, and what Iterate returned.
  uint64_t methods;
  bool (*call)(void* self, const ClientCall& call);
};

struct KernelArguments {
  uint8_t* workspace;
  uint32_t objects;
  /// Only a lone object may leave its tiling out. A static tiling is given as a null pointer.
  bool hasTilingArguments;
  void* tilings[kMostObjects];
  /// The registration reads these two from the objects' types.
  bool sharesBothInputs;
  bool isDualMaster;
};

/// A release's registration, with its dispatcher or its client's endpoint.
struct Kernel {
  Queue queue;
  void (*run)(const KernelArguments& arguments);
  // On the vector side. One of the copies is null.
  void (*post)(const void* message);
  void (*copyToTscm)(const TensorArgument& to, const TensorArgument& from, uint32_t elementBytes,
                     const BlockCopy* blocks, const NdToNzCopy* conversion);
};

using DescribeKernel = void (*)(Kernel& table);
using DescribeObjects = void (*)(Object* tables);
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
