#include "harness/foreign/runtime/accesses.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "harness/foreign/rewrite/ssbuf_address.h"
#include "harness/sim/arena.h"
#include "model/queue/ssbuf_transport.h"

namespace kfcheck {
namespace {

bool isRelease(const Activation& activation) { return activation.context.shared.kind == ForeignCase::Kind::Release; }

[[noreturn]] void haltForWildAccess(Range range, Access kind) {
  const Activation::Hook hook;
  const std::string_view verb = kind == Access::Load ? "reads" : "writes";
  hook->halt({Check::MemoryWildAccess, Subject(verb),
              fmt::format("Header code {} {}.", verb,
                          range.begin.value < 4096 ? "through a null pointer"
                                                   : "outside its object, its stack, UB and global memory")});
}

void useMember(Activation& activation, Range range, Access kind) {
  Variable& object = *activation.context.object;
  if (object.kind != Variable::Kind::Service) {
    return;
  }
  const auto first = object.isSet.begin() + static_cast<ptrdiff_t>(range.begin - object.range.begin);
  if (kind == Access::Store) {
    std::fill_n(first, range.bytes, true);
    activation.context.core.note(Operation::StoreMember, range);
  } else if (!*first) {
    activation.unsetLoad = {range.begin, CodeSite{reinterpret_cast<uint64_t>(kfcheckRtSite)}};
  }
}

/// Null if no module has the range, or if it is a constant that is to be written.
std::byte* moduleBytes(Activation& activation, Range range, Access kind) {
  const Module* module = Module::holding(range);
  const Module::Static* variable = module != nullptr ? module->staticHolding(range) : nullptr;
  if (variable == nullptr) {
    return module != nullptr && kind == Access::Load ? hostBytes(range.begin) : nullptr;
  }
  std::byte* bytes = activation.own.memory.copyOf(*variable) + (range.begin - variable->range.begin);
  if (!isRelease(activation)) {
    activation.context.core.note(kind == Access::Store ? Operation::StoreStatic : Operation::LoadStatic,
                                 hostRange(bytes, range.bytes));
  }
  return bytes;
}

/// Whether other cores can reach these bytes too.
bool isCommon(const Machine& machine, Range range) {
  return machine.map().isGlobal(range) || machine.map().ssbuf.contains(range);
}

/// The bytes behind an address that no other core can reach.
std::byte* privateBytes(Activation& activation, Range range, Access kind, uint32_t traits) {
  if (const Variable* object = activation.context.object; object != nullptr && object->range.contains(range)) {
    useMember(activation, range, kind);
    return hostBytes(range.begin);
  }
  if (activation.isOnHostStack(range)) {
    return hostBytes(range.begin);
  }
  if (const std::optional<Range> ub = resolveUb(activation, range)) {
    const Activation::Hook hook;
    useBuffer(activation, hook::Pipe::Scalar, *ub, kind);
    return activation.context.core.machine().memory().backdoor(*ub).data();
  }
  if (const Variable* tiling = activation.own.memory.variableHolding(range);
      tiling != nullptr && tiling->kind == Variable::Kind::Tiling) {
    if (kind == Access::Store && activation.context.core.id() == CoreId::Aic) {
      const Activation::Hook hook;
      hook->report({Check::MemoryWildAccess, "tiling",
                    "The service overwrites the registration's tiling, which the other core's service uses too."});
    }
    return hostBytes(range.begin);
  }
  if (std::byte* bytes = moduleBytes(activation, range, kind)) {
    return bytes;
  }
  if ((traits & kTrustedAccess) == 0) {
    haltForWildAccess(range, kind);
  }
  return hostBytes(range.begin);
}

}  // namespace

Range scratchUb(const Activation& activation) {
  const Core& core = activation.context.core;
  // The loose queue header makes its staging ring 8K larger than UB, whatever the chip.
  return {Arena::ubOf(core.id()), core.machine().chip().stagingBytes - (isRelease(activation) ? 0 : 8 * kKiB)};
}

std::optional<Range> resolveUb(const Activation& activation, Range pointed) {
  const Range scratch = scratchUb(activation);
  if (!isRelease(activation)) {
    return scratch.contains(pointed) ? std::optional(pointed) : std::nullopt;
  }
  if (activation.context.core.id() == CoreId::Aic) {
    return std::nullopt;
  }
  if (Range{{}, scratch.bytes}.contains(pointed)) {
    return Range{scratch.begin + pointed.begin.value, pointed.bytes};
  }
  if (Range{{kUbTensorsOffset}, Arena::kUbTensors.bytes}.contains(pointed)) {
    return Range{Arena::kUbTensors.begin + (pointed.begin.value - kUbTensorsOffset), pointed.bytes};
  }
  return std::nullopt;
}

Address machineAddress(const Machine& machine, Address address) {
  const Range ssbuf = machine.map().ssbuf;
  return Range{{kSsbufBase}, ssbuf.bytes}.contains(address) ? ssbuf.begin + (address.value - kSsbufBase) : address;
}

void requireBehindFlag(Activation& activation, hook::Pipe pipe, std::string_view work) {
  if (!activation.own.pipes.isBehindOtherCore(pipe)) {
    activation.report(
        {Check::MemoryUnorderedCopy, Subject(fmt::format("flag, {}", work)),
         fmt::format("The wait for the other core's flag holds up one pipe, and {} is on another.", work)});
  }
}

void useBuffer(Activation& activation, hook::Pipe pipe, Range range, Access kind) {
  // The scenario's own uses of its tensors are in order by definition.
  const bool isKernels = Arena::kUbTensors.contains(range) && !activation.own.localWorkspace.contains(range);
  const std::optional<hook::Pipe> overtaken = isKernels ? std::nullopt : activation.own.pipes.use(pipe, range, kind);
  if (overtaken == hook::Pipe::Scalar) {
    activation.report({Check::MemoryUnorderedCopy, "UB",
                       "A copy out of UB may start before the scalar stores to its source are done."});
  } else if (overtaken && kind == Access::Store) {
    activation.report(
        {Check::MemoryUnorderedCopy, "source", "The source of a copy may be overwritten before the copy has read it."});
  } else if (overtaken) {
    activation.report({Check::MemoryUnorderedCopy, "fill", "A buffer may be read before another pipe has filled it."});
  }
}

const std::byte* loadElsewhere(Activation& activation, Range range, uint32_t traits) {
  Core& core = activation.context.core;
  activation.reportUnsetLoad();
  range.begin = machineAddress(core.machine(), range.begin);
  if (!isCommon(core.machine(), range)) {
    return privateBytes(activation, range, Access::Load, traits);
  }
  const Activation::Hook hook;
  activation.own.spins.noteGlobalLoad(range.begin);
  activation.own.loaded.resize(range.bytes);
  if (core.machine().map().ssbuf.contains(range)) {
    loadWords(core, range.begin, activation.own.loaded);
  } else {
    core.load(range.begin, activation.own.loaded);
  }
  return activation.own.loaded.data();
}

void storeElsewhere(Activation& activation, Range range, const std::byte* value, uint32_t traits) {
  Core& core = activation.context.core;
  if ((traits & kSetsBitField) != 0 && activation.unsetLoad && activation.unsetLoad->first == range.begin) {
    activation.unsetLoad.reset();
  }
  activation.reportUnsetLoad();
  range.begin = machineAddress(core.machine(), range.begin);
  if (isCommon(core.machine(), range)) {
    const Activation::Hook hook;
    activation.noteProgress();
    if (core.machine().map().ssbuf.contains(range)) {
      storeWords(core, range.begin, {value, range.bytes});
    } else {
      core.store(range.begin, {value, range.bytes});
    }
    return;
  }
  std::byte* bytes = privateBytes(activation, range, Access::Store, traits);
  if (std::memcmp(bytes, value, range.bytes) != 0) {
    activation.noteChange({bytes, range.bytes}, value);
    std::memmove(bytes, value, range.bytes);
  }
}

Tiling keepTiling(Activation& activation, const Tiling* tiling) {
  const Range range = hostRange(tiling, sizeof(Tiling));
  PrivateMemory& memory = activation.own.memory;
  const std::byte* bytes = hostBytes(range.begin);
  if (hostRange(memory.stackBase(), PrivateMemory::kStackBytes).contains(range)) {
    activation.report(
        {Check::MemoryUndefined, "tiling", "The engine keeps a pointer to a tiling that lies on the stack."});
  } else if (activation.context.core.machine().map().isGlobal(range)) {
    activation.report({Check::MemoryUndefined, "tiling",
                       "The engine keeps a pointer to a tiling in the staging ring, which will be reused."});
    return activation.context.core.load<Tiling>(range.begin);
  } else if (Module::holding(range) != nullptr) {
    activation.report({Check::MemoryUndefined, "tiling",
                       "The engine keeps a pointer to a static tiling, which another service will overwrite."});
    bytes = moduleBytes(activation, range, Access::Load);
  } else if (const Variable* owner = memory.variableHolding(range);
             owner == nullptr || (owner != activation.context.object && owner->kind != Variable::Kind::Tiling)) {
    activation.halt(
        {Check::MemoryWildAccess, "tiling", "The service gives the engine a pointer that leads to no tiling."});
  }
  Tiling copy{};
  std::memcpy(&copy, bytes, sizeof copy);
  return copy;
}

}  // namespace kfcheck
