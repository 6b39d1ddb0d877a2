#include "harness/kernel/scenario/vector_cores.h"

#include <fmt/core.h>

#include "harness/foreign/runtime/accesses.h"
#include "harness/kernel/copies/copy_decoders.h"
#include "harness/kernel/instruction/control.h"
#include "harness/kernel/vector/decoder_groups.h"
#include "harness/sim/arena.h"
#include "model/cube/fault.h"

namespace kfcheck::kernel {
namespace {

/// A few for each block of UB.
constexpr int64_t kInstructionsPerCall = 4 * kAscend3510.ubBytes / kCopyBlockBytes;

std::vector<Decoder> copiesWithinUb() {
  std::vector<Decoder> decoders = copyDecoders();
  std::erase_if(decoders, [](const Decoder& decoder) { return decoder.name != "copy_ubuf_to_ubuf"; });
  return decoders;
}

/// Its UB is the machine's: the protocol's own part, and the scenario's tensors.
class VectorIssuer : public ScenarioIssuer, Datapath, OutsideBytes {
 public:
  VectorIssuer(const Watched& watched, CoreId core) : ScenarioIssuer(watched, core), state_(Chip::Ascend3510, core) {
    state_.view(Space::Ub, DataType::Uint8)
        .buffer->standFor(*this, static_cast<int64_t>(kUbTensorsOffset + Arena::kUbTensors.bytes));
  }

  void issueAndWait(CorePipe /*pipe*/, const Work& work) override {
    activation_->own.pipes.awaitTurn(activation_->context.core, hook::Pipe::Vector);
    std::vector<OperandAccess> accesses;
    state_.accesses = &accesses;
    work(*this);
    state_.accesses = nullptr;
    if (--allowance_ > 0) {
      activation_->noteWork();
    }
    for (const auto& [operand, walk, use] : accesses) {
      if (!walk.empty()) {
        judge(resolve({operand.offset + walk.footprint().begin, operand.offset + walk.footprint().end}),
              use == Use::Read ? Access::Load : Access::Store);
      }
    }
  }
  void report(Finding finding) override { ScenarioIssuer::report(std::move(finding)); }

 private:
  uint64_t decode(const Instruction& instruction) override {
    return VectorCores::decoders().find(instruction.name)->second.decode(*this, instruction);
  }

  CubeState& state() override { return state_; }
  CubeOperand inBlock(CoreId /*owner*/, Space space, DataType type, int64_t offset) override {
    return state_.view(space, type, offset);
  }
  CubeOperand global(Address /*address*/, DataType /*type*/) override {
    refuse(CubeFault::Kind::Path, name(Space::Gm), "the vector unit cannot reach global memory");
  }
  ProductTally& products() override { return products_; }
  std::byte* find(Footprint footprint) override {
    return watched_.machine.memory().backdoor(resolve(footprint)).data();
  }

  [[nodiscard]] Range resolve(Footprint footprint) const {
    const std::optional<Range> range =
        resolveUb(*activation_,
                  {{static_cast<uint64_t>(footprint.begin)}, static_cast<uint64_t>(footprint.end - footprint.begin)});
    if (!range) {
      refuse(CubeFault::Kind::Bounds, name(Space::Ub), "the address lies outside UB");
    }
    return *range;
  }

  // A read past a tensor harms nothing unless its bytes reach a result, where the oracle sees them.
  void judge(Range range, Access kind) {
    useBuffer(*activation_, hook::Pipe::Vector, range, kind);
    if (kind == Access::Store && Arena::kUbTensors.contains(range) &&
        !activation_->own.localWorkspace.contains(range)) {
      activation_->halt({Check::MemoryOutOfBounds, "local workspace",
                         fmt::format("The vector unit writes {} bytes that do not lie in the local workspace, of {}.",
                                     range.bytes, activation_->own.localWorkspace.bytes)});
    }
  }

  CubeState state_;
  /// Each instruction renews the budget of the loop round it, so this ends a loop that would issue them for ever.
  int64_t allowance_ = kInstructionsPerCall * watched_.tensors.plan().calls;
  ProductTally products_;
};

}  // namespace

const DecoderTable& VectorCores::decoders() {
  static const DecoderTable kDecoders = tableOf({sharedVectorDecoders(), scatterDecoders(), registerDecoders(),
                                                 registerTransferDecoders(), controlDecoders(), copiesWithinUb()});
  return kDecoders;
}

ScenarioIssuer& VectorCores::issuerOf(CoreId core) {
  std::unique_ptr<ScenarioIssuer>& issuer = issuers_[ordinal(core)];
  if (!issuer) {
    issuer = std::make_unique<VectorIssuer>(watched_, core);
  }
  return *issuer;
}

}  // namespace kfcheck::kernel
