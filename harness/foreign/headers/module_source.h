// The C++ that instantiates the user's headers.
#pragma once

#include "harness/foreign/compile_cache.h"
#include "harness/sim/target.h"

namespace kfcheck {

/// The -D options of a build.
std::vector<std::string> buildFlags(const Build& build);

/// The shim and the queue header.
std::string queuePrelude(const CompileCache& cache, const HeaderFiles& files);
/// The shim, the queue header or its stand-in, and the service header.
std::string servicePrelude(const CompileCache& cache, const HeaderFiles& files);

/// A constant of this name that holds the configuration.
std::string declareConfig(const MatmulConfig& config, std::string_view name);
/// "A, B, C, Bias", as MatmulService takes them.
std::string operandTypes(const Signature& signature);

/// Instrumented shared objects, which fill in the tables of shim/tables.h.
CompileCache::Unit queueModule(const CompileCache& cache, const HeaderFiles& files, const Build& build);
CompileCache::Unit serviceModule(const CompileCache& cache, const HeaderFiles& files, const Build& build,
                                 std::span<const Signature> signatures);

}  // namespace kfcheck
