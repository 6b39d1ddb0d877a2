// What a kernel's host code calls in kfcheck, by way of the stand-ins for the vendor's runtime.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
namespace kfcheck::hook {

/// Where the host code makes a call.
struct Caller {
  const char* file;
  int line;
};

/// Null if there is no room.
void* allocateOnDevice(uint64_t bytes, Caller caller);
void* allocateOnHost(uint64_t bytes);
// These return whether the addresses were right.
bool freeOnDevice(void* memory);
bool freeOnHost(void* memory);
bool copyMemory(void* to, const void* from, uint64_t bytes, Caller caller);
bool fillMemory(void* to, int value, uint64_t bytes, Caller caller);
/// Runs the kernel that was called last.
void launchKernel(uint64_t blocks, Caller caller);

}  // namespace kfcheck::hook
#pragma GCC visibility pop

namespace kfcheck::device {

/// `kernel<<<blocks, ...>>>(arguments)` is compiled as `kernel(arguments), Launch{}(blocks, ...)`.
struct Launch {
  hook::Caller caller;

  template <class... Rest>
  void operator()(uint64_t blocks, const Rest&... /*rest*/) const {
    hook::launchKernel(blocks, caller);
  }
};

}  // namespace kfcheck::device
