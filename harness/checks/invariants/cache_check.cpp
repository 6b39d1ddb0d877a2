#include "harness/checks/invariants/cache_check.h"

#include <fmt/core.h>

namespace kfcheck {
namespace {

/// The matmul body's field at an offset of a message, if it is a whole word.
std::optional<Field> fieldAt(const WireFormat& wire, uint64_t offset) {
  for (size_t i = 0; i < ordinal(Field::OrgM); ++i) {
    if (wire.fields[i].bits >= 16 && bytesOf(wire.fields[i], {}).contains(Address{offset})) {
      return static_cast<Field>(i);
    }
  }
  return std::nullopt;
}

}  // namespace

CacheCheck::CacheCheck(const Watched& watched, const Ledger& ledger) : watched_(watched), ledger_(ledger) {
  watched.machine.signals().staleLoad.connect<&CacheCheck::onStaleLoad>(this);
  watched.machine.signals().writeUndone.connect<&CacheCheck::onWriteUndone>(this);
}

std::optional<uint64_t> CacheCheck::offsetInSlot(Address address) const {
  for (const CoreRegions& ofCore : watched_.regions) {
    if (ofCore.rings.contains(address)) {
      return (address - ofCore.rings.begin) % kMessageBytes;
    }
  }
  return std::nullopt;
}

bool CacheCheck::isPoll(Address address) const {
  const std::optional<uint64_t> offset = offsetInSlot(address);
  return offset
             ? bytesOf(spanOf(watched_.wire, Field::Head), {}).contains(Address{*offset})
             : address == watched_.regions[0].releaseRecord.begin || address == watched_.regions[1].releaseRecord.begin;
}

std::string CacheCheck::describeLine(Address address) const {
  if (const std::optional<uint64_t> offset = offsetInSlot(address)) {
    return *offset < kCacheLineBytes ? "the first line of a message" : "the second line of a message";
  }
  for (const CoreRegions& ofCore : watched_.regions) {
    if (ofCore.staging.contains(address) || ofCore.releaseRecord.contains(address)) {
      return ofCore.staging.contains(address) ? "a line of the staging ring" : "the release word's line";
    }
  }
  return "a line of global memory";
}

void CacheCheck::onStaleLoad(Core& core, Range range, const CachedLine& line) {
  // dcci, preload, the other side writes, load: the poll sees the old value, and the next poll will see the new one.
  if (!line.loadedSinceFill && isPoll(range.begin)) {
    return;
  }
  const std::string where = describeLine(range.begin);
  const std::optional<uint64_t> offset = offsetInSlot(range.begin);
  const std::optional<Field> field = offset ? fieldAt(watched_.wire, *offset) : std::nullopt;
  std::string subject = where;
  std::string whose;
  // Which messages get their lines refreshed may depend on their kind and on the object's types.
  if (const Request* request = ledger_.request(); core.id() == CoreId::Aic && request != nullptr) {
    const Signature& types = *request->signature;
    const std::string pair = request->isBatch() ? std::string(name(request->function))
                             : types.quantises()
                                 ? fmt::format("{} to {}", spell(types.a.element), spell(types.c.element))
                                 : "types that do not quantise";
    subject += ", " + pair;
    whose = fmt::format(" ({})", pair);
  }
  const Writer writer = watched_.machine.memory().lastWriter(line.address);
  watched_.reportHere(core.id(), {Check::CacheStaleRead, Subject(subject),
                                  fmt::format("{} reads {} from its cached copy of {}, which {} has written {}since{}.",
                                              name(core.id()), field ? name(*field) : "a value", where,
                                              name(writer.core), writer.byDma ? "by DMA " : "", whose)});
}

void CacheCheck::onWriteUndone(Core& core, const CachedLine& line) {
  const std::string where = describeLine(line.address);
  watched_.findings.add(
      core.id(),
      {.check = Check::CacheLostWrite,
       .subject = Subject(where),
       .message = fmt::format("{} writes back {}, and so undoes what {} has written there since.", name(core.id()),
                              where, name(watched_.machine.memory().lastWriter(line.address).core)),
       .site = line.lastStore});
}

void CacheCheck::requireClean(Core& core) const {
  for (const CachedLine& line : core.cache().lines()) {
    if (line.dirtyBytes != 0) {
      const std::string where = describeLine(line.address);
      watched_.findings.add(
          {.check = Check::CacheDirtyLine,
           .subject = Subject(where),
           .message = fmt::format("{} stores to {}, and never writes it back.", name(core.id()), where),
           .site = line.lastStore});
    }
  }
}

}  // namespace kfcheck
