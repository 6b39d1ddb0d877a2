// The runtime's side of device/host_hooks.h.
#include <fmt/core.h>

#include "harness/foreign/rewrite/contract.h"
#include "harness/foreign/runtime/private_memory.h"
#include "harness/kernel/host/host_session.h"

namespace kfcheck::hook {

using kernel::HostSession;

void* allocateOnDevice(uint64_t bytes, Caller caller) { return HostSession::current->allocateOnDevice(bytes, caller); }

void* allocateOnHost(uint64_t bytes) { return HostSession::current->allocateOnHost(bytes); }

bool freeOnDevice(void* memory) { return HostSession::current->freeOnDevice(hostRange(memory, 0).begin); }

bool freeOnHost(void* memory) { return HostSession::current->freeOnHost(memory); }

bool copyMemory(void* to, const void* from, uint64_t bytes, Caller caller) {
  return HostSession::current->copy(hostRange(to, bytes), hostRange(from, bytes), caller);
}

bool fillMemory(void* to, int value, uint64_t bytes, Caller caller) {
  return HostSession::current->fill(hostRange(to, bytes), value, caller);
}

void launchKernel(uint64_t blocks, Caller caller) { HostSession::current->launch(blocks, caller); }

}  // namespace kfcheck::hook

void kfcheckRtKernelCalled(const char* kernel, const std::byte* arguments, uint64_t bytes) {
  kfcheck::kernel::HostSession::current->noteKernelCall(kernel, {arguments, bytes});
}

void kfcheckRtRequire(const void* function, const char* name) {
  if (function == nullptr) {
    kfcheck::kernel::HostSession::current->leaveUndecided(
        fmt::format("The host code calls {}, which neither the source nor kfcheck's stand-ins define.",
                    kfcheck::kernel::readableName(name)));
  }
}
