// What rewritten code and the runtime agree on.
//
// A module exports three arrays. `kfcheck_guards` has a word for each basic block of the code under test, and
// `kfcheck_variables` the address of each variable that outlives a call. `kfcheck_map` is text, with a record on each
// line:
//
//     file PATH, function NAME   hold for the lines that follow
//     block                      begins the next basic block
//     line NUMBER                is a site, and the address of this record is its CodeSite
//     variable BYTES NAME        describes the next variable
#pragma once

#include <cstddef>
#include <cstdint>

namespace kfcheck {

/// Bits that go with each access.
enum AccessTrait : uint32_t {
  /// kfcheck's own code makes it, so it may go to the host's memory.
  kTrustedAccess = 1,
  /// The code under test stores a pointer.
  kKeepsPointer = 2,
  /// The store sets a bit-field, so the load before it only fetched the bits that stay.
  kSetsBitField = 4,
};

/// What C++ leaves undefined, and the compiler checks.
enum class Undefined : uint32_t { Sum, Difference, Product, Negation, Shift, Quotient, Index, Return, Unreachable };

/// A kernel's device code exports an entry for each kernel, which takes the packed arguments, and a function that does
/// what the vendor's build puts before a kernel, which takes the system workspace.
constexpr const char* kEntryPrefix = "kfcheck_entry_";
constexpr const char* kPrologueName = "kfcheck_prologue";

/// What a loop was like when it last came to its top. Each frame has one for each loop, which starts as zeros.
struct LoopState {
  uint64_t generation;
  uint64_t globalLoads;
  uint64_t variables;
  uint64_t turns;
};

}  // namespace kfcheck

#pragma GCC visibility push(default)
extern "C" {

/// The site that the running code has come to, and the end of its local variables.
extern const char* kfcheckRtSite;
extern std::byte* kfcheckRtStackTop;

/// A frame for local variables, filled with garbage.
std::byte* kfcheckRtFrame(uint64_t bytes, uint64_t alignment);
/// Returns where the bytes can be read.
const std::byte* kfcheckRtLoad(const std::byte* from, uint64_t bytes, uint32_t traits);
void kfcheckRtStore(std::byte* to, const std::byte* value, uint64_t bytes, uint32_t traits);
void kfcheckRtCopy(std::byte* to, const std::byte* from, uint64_t bytes, uint32_t traits);
void kfcheckRtFill(std::byte* to, uint32_t value, uint64_t bytes, uint32_t traits);
void kfcheckRtBlock(uint32_t* guard);
/// `state` is null if the loop has variables that are not on the stack.
void kfcheckRtLoop(kfcheck::LoopState* state);
void kfcheckRtUndefined(kfcheck::Undefined what, uint64_t divisor);
/// In place of a call that would end the process, and of one to a function that nothing defines.
void kfcheckRtExit(const char* function);
void kfcheckRtUnknown(const char* function);
/// Round the staging allocator.
void kfcheckRtReserving(uint64_t bytes);
void kfcheckRtReserved(const std::byte* block, uint64_t bytes, const std::byte* mark);

/// A kernel's host code calls these: in place of a kernel's body, and before a function that may be missing.
void kfcheckRtKernelCalled(const char* kernel, const std::byte* arguments, uint64_t bytes);
void kfcheckRtRequire(const void* function, const char* name);
}
#pragma GCC visibility pop
