#include "model/cube/copies.h"

#include "model/cube/operand_checks.h"

namespace kfcheck {
namespace {

bool hasCopyPath(const CubeState& state, Space to, Space from) {
  switch (from) {
    case Space::Gm:
      return to == Space::L1 || to == Space::Ub;
    case Space::L1:
      return to == Space::Gm || to == Space::BiasTable || to == Space::FixpipeBuffer ||
             (to == Space::Ub && state.is3510());
    case Space::Ub:
      return to == Space::Gm || (to == Space::L1 && state.is3510()) || (to == Space::Ub && state.core() != CoreId::Aic);
    default:
      return false;
  }
}

/// `first` is the element that the padding may repeat.
void padBytes(const CubeOperand& to, const ByteWindow& window, Footprint bytes, const BurstPadding& padding,
              uint32_t first) {
  const bool garbage = padding.source == BurstPadding::Source::Garbage;
  const uint32_t element = padding.source == BurstPadding::Source::Value ? padding.value : first;
  const int64_t width = to.bits() / 8;
  for (int64_t at = bytes.begin; at < bytes.end; ++at) {
    *window.data(at) = garbage ? to.buffer->unwritten().garbage : static_cast<std::byte>(element >> at % width * 8);
  }
  window.mark(bytes.begin, bytes.end - bytes.begin, !garbage);
}

/// The bytes from an operand's start to the end of its last element.
int64_t reachOf(const ElementLoops& loops, int64_t width, bool inDestination) {
  // Beyond every memory, and small enough to add up and count in bytes.
  constexpr int64_t kFar = int64_t{1} << 52;
  int64_t last = 0;
  for (const ElementLoop& loop : loops) {
    last += std::min(kFar, inDestination ? (loop.padded() - 1) * loop.dstStride : (loop.count - 1) * loop.srcStride);
  }
  return (last + 1) * width;
}

}  // namespace

void copyBursts(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Bursts& bursts,
                GlobalWrite write) {
  requirePath(state, to, from, hasCopyPath(state, to.space(), from.space()));
  if (bursts.empty()) {
    return;
  }
  const Combine combine = to.space() == Space::Gm ? combinerFor(write.atomic, write.type) : nullptr;
  if (combine != nullptr) {
    requireMultiple("blockLen", bursts.bytes, byteCount(write.type, 1), " for an atomic write of this type");
  }
  const Route route{bursts.source(), bursts.destination()};
  const ByteWindow source = openOperand(state, from, route.from);
  const ByteWindow destination = openOperand(state, to, route.to, combine != nullptr ? Use::AtomicWrite : Use::Write);
  requireUnwatched(state, from, route.from, &WatchParams::isMteRead);
  requireUnwatched(state, to, route.to, &WatchParams::isMteWrite);
  for (int64_t i = 0; to.space() == Space::Gm && i < bursts.count; ++i) {
    requireDefined(from, source, route.from.at(i), bursts.bytes);
  }
  for (int64_t i = 0; i < bursts.count; ++i) {
    if (combine != nullptr) {
      const auto bytes = static_cast<size_t>(bursts.bytes);
      combine({destination.data(route.to.at(i)), bytes}, {source.data(route.from.at(i)), bytes});
    } else {
      destination.copy(route.to.at(i), source, route.from.at(i), bursts.bytes);
    }
  }
}

void copyPadded(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Bursts& bursts,
                const BurstPadding& padding) {
  requirePath(state, to, from, from.space() == Space::Gm && hasCopyPath(state, to.space(), from.space()));
  requireType(state, to, to.bits() >= 8 && to.bits() <= 32, "a padded copy");
  if (bursts.empty()) {
    return;
  }
  requireInRange("leftPadding, in bytes,", padding.leftBytes, 0, kBlockBytes);
  requireInRange("rightPadding, in bytes,", padding.rightBytes, 0, kBlockBytes);
  const bool endToEnd = bursts.count == 1 || bursts.dstStride == bursts.bytes;
  if (!endToEnd) {
    requireMultiple("dstStride", bursts.dstStride, kBlockBytes);
  }
  const int64_t burstsPerRun = endToEnd ? bursts.count : 1;
  const int64_t dataEnd = padding.leftBytes + burstsPerRun * bursts.bytes;
  const Walk runs{
      0, {bursts.count / burstsPerRun, bursts.dstStride}, {}, roundUp(dataEnd + padding.rightBytes, kBlockBytes)};
  const ByteWindow source = openOperand(state, from, bursts.source());
  const ByteWindow destination = openOperand(state, to, runs, Use::Write);
  requireUnwatched(state, to, runs, &WatchParams::isMteWrite);
  for (int64_t i = 0; i < bursts.count; ++i) {
    destination.copy(i * bursts.dstStride + padding.leftBytes, source, i * bursts.srcStride, bursts.bytes);
  }
  for (int64_t run = 0; run < runs.outer.count; ++run) {
    const int64_t start = runs.at(run);
    const uint32_t first = destination.element((start + padding.leftBytes) * 8 / to.bits(), to.bits());
    padBytes(to, destination, {start, start + padding.leftBytes}, padding, first);
    padBytes(to, destination, {start + dataEnd, start + runs.pieceBytes}, padding, first);
  }
}

void copyElements(CubeState& state, const CubeOperand& to, const CubeOperand& from, const ElementLoops& loops,
                  std::optional<uint32_t> padValue) {
  requireChip(state, Chip::Ascend3510, "a copy with NdDmaParams");
  requirePath(state, to, from, from.space() == Space::Gm && to.space() == Space::Ub);
  const int64_t width = to.bits() / 8;
  requireAligned(to, width);
  const int64_t most = to.buffer->size();
  int64_t elements = 1;
  for (const ElementLoop& loop : loops) {
    requireInRange("loopSize", loop.count, 1, most);
    elements = std::min(most + 1, elements * loop.padded());
  }
  // The destination need not start a block.
  const int64_t lead = to.offset % kBlockBytes;
  const CubeOperand blocks = to.plusBytes(-lead);
  const ByteWindow source = checkedWindow(state, from, {0, reachOf(loops, width, false)});
  const ByteWindow destination = checkedWindow(state, blocks, {lead, lead + reachOf(loops, width, true)});
  if (elements * width > reachOf(loops, width, true)) {
    refuse(CubeFault::Kind::Overlap, "loopDstStride", "parts of the destination overlap; see loopDstStride");
  }
  const ElementLoop& inner = loops[0];
  for (int64_t row = 0; row < elements / inner.padded(); ++row) {
    int64_t read = 0;
    int64_t written = lead / width;
    bool rowIsPadding = false;
    int64_t rest = row;
    for (const ElementLoop& loop : std::span(loops).subspan(1)) {
      const int64_t index = rest % loop.padded() - loop.padBefore;
      written += (index + loop.padBefore) * loop.dstStride;
      read += std::clamp<int64_t>(index, 0, loop.count - 1) * loop.srcStride;
      rowIsPadding = rowIsPadding || index < 0 || index >= loop.count;
      rest /= loop.padded();
    }
    noteAccess(state, from, {read * width, {inner.count, inner.srcStride * width}, {}, width});
    noteAccess(state, blocks, {written * width, {inner.padded(), inner.dstStride * width}, {}, width}, Use::Write);
    for (int64_t index = -inner.padBefore; index < inner.count + inner.padAfter; ++index, written += inner.dstStride) {
      const int64_t nearest = std::clamp<int64_t>(index, 0, inner.count - 1);
      const bool constant = padValue && (rowIsPadding || nearest != index);
      destination.setElement(written, to.bits(),
                             constant ? *padValue : source.element(read + nearest * inner.srcStride, to.bits()));
      destination.mark(written * width, width, true);
    }
  }
}

}  // namespace kfcheck
