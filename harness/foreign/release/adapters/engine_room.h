// Keeps a release's own engine clear of a scenario's tensors in TSCM, which no TPipe has handed out.
#pragma once

namespace AscendC::kfcheck_adapter {

inline bool hasSkippedTscm = false;

/// Before the first service is set up. It takes one of TPipe's few buffers, as a kernel's own tensors in TSCM would.
inline void skipTscm(TPipe& pipe) {
  const auto bytes = static_cast<uint32_t>(kfcheck_l1_start());
  if (bytes != 0 && !hasSkippedTscm) {
    hasSkippedTscm = true;
    TBuf<TPosition::A1> buffer;
    pipe.InitBuffer(buffer, bytes);
  }
}

}  // namespace AscendC::kfcheck_adapter
