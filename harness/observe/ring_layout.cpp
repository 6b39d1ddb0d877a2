#include "harness/observe/ring_layout.h"

#include <algorithm>

namespace kfcheck {

bool touchesProtocolWords(const BlockRegions& regions, Range range) {
  return std::any_of(regions.begin(), regions.end(), [&](const CoreRegions& ofCore) {
    return ofCore.rings.overlaps(range) || ofCore.releaseRecord.overlaps(range);
  });
}

HeadDecoder::HeadDecoder(Transport& transport, Core& core) {
  const WireFormat& wire = transport.wire();
  for (size_t function = 0; function < kFunctionCount; ++function) {
    if (wire.functions[function] != FunctionCode::Absent) {
      functions_.emplace_back(static_cast<Function>(function), transport.packHead(core, wire.functions[function], {}));
    }
  }
  for (uint32_t object = 0; object < transport.limits().maxObjects; ++object) {
    instances_.push_back(transport.packHead(core, codeOf(wire, Function::End), static_cast<InstanceId>(object)));
  }

  anyMessage_ = instances_.front();
  const Head plain = transport.unpackHead(core, anyMessage_);
  for (uint32_t position = 0; position < spanOf(wire, Field::Head).bits; ++position) {
    const uint64_t bit = uint64_t{1} << position;
    const Head flipped = transport.unpackHead(core, anyMessage_ ^ bit);
    validBits_ |= flipped.valid != plain.valid ? bit : 0;
    functionBits_ |= flipped.function != plain.function ? bit : 0;
    instanceBits_ |= flipped.instance != plain.instance ? bit : 0;
  }
}

std::optional<Function> HeadDecoder::function(uint64_t word) const {
  for (const auto& [function, example] : functions_) {
    if (((word ^ example) & functionBits_) == 0) {
      return function;
    }
  }
  return std::nullopt;
}

std::optional<InstanceId> HeadDecoder::instance(uint64_t word) const {
  for (size_t object = 0; object < instances_.size(); ++object) {
    if (((word ^ instances_[object]) & instanceBits_) == 0) {
      return static_cast<InstanceId>(object);
    }
  }
  return std::nullopt;
}

}  // namespace kfcheck
