#include "harness/foreign/headers/module_source.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

#include "harness/foreign/instrumentation.h"

namespace kfcheck {
namespace {

std::string shimInclude(std::string_view name) {
  return fmt::format("#include \"harness/foreign/headers/shim/{}\"\n", name);
}

std::string operandType(OperandType type) {
  constexpr std::array kPositions{"GM", "VECIN", "TSCM"};
  constexpr std::array kElements{"half",    "bfloat16_t",       "float",   "int8_t",
                                 "uint8_t", "AscendC::int4b_t", "int32_t", "uint64_t"};
  return fmt::format("AscendC::MatmulType<AscendC::TPosition::{}, CubeFormat({}), {}, {}, LayoutMode({}), {}>",
                     kPositions[ordinal(type.position)], ordinal(type.format), kElements[ordinal(type.element)],
                     type.isTrans, ordinal(type.layout), type.ibShare);
}

std::vector<std::string> moduleFlags(const Build& build) {
  std::vector<std::string> flags = buildFlags(build);
  // Unoptimised, so that each load in the source is a load in the code, with its own line.
  flags.insert(flags.end(),
               {"-O0", "-gline-tables-only", "-fdebug-info-for-profiling", "-gdwarf-4", "-fno-exceptions", "-fno-rtti",
                "-fno-threadsafe-statics", "-fasynchronous-unwind-tables", "-fno-omit-frame-pointer",
                "-fvisibility=hidden", "-fPIC", "-shared", "-nodefaultlibs", "-Wl,-Bsymbolic"});
  const std::vector<std::string> instrumented = instrumentationFlags();
  flags.insert(flags.end(), instrumented.begin(), instrumented.end());
  if (const char* extra = std::getenv("KFCHECK_CXXFLAGS")) {
    std::istringstream words(extra);
    for (std::string word; words >> word;) {
      flags.push_back(word);
    }
  }
  return flags;
}

}  // namespace

std::vector<std::string> buildFlags(const Build& build) {
  // The header makes its staging ring 8K larger than UB, which holds for chip 3510 only.
  const uint64_t ubBytes = profile(build.chip).stagingBytes - 8 * kKiB;
  std::vector<std::string> flags{fmt::format("-DMAX_MSG_COUNT={}", build.ringSlots),
                                 fmt::format("-DKFCHECK_UB_BYTES={}", ubBytes)};
  // As in a vendor build, the usual ratio is the header's own default.
  if (build.mixNum != kMaxVectorCores) {
    flags.push_back(fmt::format("-D__MIX_CORE_AIC_RATION__={}", build.mixNum));
  }
  for (const auto& [macro, value] : build.defines) {
    flags.push_back(fmt::format("-D{}={}", macro, value));
  }
  return flags;
}

std::string queuePrelude(const CompileCache& cache, const HeaderFiles& files) {
  return shimInclude("tensors.h") + (files.queue ? cache.include(*files.queue) : shimInclude("stand_in_queue.h"));
}

std::string servicePrelude(const CompileCache& cache, const HeaderFiles& files) {
  return queuePrelude(cache, files) + shimInclude("matmul.h") + cache.include(*files.service);
}

std::string declareConfig(const MatmulConfig& config, std::string_view name) {
  std::string body;
  for (const auto& [key, member] : configSwitches()) {
    body += fmt::format("c.{} = {}; ", key, config.*member);
  }
  body += fmt::format(
      "c.doNorm = {}; c.doMultiDataLoad = {}; c.doIBShareNorm = {}; c.baseMN = {}U; c.singleCoreMN = {}U; "
      "c.iterateMode = {}; c.iterateOrder = IterateOrder({}); c.batchMode = BatchMode({});",
      config.base == ConfigTemplate::Norm, config.base == ConfigTemplate::Mdl,
      config.base == ConfigTemplate::IbShareNorm, config.baseMN, config.singleCoreMN, config.iterateMode,
      ordinal(config.iterateOrder), ordinal(config.batchMode));
  return fmt::format("constexpr MatmulConfig {} = [] {{ MatmulConfig c; {} return c; }}();\n", name, body);
}

std::string operandTypes(const Signature& signature) {
  return fmt::format("{}, {}, {}, {}", operandType(signature.a), operandType(signature.b), operandType(signature.c),
                     operandType(signature.bias));
}

CompileCache::Unit queueModule(const CompileCache& cache, const HeaderFiles& files, const Build& build) {
  return {queuePrelude(cache, files) + shimInclude("queue_adapter.h"), moduleFlags(build)};
}

CompileCache::Unit serviceModule(const CompileCache& cache, const HeaderFiles& files, const Build& build,
                                 std::span<const Signature> signatures) {
  std::string source = servicePrelude(cache, files) + shimInclude("service_adapter.h");
  std::string entries;
  for (size_t i = 0; i < signatures.size(); ++i) {
    source += declareConfig(signatures[i].config, fmt::format("kfcheckConfig{}", i));
    entries += fmt::format("  tables[{0}] = kfcheck_adapter::describe<{1}, kfcheckConfig{0}>();\n", i,
                           operandTypes(signatures[i]));
  }
  source += "KFCHECK_SHIM_BEGIN\nKFCHECK_EXPORT void kfcheck_describe(kfcheck::table::Service* tables) {\n" + entries +
            "}\nKFCHECK_SHIM_END\n";
  return {source, moduleFlags(build)};
}

}  // namespace kfcheck
