#include "harness/kernel/host/loaded_kernels.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <boost/core/demangle.hpp>
#include <sstream>

#include "harness/foreign/rewrite/contract.h"
#include "harness/support/input_error.h"
#include "harness/support/not_modelled.h"

namespace kfcheck::kernel {
namespace {

TaskType taskNamed(const std::string& words) {
  static const std::map<std::string, TaskType> kTasks{{"cube", {true, 0}},
                                                      {"KERNEL_TYPE_AIC_ONLY", {true, 0}},
                                                      {"KERNEL_TYPE_MIX_AIC_1_0", {true, 0}},
                                                      {"mix 1 0", {true, 0}},
                                                      {"vector", {false, 1}},
                                                      {"KERNEL_TYPE_AIV_ONLY", {false, 1}},
                                                      {"mix 0 1", {false, 1}},
                                                      {"KERNEL_TYPE_MIX_AIV_1_0", {false, 1}},
                                                      {"mix 1 1", {true, 1}},
                                                      {"KERNEL_TYPE_MIX_AIC_1_1", {true, 1}},
                                                      {"mix 1 2", {true, 2}},
                                                      {"KERNEL_TYPE_MIX_AIC_1_2", {true, 2}}};
  const auto found = kTasks.find(words.substr(words.rfind(':') + 1));
  if (found == kTasks.end()) {
    throw NotModelled(
        fmt::format("A kernel has the task type '{}', which neither chip that kfcheck models has.", words));
  }
  return found->second;
}

KernelEntry entryOf(const Module& module, const std::string& symbol) {
  return {reinterpret_cast<decltype(KernelEntry::prologue)>(module.symbol(kPrologueName)),
          reinterpret_cast<decltype(KernelEntry::kernel)>(module.symbol(kEntryPrefix + symbol))};
}

}  // namespace

std::string readableName(const std::string& symbol) {
  const std::string signature = symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
  const std::string head = signature.substr(0, signature.find_first_of("<(", 1));
  return head.substr(head.rfind(' ') + 1);
}

LoadedKernels::LoadedKernels(const KernelBuild& build) : code_(build.view) {
  // A library loads only after those whose variables it uses.
  for (std::vector<std::filesystem::path> left = build.hostLibraries; !left.empty();) {
    if (std::erase_if(left, [](const auto& library) {
          return dlopen(library.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr;
        }) == 0) {
      throw NotModelled(fmt::format("The release's tiling library does not load on this host: {}", dlerror()));
    }
  }
  cube_ = &code_.load(build.cube);
  vector_ = &code_.load(build.vector);
  readDescription(*vector_);
  readDescription(*cube_);
}

// A kernel that does not say where it runs is a vector kernel, unless it can reach the cube unit.
void LoadedKernels::readDescription(const Module& module) {
  std::istringstream records(module.describe<const char*>());
  Kernel* kernel = nullptr;
  bool saysItsTask = false;
  for (std::string record; std::getline(records, record);) {
    const std::string value = record.substr(record.find(' ') + 1);
    if (record.starts_with("kernel ")) {
      kernel =
          &kernels_
               .try_emplace(
                   value, Kernel{readableName(value), {false, 1}, {}, entryOf(*cube_, value), entryOf(*vector_, value)})
               .first->second;
      saysItsTask = false;
    } else if (kernel == nullptr) {
      continue;
    } else if (record.starts_with("task ")) {
      kernel->task = taskNamed(value);
      saysItsTask = true;
    } else if (record.starts_with("workspace ")) {
      kernel->workspaceOffset = std::stoul(value);
    } else if (&module == cube_ && !saysItsTask && (value.starts_with("mad") || value.starts_with("copy_matrix_cc"))) {
      kernel->task = {};
    }
  }
}

}  // namespace kfcheck::kernel
