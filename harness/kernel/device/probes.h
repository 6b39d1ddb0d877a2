// What harness/foreign/rewrite/api_probes.cpp makes the basic API call. It is included after the kernel's source.
#pragma once

#if defined(ASCENDC_KERNEL_QUEUE_H) && defined(__DAV_VEC__)
extern "C" {

/// The element's type changes nothing in a tensor's layout.
void kfcheck_probe_buffer(const AscendC::LocalTensor<uint8_t>* tensor) {
  if (AscendC::GetPhyType(static_cast<AscendC::TPosition>(tensor->address_.logicPos)) == AscendC::Hardware::UB) {
    kfcheck_buffer(tensor->address_.bufferAddr, tensor->address_.dataLen);
  }
}

void kfcheck_probe_new_layout() { kfcheck_forget_buffers(); }
void kfcheck_probe_handshake_begins() { kfcheck_handshake(1); }
void kfcheck_probe_handshake_ends() { kfcheck_handshake(-1); }
}
#endif
