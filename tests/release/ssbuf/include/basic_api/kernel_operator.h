#pragma once

#include "kernel_tensor.h"
#include "kernel_tpipe.h"

namespace AscendC {

// Copies into TSCM have no effect in this release.
struct DataCopyParams {
  template <class... Words>
  DataCopyParams(Words... /*given*/) {}
};
struct Nd2NzParams : DataCopyParams {
  using DataCopyParams::DataCopyParams;
};
template <class To, class From>
void DataCopy(const To& /*to*/, const From& /*from*/, const DataCopyParams& /*parameters*/) {}

}  // namespace AscendC
