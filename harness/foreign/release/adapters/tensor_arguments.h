// A scenario's tensors, in the release's own types.
#pragma once

#include "harness/foreign/device/tables.h"

namespace AscendC::kfcheck_adapter {

namespace table = kfcheck::table;

template <class Element>
GlobalTensor<Element> globalTensor(const table::TensorArgument& argument) {
  GlobalTensor<Element> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<Element*>(argument.address), argument.elements);
  return tensor;
}

template <class Element>
LocalTensor<Element> localTensor(const table::TensorArgument& argument) {
  TBuffAddr address{};
  address.dataLen = argument.bytes;
  address.bufferAddr = static_cast<uint32_t>(argument.address);
  address.logicPos =
      static_cast<uint8_t>(argument.memory == table::TensorArgument::Memory::Ub ? TPosition::VECIN : TPosition::TSCM);
#ifdef KFCHECK_SSBUF
  // The client looks up the flag of the queue that a tensor in TSCM came from.
  static TBufType queueEntry{};
  queueEntry.enQueEvtID = argument.queueFlag;
  address.bufferHandle = reinterpret_cast<TBufHandle>(&queueEntry);
#endif
  LocalTensor<Element> tensor;
  tensor.SetAddr(address);
  return tensor;
}

template <class Element>
Element scalarWithBits(uint64_t bits) {
  Element scalar;
  __builtin_memcpy(static_cast<void*>(&scalar), &bits, sizeof scalar);
  return scalar;
}

inline bool isGlobal(const table::TensorArgument& argument) {
  return argument.memory == table::TensorArgument::Memory::Gm;
}

}  // namespace AscendC::kfcheck_adapter
