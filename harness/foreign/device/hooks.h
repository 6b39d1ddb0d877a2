// What compiled foreign code calls in kfcheck, by way of the intrinsics and the engine's facade.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/matmul/tiling.h"
#include "model/queue/scm_messages.h"

namespace kfcheck::table {
struct ObjectCall;
}

#pragma GCC visibility push(default)
namespace kfcheck::hook {

enum class Pipe : uint8_t { Scalar, Vector, Cube, Mte1, Mte2, Mte3, Fix, All };
enum class Buffer : uint8_t { Ub, L1 };
enum class Input : uint8_t { A, B, ScaleA, ScaleB };

/// A tensor that is handed to the engine.
struct View {
  /// In L1, an offset.
  uint64_t address;
  uint64_t bytes;
  /// A local tensor also has a position and, in CPU debug builds, a host address.
  uint64_t hostAddress;
  bool local;
  bool inL1;
};

/// The template arguments that an engine or its ibShare cache is given for one operand.
struct OperandTraits {
  uint8_t elementBytes, format, layout;
  bool isTrans, ibShare;
};

bool evaluatesAssertions();
void assertionFailed(const char* condition);
void notModelled(const char* what);

bool isVectorCore();

int64_t blockIndex();
/// On a vector core, its index among those of its block.
int64_t subBlockIndex();
int64_t launchedRatio();
uint8_t* bufferBase(Buffer buffer);

void dcci(const volatile void* address);
void dcciAll();
void preload(const volatile void* address);
void setFlag(Pipe from, Pipe to, uint32_t id);
void waitFlag(Pipe from, Pipe to, uint32_t id);
void pipeBarrier(Pipe pipe);
/// A pitch runs from the start of one burst to the start of the next.
void copyUbToGm(const volatile void* to, const volatile void* from, uint32_t count, uint32_t bytes, uint64_t toPitch,
                uint64_t fromPitch);
void copyGmToUb(const volatile void* to, const volatile void* from, uint32_t count, uint32_t bytes, uint64_t toPitch,
                uint64_t fromPitch);
// L1 is named by offset.
void copyL1ToGm(const volatile void* to, uint64_t from, uint32_t count, uint32_t bytes, uint64_t toPitch,
                uint64_t fromPitch);
void copyGmToL1(uint64_t to, const volatile void* from, const BlockCopy& copy);
void copyGmToL1(uint64_t to, const volatile void* from, const NdToNzCopy& copy, uint32_t elementBytes);
void copyUbToL1(uint64_t to, const volatile void* from, const BlockCopy& copy);
void fillL1(uint64_t offset, uint64_t bytes, uint32_t word);

void notify(Pipe pipe, uint16_t id);
void waitEvent(uint16_t id);
// Mode 4. The cube core adds 16 to an id to name the second vector core.
void raisePairFlag(Pipe pipe, uint32_t id);
void awaitPairFlag(Pipe pipe, uint32_t id);
/// For a loose service, whose endpoint is the model's.
void release(uint8_t subBlock, int32_t mark);

// The engine of the service that is running.
/// For A, B, C and the bias in turn, as far as `count` goes.
void instantiatedWith(const OperandTraits* operands, size_t count);
void init(const Tiling* tiling);
/// For an object whose configuration holds its tiling.
void initStatically();
/// With the SSBuffer: where the engine wants A, B, the bias and the two scales, if they come from UB.
uint64_t l1InputOffset(uint32_t index);
void reserveSharedCache(const Tiling* tiling);
void setSubBlock(uint8_t index);
void setOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb, int32_t kc);
void setTail(int32_t m, int32_t n, int32_t k);
void setHf32(bool enabled, int32_t mode);
void setTensor(Input input, const View& view, bool transposed);
void setQueueFlag(Input input, uint8_t flag);
void setScalar(Input input, uint64_t bits);
void setBias(const View& view);
void clearBias();
void setQuantScalar(uint64_t word);
void setQuantVector(const View& view);
void setBatchCounts(int32_t a, int32_t b);
void setSelfDefineData(uint64_t value);
void setUserDefInfo(uint64_t value);
bool iterate(bool partialSum);
void getTensorC(const View& view, uint8_t atomic, bool sequential);
void iterateAll(const View& view, uint8_t atomic, bool sequential);
void iterateBatch(const View& view, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA,
                  uint32_t strideB, uint32_t strideC);
void end();

// A release's kernel calls these for a method of a matmul object, and for the scenario's program.

uint64_t callObject(const table::ObjectCall& objectCall);
void runCalls();

}  // namespace kfcheck::hook
#pragma GCC visibility pop
