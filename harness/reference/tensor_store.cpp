#include "harness/reference/tensor_store.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "harness/reference/copies.h"
#include "harness/reference/test_data.h"

namespace kfcheck {

TensorStore::TensorStore(const Plan& plan, Memory& memory, std::array<Address, 3> origins, uint64_t dataSeed)
    : plan_(plan), memory_(memory), origins_(origins), dataSeed_(dataSeed), ordered_(plan.instances.size()) {
  for (size_t i = 0; i < plan.instances.size(); ++i) {
    const TensorInstance& tensor = plan.instances[i];
    const std::span<std::byte> guarded =
        memory.backdoor({{range(i).begin.value - tensor.guardBytes}, tensor.bytes() + 2 * tensor.guardBytes});
    std::fill(guarded.begin(), guarded.end(), kSentinel);
    const std::span<std::byte> inside = guarded.subspan(tensor.guardBytes, tensor.bytes());
    if (tensor.contents) {
      std::copy(tensor.contents->bytes.begin(), tensor.contents->bytes.end(), inside.begin());
    } else if (tensor.initial == TensorInstance::Initial::Zero) {
      std::fill(inside.begin(), inside.end(), std::byte{0});
    } else if (tensor.initial == TensorInstance::Initial::TestData) {
      fillWithTestData(inside, tensor.type, plan.types.quantisesTo[ordinal(tensor.id)], seedOf(i, 0));
    }
  }
  std::iota(ordered_.begin(), ordered_.end(), 0);
  std::sort(ordered_.begin(), ordered_.end(),
            [&](size_t left, size_t right) { return range(left).begin < range(right).begin; });
}

uint64_t TensorStore::seedOf(size_t instance, uint64_t generation) const {
  return scramble(scramble(dataSeed_, instance), generation);
}

Range TensorStore::range(size_t instance) const {
  const TensorInstance& tensor = plan_.instances[instance];
  return {origins_[ordinal(tensor.position)] + tensor.offset, tensor.bytes()};
}

std::span<const std::byte> TensorStore::bytes(size_t instance) const {
  // The constructor touched every line, so none is still waiting for its garbage.
  return memory_.touchedBytes(range(instance));
}

std::span<const std::byte> TensorStore::look(size_t instance, int64_t first, int64_t count) const {
  if (count > 0) {
    const ElementType type = plan_.instances[instance].type;
    memory_.noteRead({range(instance).begin + bytesOf(type, first), bytesOf(type, count)});
  }
  return bytes(instance);
}

Tensor TensorStore::view(TensorRef tensor, CoreId core) const {
  const size_t index = plan_.indexOf(tensor.id, core);
  const TensorInstance& instance = plan_.instances[index];
  const int64_t offset = instance.position == Position::Ub ? std::min(tensor.offset, instance.elements) : tensor.offset;
  return {instance.position, instance.type, range(index).begin + bytesOf(instance.type, offset),
          plan_.length(tensor, core)};
}

std::array<Tensor, 2> TensorStore::viewsOf(const Call& call, CoreId core) const {
  std::array<Tensor, 2> views{};
  for (size_t i = 0; i < specOf(call.op).tensors.size(); ++i) {
    views[i] = view(call.tensors[i], core);
  }
  return views;
}

std::optional<size_t> TensorStore::find(Address address) const {
  const auto after = std::upper_bound(ordered_.begin(), ordered_.end(), address,
                                      [&](Address wanted, size_t instance) { return wanted < range(instance).begin; });
  if (after == ordered_.begin() || !range(*(after - 1)).contains(address)) {
    return std::nullopt;
  }
  return *(after - 1);
}

std::optional<int64_t> TensorStore::damagedGuard(size_t instance) const {
  const Range inside = range(instance);
  const uint64_t guardBytes = plan_.instances[instance].guardBytes;
  for (const Address begin : {inside.end(), Address{inside.begin.value - guardBytes}}) {
    const std::span<const std::byte> guard = memory_.touchedBytes({begin, guardBytes});
    const auto addChange = [](std::byte changes, std::byte byte) { return changes | (byte ^ kSentinel); };
    if (std::accumulate(guard.begin(), guard.end(), std::byte{0}, addChange) != std::byte{0}) {
      const auto changed = std::find_if(guard.begin(), guard.end(), [](std::byte byte) { return byte != kSentinel; });
      return static_cast<int64_t>(begin - inside.begin) + (changed - guard.begin());
    }
  }
  return std::nullopt;
}

void TensorStore::fillAfresh(const Call& call, CoreId core) {
  const TensorRef tensor = call.tensors[0];
  Tensor target = view(tensor, core);
  target.elements = plan_.coveredElements(call, core);
  if (target.elements > 0) {
    const uint64_t generation = ++writes_[ordinal(core)] * kMaxVectorCores + ordinal(core);
    fillWithTestData(memory_.modify(target.range(), {.core = core, .byDma = true}), target.type,
                     plan_.types.quantisesTo[ordinal(tensor.id)], seedOf(plan_.indexOf(tensor.id, core), generation));
  }
}

void TensorStore::copy(const Call& call, CoreId core) {
  const Range to = view(call.tensors[0], core).range();
  const Range from = view(call.tensors[1], core).range();
  const CopyShape shape(call, plan_.type(call.tensors[0]), plan_.copiedElements(call, core));
  for (int64_t i = 0; i < shape.bursts(); ++i) {
    const Burst burst = shape.burst(i);
    const Range source{from.begin + burst.from, burst.bytes};
    const Range destination{to.begin + burst.to, burst.bytes + burst.zeros};
    if (from.contains(source) && to.contains(destination)) {
      const std::span<std::byte> written = memory_.modify(destination, {.core = core, .byDma = true});
      std::memmove(written.data(), memory_.read(source).data(), burst.bytes);
      std::memset(written.data() + burst.bytes, 0, burst.zeros);
    }
  }
}

}  // namespace kfcheck
