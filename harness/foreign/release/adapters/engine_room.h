// Keeps a release's own engine clear of a scenario's tensors in TSCM, which no TPipe has handed out.
#pragma once

namespace AscendC::kfcheck_adapter {

inline bool hasTakenChipL1 = false;

/// Before the first service is set up. The engine then gets the offsets behind the chip's L1, which kfcheck serves.
inline void takeChipL1(TPipe& pipe) {
  if (!hasTakenChipL1) {
    hasTakenChipL1 = true;
    TBuf<TPosition::A1> buffer;
    pipe.InitBuffer(buffer, KFCHECK_ENGINE_L1);
  }
}

}  // namespace AscendC::kfcheck_adapter
