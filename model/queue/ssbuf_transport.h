#pragma once

#include "model/queue/model_transport.h"
#include "model/queue/ssbuf_layout.h"

namespace kfcheck {

/// The ring of the GM transport, in the SSBuffer. Nothing is cached there, so the ends' dcci finds nothing to do.
class SsbufTransport : public ModelTransport {
 public:
  SsbufTransport();

  [[nodiscard]] const WireFormat& wire() const override;

  Address ring(Core& core, CoreOfBlock coreOfBlock) override;
  Address stagingArea(Core& /*core*/, CoreOfBlock /*coreOfBlock*/) override { return {}; }
  Address releaseWord(Core& /*core*/, CoreOfBlock /*coreOfBlock*/) override { return {}; }
  std::optional<Address> counter(Core& /*core*/, CoreOfBlock /*coreOfBlock*/, InstanceId /*object*/) override {
    return std::nullopt;
  }
  Range mailbox(Core& core, CoreOfBlock coreOfBlock) override;
  Range l1Record(Core& core, CoreOfBlock coreOfBlock, InstanceId object) override;
  void clearWorkspace(Core& core, CoreId owner) override;
};

/// Stores bytes in the SSBuffer, or loads them, a word at a time and in rising order.
void storeWords(Core& core, Address address, std::span<const std::byte> bytes);
void loadWords(Core& core, Address address, std::span<std::byte> into);

// The word that a mailbox or an L1 record begins with.
void setValid(Core& core, Range record, bool valid);
void awaitValid(Core& core, Range record, bool valid);

}  // namespace kfcheck
