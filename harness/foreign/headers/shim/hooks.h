// What compiled headers call in kfcheck. Each hook is called by a function of the shim that header code called, so
// the header's own instruction lies one frame up.
#pragma once

#include <cstddef>
#include <cstdint>

#include "model/matmul/tiling.h"

#pragma GCC visibility push(default)
namespace kfcheck::hook {

enum class Pipe : uint8_t { Scalar, Mte2, Mte3, Fix, All, Other };
enum class Buffer : uint8_t { Ub, L1 };
enum class Input : uint8_t { A, B };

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

void assertionFailed(const char* condition);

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
void copyUbToGm(void* to, const void* from, uint32_t bursts, uint32_t burstBytes, uint64_t toPitch, uint64_t fromPitch);
void notify(Pipe pipe, uint16_t id);
void release(uint8_t subBlock, int32_t mark);

// The engine of the service that is running.
/// For A, B, C and the bias in turn, as far as `count` goes.
void instantiatedWith(const OperandTraits* operands, size_t count);
void init(const Tiling* tiling);
void reserveSharedCache(const Tiling* tiling);
void setSubBlock(uint8_t index);
void setOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb, int32_t kc);
void setTail(int32_t m, int32_t n, int32_t k);
void setHf32(bool enabled, int32_t mode);
void setTensor(Input input, const View& view, bool transposed);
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
void iterateBatch(const View& view, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA,
                  uint32_t strideB, uint32_t strideC);
void end();

/// Called by the adapter: stores to this variable move the ring's cursor.
void watchCursor(const void* variable);

}  // namespace kfcheck::hook
#pragma GCC visibility pop

/// Only header code is instrumented. These go round the shim and the adapters.
#define KFCHECK_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define KFCHECK_SHIM_BEGIN \
  KFCHECK_PRAGMA(          \
      clang attribute push(__attribute__((no_sanitize("thread", "coverage", "undefined"))), apply_to = function))
#define KFCHECK_SHIM_END KFCHECK_PRAGMA(clang attribute pop)
