// What the host has allocated on the device.
#pragma once

#include <map>

#include "harness/checks/finding.h"
#include "model/cube/buffer.h"
#include "model/machine/memory.h"

namespace kfcheck::kernel {

struct Allocation {
  Range range;
  /// For messages, such as "the allocation of main.asc:40".
  std::string name;
  /// For each block of 32 bytes: those that the host or an earlier launch has written.
  std::vector<BlockMask> written;
  bool isFreed = false;

  void markWritten(Range part);
};

class GlobalMemory {
 public:
  GlobalMemory();

  /// It holds zeros. Null if there is no room.
  Allocation* allocate(uint64_t bytes, std::string name);
  /// The one that an address lies in or nearest to, freed or not. Null if the address is nowhere near any.
  [[nodiscard]] Allocation* near(Address address);
  [[nodiscard]] std::map<Address, Allocation>& allocations() { return allocations_; }
  [[nodiscard]] Memory& memory() const { return memory_; }
  [[nodiscard]] std::span<std::byte> bytesOf(Range range) const { return memory_.touchedBytes(range); }
  /// Where allocations can lie.
  static Range extent();

 private:
  Memory& memory_;
  Address next_;
  std::map<Address, Allocation> allocations_;
};

}  // namespace kfcheck::kernel
