// The C++ that instantiates the user's loose headers.
#pragma once

#include "harness/foreign/headers/loose_headers.h"
#include "harness/foreign/instance_source.h"

namespace kfcheck {

/// The beginning of a unit: the shim and the queue header or its stand-in, and in the second the service header too.
CompileCache::Unit queuePrelude(const LooseHeaders& loose, const HeaderFiles& files, const Build& build);
CompileCache::Unit servicePrelude(const LooseHeaders& loose, const HeaderFiles& files, const Build& build);

/// Modules that fill in the tables of device/tables.h.
CompileCache::Unit queueModule(const LooseHeaders& loose, const HeaderFiles& files, const Build& build);
CompileCache::Unit serviceModule(const LooseHeaders& loose, const HeaderFiles& files, const InstanceBatch& batch);

}  // namespace kfcheck
