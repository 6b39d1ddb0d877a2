#pragma once

#include <map>

#include "harness/foreign/release/release_sources.h"
#include "harness/foreign/runtime/foreign_transport.h"

namespace kfcheck {

/// The tables of one build of a release. Each array has an entry for each Side.
struct CompiledBuild {
  std::array<table::Kernel, kSides.size()> kernels;
  CompiledQueue queue;
  std::map<Signature, std::array<table::Object, kSides.size()>> objects;

  [[nodiscard]] const table::Kernel& kernel(Side side) const { return kernels[ordinal(side)]; }
  [[nodiscard]] const table::Object& object(const Signature& signature, Side side) const {
    return objects.at(signature)[ordinal(side)];
  }
};

/// The arguments that register a scenario's objects on one core.
inline table::KernelArguments kernelArguments(const Watched& watched, PrivateMemory& memory) {
  table::KernelArguments arguments{.workspace = reinterpret_cast<uint8_t*>(watched.machine.map().workspace.begin.value),
                                   .hasTilingArguments = watched.scenario.objects.front().firstTiling().has_value(),
                                   .sharesBothInputs = watched.scenario.sharesBothInputs(),
                                   .isDualMaster = watched.scenario.isDualMaster()};
  for (const ObjectDecl& object : watched.scenario.objects) {
    arguments.tilings[arguments.objects++] =
        object.registersTiling ? memory.lend(object.tiling.complete(object.signature)) : nullptr;
  }
  return arguments;
}

}  // namespace kfcheck
