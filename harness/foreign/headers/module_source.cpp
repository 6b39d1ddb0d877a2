#include "harness/foreign/headers/module_source.h"

#include <fmt/core.h>

namespace kfcheck {
namespace {

std::string shimInclude(std::string_view name) {
  return fmt::format("#include \"harness/foreign/headers/shim/{}\"\n", name);
}

}  // namespace

CompileCache::Unit queuePrelude(const LooseHeaders& loose, const HeaderFiles& files, const Build& build) {
  std::vector<std::string> flags = buildFlags(build);
  // The header makes its staging ring 8K larger than UB, which holds for chip 3510 only.
  flags.insert(flags.begin(), {fmt::format("-DKFCHECK_UB_BYTES={}", profile(build.chip).stagingBytes - 8 * kKiB),
                               fmt::format("-D__NPU_ARCH__={}", profile(build.chip).name)});
  return LooseHeaders::unit(
      shimInclude("tensors.h") + (files.queue ? loose.include(*files.queue) : shimInclude("stand_in_queue.h")), flags);
}

CompileCache::Unit servicePrelude(const LooseHeaders& loose, const HeaderFiles& files, const Build& build) {
  CompileCache::Unit unit = queuePrelude(loose, files, build);
  unit.source += shimInclude("matmul.h") + loose.include(*files.service);
  return unit;
}

CompileCache::Unit queueModule(const LooseHeaders& loose, const HeaderFiles& files, const Build& build) {
  CompileCache::Unit unit = queuePrelude(loose, files, build);
  unit.source += R"(#include "harness/foreign/device/queue_adapter.h"
KFCHECK_EXPORT void kfcheck_describe(kfcheck::table::Queue& queue) { AscendC::kfcheck_adapter::describeQueue(queue); }
)";
  unit.isModule = true;
  return unit;
}

CompileCache::Unit serviceModule(const LooseHeaders& loose, const HeaderFiles& files, const InstanceBatch& batch) {
  CompileCache::Unit unit = servicePrelude(loose, files, batch.build);
  unit.source +=
      shimInclude("service_adapter.h") +
      describeInstances(batch, "kfcheck::table::Service", "kfcheck_adapter::describe", ConfigFields::OfTheShim);
  unit.isModule = true;
  return unit;
}

}  // namespace kfcheck
