#include "harness/checks/invariants/workspace_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace kfcheck {
namespace {

class Inspector {
 public:
  Inspector(Transport& transport, Core& core, Findings& findings)
      : transport_(transport), limits_(transport.limits()), core_(core), findings_(findings) {}

  CoreRegions measure(CoreOfBlock coreOfBlock) {
    CoreRegions own;
    own.rings = note("rings", coreOfBlock, transport_.ring(core_, coreOfBlock), limits_.allRingsBytes(), kMessageBytes);
    own.ring = {own.rings.begin, limits_.ringBytes()};
    if (limits_.kind == TransportKind::Ssbuf) {
      const Range mailbox = transport_.mailbox(core_, coreOfBlock);
      own.mailbox = note("tiling mailbox", coreOfBlock, mailbox.begin, mailbox.bytes, sizeof(uint64_t));
      for (uint32_t object = 0; object < limits_.maxObjects; ++object) {
        const Range record = transport_.l1Record(core_, coreOfBlock, static_cast<InstanceId>(object));
        own.l1Records.push_back(note("L1 record", coreOfBlock, record.begin, record.bytes, sizeof(uint32_t)));
      }
      return own;
    }
    // A release by DMA writes a whole block, and one through the cache a whole line.
    own.releaseRecord = note("release word", coreOfBlock, transport_.releaseWord(core_, coreOfBlock),
                             std::max(limits_.releaseRecordBytes, kCacheLineBytes), kCacheLineBytes);
    own.staging = note("staging ring", coreOfBlock, transport_.stagingArea(core_, coreOfBlock), limits_.stagingBytes,
                       kCopyBlockBytes);
    for (uint32_t object = 0; object < limits_.maxObjects; ++object) {
      if (const std::optional<Address> counter =
              transport_.counter(core_, coreOfBlock, static_cast<InstanceId>(object))) {
        note("counter", coreOfBlock, *counter, limits_.counterBytes, 1);
      }
    }
    return own;
  }

  void requireDisjoint() {
    std::stable_sort(regions_.begin(), regions_.end(),
                     [](const Region& a, const Region& b) { return a.range.begin < b.range.begin; });
    const Region* furthest = nullptr;
    for (const Region& region : regions_) {
      if (furthest != nullptr && furthest->range.overlaps(region.range)) {
        report(Check::WorkspaceOverlap, region, fmt::format("overlaps {}", describe(*furthest)));
      }
      if (furthest == nullptr || furthest->range.end() < region.range.end()) {
        furthest = &region;
      }
    }
  }

  void requireHeadWords() {
    const WireFormat& wire = transport_.wire();
    for (size_t function = 0; function < kFunctionCount; ++function) {
      for (uint32_t object = 0; object < limits_.maxObjects && wire.functions[function] != FunctionCode::Absent;
           ++object) {
        Message message(wire);
        message.set(Field::Head, transport_.packHead(core_, wire.functions[function], static_cast<InstanceId>(object)));
        const Head head = transport_.unpackHead(core_, message.get(Field::Head));
        if (!head.valid || head.function != wire.functions[function] || ordinal(head.instance) != object) {
          reportHead(fmt::format("The head word of {} for object {} reads back as {} function {:#x} for object {}.",
                                 name(static_cast<Function>(function)), object, head.valid ? "valid" : "invalid",
                                 ordinal(head.function), ordinal(head.instance)));
        }
      }
    }
    if (transport_.unpackHead(core_, 0).valid) {
      reportHead("The head word of a cleared slot reads as valid.");
    }
  }

 private:
  struct Region {
    std::string_view kind;
    CoreOfBlock coreOfBlock;
    Range range;
    CodeSite site;
  };

  static std::string describe(const Region& region) {
    return fmt::format("the {} of {} in block {}", region.kind, name(region.coreOfBlock.core),
                       region.coreOfBlock.block);
  }

  Range note(std::string_view kind, CoreOfBlock coreOfBlock, Address begin, uint64_t bytes, uint64_t alignment) {
    const Region& region = regions_.emplace_back(Region{kind, coreOfBlock, {begin, bytes}, core_.site()});
    const AddressMap& map = core_.machine().map();
    if (!(limits_.kind == TransportKind::Ssbuf ? map.ssbuf : map.workspace).contains(region.range)) {
      report(Check::WorkspaceOutOfBounds, region, "would lie outside it");
    } else if (!begin.alignedTo(alignment)) {
      report(Check::WorkspaceMisaligned, region, fmt::format("would not start on a multiple of {} bytes", alignment));
    }
    return region.range;
  }

  void report(Check check, const Region& region, const std::string& fault) {
    findings_.add(
        {.check = check,
         .subject = Subject(region.kind),
         .message = fmt::format("In the {}, {} {}.", limits_.kind == TransportKind::Ssbuf ? "SSBuffer" : "workspace",
                                describe(region), fault),
         .site = region.site});
  }

  void reportHead(std::string message) {
    findings_.add(
        {.check = Check::QueueHeadWord, .subject = "round trip", .message = std::move(message), .site = core_.site()});
  }

  Transport& transport_;
  const TransportLimits& limits_;
  Core& core_;
  Findings& findings_;
  std::vector<Region> regions_;
};

/// The cube core may clear for its whole block, and a vector core for itself.
bool clearsFor(CoreId core, CoreId owner) { return core == CoreId::Aic || core == owner; }

bool isZero(std::span<const std::byte> bytes) {
  return bytes.empty() ||
         (bytes[0] == std::byte{0} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

}  // namespace

void inspectTransport(Transport& transport, Core& core, BuildFacts& buildFacts, Findings& findings) {
  Inspector inspector(transport, core, findings);
  buildFacts.regions.resize(transport.limits().maxBlocks);
  for (uint32_t block = 0; block < transport.limits().maxBlocks; ++block) {
    for (size_t sub = 0; sub < transport.limits().vectorCores; ++sub) {
      // Each block has an SSBuffer of its own.
      const bool isAsFirst = block != 0 && transport.limits().kind == TransportKind::Ssbuf;
      buildFacts.regions[block][sub] =
          isAsFirst ? buildFacts.regions[0][sub] : inspector.measure({block, kVectorCores[sub]});
    }
  }
  inspector.requireDisjoint();
  inspector.requireHeadWords();
  buildFacts.heads = HeadDecoder(transport, core);
}

ClearingCheck::ClearingCheck(const Watched& watched) : watched_(watched) {
  watched.ring.startUpWrite.connect<&ClearingCheck::requireOwn>(this);
  watched.ring.startUpSignalled.connect<&ClearingCheck::onSignalled>(this);
}

void ClearingCheck::requireOwn(Core& core, Range range) {
  if (watched_.scenario.isDualMaster() ||
      (core.id() != CoreId::Aic && watched_.regionsOf(core.id()).rings.bytes == 0)) {
    return;
  }
  if (const Range ssbuf = watched_.machine.map().ssbuf; ssbuf.contains(range)) {
    if (!Range{ssbuf.begin, watched_.limits.ssbufBytes}.contains(range)) {
      watched_.reportHere(
          core.id(), {Check::WorkspaceOverCleared, "bytes",
                      fmt::format("Clearing writes at offset {} of the SSBuffer, of which the protocol has {} bytes.",
                                  range.begin - ssbuf.begin, watched_.limits.ssbufBytes)});
    }
    return;
  }
  // One copy may run on from the first core's region into the second's.
  Address next = range.begin;
  for (Address reached; next < range.end() && std::exchange(reached, next) != next;) {
    for (const CoreId owner : kVectorCores) {
      for (const Range own : {watched_.regionsOf(owner).rings, watched_.regionsOf(owner).releaseRecord}) {
        if ((clearsFor(core.id(), owner) || !watched_.machine.launch().launches(owner)) && own.contains(next)) {
          next = own.end();
        }
      }
    }
  }
  if (next < range.end()) {
    watched_.reportHere(core.id(), {Check::WorkspaceOverCleared, "bytes",
                                    fmt::format("Clearing on {} of block {} writes {} bytes at offset {} of the "
                                                "workspace, outside the rings and release words that are its to clear.",
                                                name(core.id()), watched_.machine.launch().block, range.end() - next,
                                                next - watched_.machine.map().workspace.begin)});
  }
}

void ClearingCheck::onSignalled(Core& core) {
  // Such a kernel has no messages, and so nothing to clear.
  if (watched_.scenario.isDualMaster()) {
    return;
  }
  for (const CoreId owner : kVectorCores) {
    if (clearsFor(core.id(), owner) && watched_.machine.launch().launches(owner)) {
      const CoreRegions& own = watched_.regionsOf(owner);
      if (watched_.limits.kind == TransportKind::Ssbuf) {
        requireNoneValid(core, owner);
        continue;
      }
      requireZero(core, owner, own.rings, "rings");
      requireZero(core, owner, {own.releaseRecord.begin, sizeof(Mark)}, "release word");
    }
  }
}

void ClearingCheck::requireNoneValid(Core& core, CoreId owner) {
  const CoreRegions& own = watched_.regionsOf(owner);
  for (Address slot = own.ring.begin; slot < own.ring.end(); slot = slot + kMessageBytes) {
    requireZero(core, owner, bytesOf(spanOf(watched_.wire, Field::Head), slot), "rings");
  }
  requireZero(core, owner, {own.mailbox.begin, sizeof(uint32_t)}, "tiling mailbox");
  for (const Range record : own.l1Records) {
    requireZero(core, owner, {record.begin, sizeof(uint32_t)}, "L1 records");
  }
}

void ClearingCheck::requireZero(Core& core, CoreId owner, Range range, const char* what) {
  if (watched_.regionsOf(owner).rings.bytes != 0 &&
      (watched_.machine.map().workspace.contains(range) || watched_.machine.map().ssbuf.contains(range)) &&
      !isZero(watched_.machine.memory().read(range))) {
    watched_.reportHere(core.id(), {Check::WorkspaceNotCleared, what,
                                    fmt::format("Clearing returns with garbage still in the {} of {} in block {}.",
                                                what, name(owner), watched_.machine.launch().block)});
  }
}

}  // namespace kfcheck
