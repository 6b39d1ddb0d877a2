// The layout and the flags of the SSBuffer transport. They are the model's, whatever the target.
#include "model/queue/ssbuf_layout.h"
#include "properties/proofs/obligations/obligation.h"

namespace kfcheck::obligations {
namespace {

CoreId eitherVectorCore(const char* name) { return eitherWay(name) ? CoreId::Aiv1 : CoreId::Aiv0; }

/// A slot, a record or a mailbox.
struct SsbufPart {
  SsbufPart(const char* kindName, const char* coreName, const char* indexName)
      : kind(choose(kindName, 3)), core(eitherVectorCore(coreName)) {
    if (kind == 0) {
      index = any(indexName, 0, ssbuf::kRingSlots - 1);
      offset = ssbuf::ringOffset(core) + index * kMessageBytes;
      bytes = kMessageBytes;
    } else if (kind == 1) {
      index = any(indexName, 0, ssbuf::kMaxObjects - 1);
      offset = ssbuf::recordOffset(core, static_cast<InstanceId>(index));
      bytes = sizeof(ssbuf::L1Record);
    } else {
      offset = ssbuf::mailboxOffset(core);
      bytes = sizeof(ssbuf::Mailbox);
    }
  }

  uint64_t kind;
  CoreId core;
  uint64_t index = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

}  // namespace

OBLIGATION(ssbufRegions, "ssbuf.regions", "Slots, records and mailboxes are inside, aligned and disjoint.") {
  const SsbufPart one("kind", "second core", "index");
  const SsbufPart other("other kind", "other second core", "other index");
  require(one.offset + one.bytes <= ssbuf::kUsedBytes, Check::WorkspaceOutOfBounds, "a part ends inside");
  require(one.offset % ssbuf::kWordBytes == 0, Check::WorkspaceMisaligned, "a part starts on a word");
  const bool isSame = one.kind == other.kind && one.core == other.core && one.index == other.index;
  require(isSame || one.offset + one.bytes <= other.offset || other.offset + other.bytes <= one.offset,
          Check::WorkspaceOverlap, "two parts are disjoint");
}

OBLIGATION(ssbufCopied, "ssbuf.copied", "A post copies whole words, and each field that its configuration allows.") {
  using ssbuf::MatmulBody;
  Signature types{.isScaled = eitherWay("MX scales")};
  MatmulConfig& config = types.config;
  config.enableSetOrgShape = eitherWay("enableSetOrgShape");
  config.enableSetTail = eitherWay("enableSetTail");
  config.enableSetBias = eitherWay("enableSetBias");
  config.enableQuantVector = eitherWay("enableQuantVector");
  config.iterateMode = static_cast<decltype(config.iterateMode)>(any("iterateMode", 0, 15));
  const uint64_t copied = ssbuf::copiedBytes(types);
  const auto requireCopied = [&](bool isUsed, uint64_t end, const char* label) {
    require(!isUsed || offsetof(ssbuf::Message, body) + end <= copied, Check::QueueUnwritten, label);
  };
  require(copied <= kMessageBytes && copied % ssbuf::kWordBytes == 0, Check::QueueLayout, "whole words of one slot");
  requireCopied(true, offsetof(MatmulBody, orgM), "the flags and the addresses");
  requireCopied(config.enableSetOrgShape, offsetof(MatmulBody, singleM), "the org shape");
  requireCopied(config.enableSetTail, offsetof(MatmulBody, biasAddr), "the tail");
  requireCopied(config.enableSetBias, offsetof(MatmulBody, quantAddr), "the bias");
  requireCopied(config.enableQuantVector, offsetof(MatmulBody, batchA), "the quantisation");
  requireCopied(types.isScaled, offsetof(MatmulBody, quantSize), "the scales");
  requireCopied(config.allows(IterateMode::Batch) || config.allows(IterateMode::NBatch), sizeof(MatmulBody),
                "the counts and strides of a batch");
}

OBLIGATION(ssbufFlags, "ssbuf.flags", "Each object and core has its own flags, none of them reserved.") {
  const auto object = static_cast<InstanceId>(any("object", 0, ssbuf::kMaxObjects - 1));
  const auto otherObject = static_cast<InstanceId>(any("other object", 0, ssbuf::kMaxObjects - 1));
  const CoreId core = eitherVectorCore("second core");
  const CoreId otherCore = eitherVectorCore("other second core");
  const EventId result = ssbuf::resultFlag(object, core);
  const EventId ubFree = ssbuf::ubFreeFlag(object, core);
  const auto reserved = [&](uint32_t flag) { return pairFlag(flag, otherCore); };
  require((object == otherObject && core == otherCore) || (result != ssbuf::resultFlag(otherObject, otherCore) &&
                                                           ubFree != ssbuf::ubFreeFlag(otherObject, otherCore)),
          Check::EventWrongWake, "no two share a flag");
  require(result != reserved(ssbuf::kL1FreeFlag) && result != reserved(ssbuf::kStartupFlag), Check::EventWrongWake,
          "a result's flag is not reserved");
  require(
      ubFree != reserved(0) && ubFree != reserved(ssbuf::kGmWrittenFlag) && ubFree != reserved(ssbuf::kDoorbellFlag),
      Check::EventWrongWake, "the flag for UB is not reserved");
}

}  // namespace kfcheck::obligations
