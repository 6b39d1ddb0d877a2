#include "model/queue/ssbuf_transport.h"

#include <algorithm>

#include "model/queue/wire_structs.h"

namespace kfcheck {
namespace {

Address inSsbuf(Core& core, uint64_t offset) { return core.machine().map().ssbuf.begin + offset; }

}  // namespace

SsbufTransport::SsbufTransport()
    : ModelTransport({.kind = TransportKind::Ssbuf,
                      .ringSlots = ssbuf::kRingSlots,
                      .ringsPerCore = 1,
                      .maxBlocks = kAscend3510.maxBlocks,
                      .maxObjects = ssbuf::kMaxObjects,
                      .eventWindow = wire::kEventWindow,
                      .startupEvent = ssbuf::kStartupFlag,
                      .ssbufBytes = ssbuf::kUsedBytes,
                      .firstResultFlag = ssbuf::kFirstResultFlag,
                      .l1FreeFlag = ssbuf::kL1FreeFlag}) {}

const WireFormat& SsbufTransport::wire() const {
  static const WireFormat format = wire::measureFormat<ssbuf::Message, ssbuf::FunctionId>();
  return format;
}

Address SsbufTransport::ring(Core& core, CoreOfBlock coreOfBlock) {
  return inSsbuf(core, ssbuf::ringOffset(coreOfBlock.core));
}

Range SsbufTransport::mailbox(Core& core, CoreOfBlock coreOfBlock) {
  return {inSsbuf(core, ssbuf::mailboxOffset(coreOfBlock.core)), sizeof(ssbuf::Mailbox)};
}

Range SsbufTransport::l1Record(Core& core, CoreOfBlock coreOfBlock, InstanceId object) {
  return {inSsbuf(core, ssbuf::recordOffset(coreOfBlock.core, object)), sizeof(ssbuf::L1Record)};
}

// Only the words that say whether something is valid. Nobody reads the rest before it has been written.
void SsbufTransport::clearWorkspace(Core& core, CoreId owner) {
  const CoreOfBlock coreOfBlock{.core = owner};
  for (uint64_t slot = 0; slot < ssbuf::kRingSlots; ++slot) {
    setValid(core, {ring(core, coreOfBlock) + slot * kMessageBytes}, false);
  }
  for (uint32_t object = 0; object < ssbuf::kMaxObjects; ++object) {
    setValid(core, l1Record(core, coreOfBlock, static_cast<InstanceId>(object)), false);
  }
  setValid(core, mailbox(core, coreOfBlock), false);
}

void storeWords(Core& core, Address address, std::span<const std::byte> bytes) {
  for (uint64_t done = 0; done < bytes.size(); done += ssbuf::kWordBytes) {
    core.store(address + done, bytes.subspan(done, std::min(ssbuf::kWordBytes, bytes.size() - done)));
  }
}

void loadWords(Core& core, Address address, std::span<std::byte> into) {
  for (uint64_t done = 0; done < into.size(); done += ssbuf::kWordBytes) {
    core.load(address + done, into.subspan(done, std::min(ssbuf::kWordBytes, into.size() - done)));
  }
}

void setValid(Core& core, Range record, bool valid) {
  const uint32_t word = valid ? 1 : 0;
  core.store(record.begin, std::as_bytes(std::span(&word, 1)));
}

void awaitValid(Core& core, Range record, bool valid) {
  for (core.beginPoll(); (core.load<uint32_t>(record.begin) != 0) != valid; core.beginPoll()) {
    core.awaitChange();
  }
}

}  // namespace kfcheck
