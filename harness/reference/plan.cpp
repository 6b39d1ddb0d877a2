#include "harness/reference/plan.h"

#include <fmt/core.h>

#include <set>

#include "harness/reference/copies.h"
#include "harness/reference/pieces.h"
#include "harness/reference/test_data.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"
#include "model/matmul/engine.h"

namespace kfcheck {
namespace {

using Initial = TensorInstance::Initial;

class Planner {
 public:
  explicit Planner(const Scenario& scenario) : scenario_(scenario) {
    plan_.types = inferTensorTypes(scenario);
    plan_.instanceOf.assign(scenario.tensors.size(), {Plan::kUnused, Plan::kUnused});
    plan_.settersUsed.resize(scenario.objects.size());
    contents_.resize(scenario.tensors.size());
  }

  Plan finish() && {
    for (const CoreId core : kVectorCores) {
      if (takesPart(scenario_, core)) {
        follow(core);
      }
    }
    settleSizes();
    place();
    return std::move(plan_);
  }

 private:
  /// A copy of the whole of `leader` from its offset on, which `follower` must have room for.
  struct WholeCopy {
    size_t leader;
    int64_t leaderOffset;
    size_t follower;
    int64_t followerOffset;
    auto operator<=>(const WholeCopy&) const = default;
  };

  void follow(CoreId core) {
    core_ = core;
    // A target that misbehaves can lead a core to a statement that it should never reach.
    forEachCall(scenario_.program(core), [&](const CallSyntax& call, int) {
      for (const TensorArgument& argument : call.tensors) {
        declare(argument.tensor);
      }
      for (const FieldArgument& field : call.fields) {
        if (field.tensor) {
          declare(*field.tensor);
        }
      }
    });
    Intent intent(scenario_, plan_.types.positions);
    interpret(scenario_, core, [&](const Call& call) {
      line_ = call.line;
      ++plan_.calls;
      const Effect effect = intent.apply(call);
      note(call, effect);
      if (specOf(call.op).onObject()) {
        plan_.settersUsed[ordinal(call.object)][ordinal(core)] |= intent.object(call.object).pending;
      }
      return effect.iterate;
    });
  }

  void declare(TensorId id) {
    std::array<size_t, kMaxVectorCores>& indices = plan_.instanceOf[ordinal(id)];
    if (indices[ordinal(core_)] != Plan::kUnused) {
      return;
    }
    const bool shared = plan_.types.shared[ordinal(id)];
    if (shared && indices[ordinal(sibling(core_))] != Plan::kUnused) {
      indices[ordinal(core_)] = indices[ordinal(sibling(core_))];
      return;
    }
    const TensorDecl& declared = scenario_.tensor(id);
    TensorInstance instance{.id = id,
                            .owner = shared ? std::nullopt : std::optional(core_),
                            .type = plan_.types.elements[ordinal(id)],
                            .position = plan_.types.positions[ordinal(id)],
                            .elements = declared.elements.value_or(0)};
    if (declared.contents) {
      takeContents(declared, instance);
    }
    indices[ordinal(core_)] = plan_.instances.size();
    plan_.instances.push_back(std::move(instance));
    used_.push_back(false);
  }

  void takeContents(const TensorDecl& declared, TensorInstance& instance) {
    auto& encoded = contents_[ordinal(instance.id)];
    if (!encoded) {
      encoded = std::make_shared<const std::vector<std::byte>>(encodeContents(scenario_, declared, instance.type));
    }
    const int64_t given = declared.contents->values.empty() ? 8 * std::ssize(*encoded) / bitsOf(instance.type)
                                                            : std::ssize(declared.contents->values);
    if (declared.elements.value_or(given) != given) {
      fail(declared.line,
           fmt::format("tensor '{}' has {} elements, but {} are given", declared.name, *declared.elements, given));
    }
    instance.elements = given;
    instance.contents = encoded;
  }

  void note(const Call& call, const Effect& effect) {
    const CallSpec& spec = specOf(call.op);
    plan_.setsHf32[ordinal(core_)] = plan_.setsHf32[ordinal(core_)] || call.op == Op::SetHf32;
    for (size_t i = 0; i < spec.tensors.size(); ++i) {
      const TensorRef tensor = call.tensors[i];
      const bool output =
          spec.tensors[i].role == Role::C || (i == 0 && (isDataCopy(call.op) || isSetWithCopy(call.op)));
      noteFirstUse(tensor, output ? Initial::Sentinel : Initial::TestData);
      if (tensor.offset * bitsOf(plan_.type(tensor)) % 8 != 0) {
        fail(call.line, "an offset in an int4 tensor must be even");
      }
      if (plan_.position(tensor) == Position::Ub || call.op == Op::Read || call.op == Op::Write) {
        moved_.push_back(plan_.indexOf(tensor.id, core_));
      }
    }
    if (isDataCopy(call.op)) {
      noteCopy(call);
    } else if (isSetWithCopy(call.op)) {
      link(call.tensors[1], call.tensors[0]);
    }
    if (effect.request) {
      noteRequest(*effect.request);
    }
    if (effect.delivery && effect.delivery->request && effect.delivery->source) {
      noteDelivery(*effect.delivery);
    }
  }

  void noteFirstUse(TensorRef tensor, Initial initial) {
    const size_t index = plan_.indexOf(tensor.id, core_);
    if (!used_[index]) {
      used_[index] = true;
      plan_.instances[index].initial = initial;
    }
  }

  void noteCopy(const Call& call) {
    const TensorRef to = call.tensors[0];
    const TensorRef from = call.tensors[1];
    if (call.op == Op::DataCopy && call[Param::Count] == 0) {
      plan_.position(to) != Position::Gm || plan_.position(from) == Position::Gm ? link(to, from) : link(from, to);
      return;
    }
    const CopyShape copy(call, plan_.type(to), call[Param::Count]);
    need(to.id, to.offset + copy.destinationElements());
    need(from.id, from.offset + copy.sourceElements());
    addWork(capped(copy.bursts(), 64));
  }

  void noteRequest(const Request& request) {
    for (int64_t result = 0; result < request.results; ++result) {
      forEachPiece(request, result, [&](const Piece& piece) { notePiece(request, piece); });
    }
    // Packed tiles take a whole tile's room each, and are fetched at that size.
    if (request.output && request.write.sequential && !request.isBatch() && request.asked.hasTiles() && !request.fake) {
      const int64_t tiles = request.function == Function::GetTensorC ? 1 : std::ssize(*request.tiles);
      need(request.output->id, request.output->offset + capped(tiles, wholeTile(request)));
    }
  }

  void notePiece(const Request& request, const Piece& piece) {
    for (const std::optional<Region>& region : piece.regions) {
      if (region) {
        need(region->tensor(), region->end());
      }
    }
    if (piece[Role::C] && piece.atomic != Atomic::Store && piece.atomic <= Atomic::Min) {
      Initial& initial = plan_.instances[plan_.indexOf(piece[Role::C]->tensor(), core_)].initial;
      initial = initial == Initial::Sentinel ? Initial::Zero : initial;
    }
    if (piece.computes) {
      const Tiling& tiling = *request.asked.tiling;
      const int64_t tiles =
          ceilDiv<int64_t>(piece.tile.height, tiling.baseM) * ceilDiv<int64_t>(piece.tile.width, tiling.baseN);
      addWork(workOf(piece.tile, request.asked.shape.k) + tiles * workOf({}, 0));
    }
  }

  void noteDelivery(const Effect::Delivery& delivery) {
    const Request& request = *delivery.request;
    const int64_t shift = delivery.ub.offset - delivery.source->offset;
    forEachPiece(request, delivery.result, [&](const Piece& piece) {
      if (piece[Role::C]) {
        need(delivery.ub.id, piece[Role::C]->end() + shift);
      }
    });
    if (request.write.sequential && !request.isBatch() && request.asked.hasTiles()) {
      need(delivery.ub.id, delivery.ub.offset + wholeTile(request));
    }
    link(delivery.ub, *delivery.source);
  }

  static int64_t wholeTile(const Request& request) {
    return int64_t{request.asked.tiling->baseM} * request.asked.tiling->baseN;
  }

  void link(TensorRef leader, TensorRef follower) {
    copies_.insert(
        {plan_.indexOf(leader.id, core_), leader.offset, plan_.indexOf(follower.id, core_), follower.offset});
  }

  void need(TensorId id, int64_t elements) { grow(plan_.instances[plan_.indexOf(id, core_)], elements); }

  /// Returns whether the tensor grew.
  bool grow(TensorInstance& tensor, int64_t elements) const {
    const TensorDecl& declared = scenario_.tensor(tensor.id);
    if (declared.elements || declared.contents || elements <= tensor.elements) {
      return false;
    }
    if (elements > 8 * limits::kTensorBytes / bitsOf(tensor.type)) {
      fail(line_,
           fmt::format("'{}' would need more memory than the limit of {} bytes", declared.name, limits::kTensorBytes));
    }
    tensor.elements = tensor.position == Position::Gm ? elements : roundUp(elements, elementsPerBlock(tensor.type));
    return true;
  }

  void addWork(int64_t work) {
    plan_.work += work;
    if (plan_.work > limits::kWork) {
      fail(line_, fmt::format("the scenario needs more multiply-adds than the limit of {}", limits::kWork));
    }
  }

  void settleSizes() {
    std::vector<TensorInstance>& tensors = plan_.instances;
    // Sizes pass along chains of copies. Copies that feed each other at rising offsets would never settle.
    constexpr int kRounds = 8;
    for (int round = 0; round < kRounds; ++round) {
      bool grew = false;
      for (const WholeCopy& copy : copies_) {
        TensorInstance& leader = tensors[copy.leader];
        TensorInstance& follower = tensors[copy.follower];
        if (leader.elements <= copy.leaderOffset) {
          grew = grow(leader, copy.leaderOffset + follower.elements - copy.followerOffset) || grew;
        }
        grew = grow(follower, copy.followerOffset + leader.elements - copy.leaderOffset) || grew;
      }
      if (!grew) {
        break;
      }
    }
    for (TensorInstance& tensor : tensors) {
      if (tensor.elements == 0) {
        grow(tensor, elementsPerBlock(tensor.type));
      }
    }
    for (const size_t index : moved_) {
      addWork(capped(tensors[index].elements, 2));
    }
  }

  void place() {
    constexpr uint64_t kGuardBytes = 128;
    for (TensorInstance& tensor : plan_.instances) {
      if (scenario_.tensor(tensor.id).offset) {
        placeAsDeclared(tensor);
      }
    }
    uint64_t total = 0;
    for (TensorInstance& tensor : plan_.instances) {
      const TensorDecl& declared = scenario_.tensor(tensor.id);
      uint64_t& used = plan_.memoryBytes[ordinal(tensor.position)];
      total += tensor.elements > 2 * limits::kTensorBytes ? limits::kTensorBytes + 1 : tensor.bytes() + 3 * kGuardBytes;
      if (total > limits::kTensorBytes) {
        fail(declared.line, fmt::format("with '{}', the tensors need more memory than the limit of {} bytes",
                                        declared.name, limits::kTensorBytes));
      }
      if (!declared.offset) {
        tensor.guardBytes = tensor.position == Position::Tscm ? kCopyBlockBytes : kGuardBytes;
        tensor.offset = roundUp(used, tensor.guardBytes) + tensor.guardBytes;
        used = tensor.offset + tensor.bytes() + tensor.guardBytes;
      }
      if (const uint64_t l1Bytes = profile(scenario_.launch.chip).l1Bytes;
          tensor.position == Position::Tscm && used > l1Bytes) {
        fail(declared.line, fmt::format("with '{}', the TSCM tensors of both cores pass the limit of {} bytes of L1",
                                        declared.name, l1Bytes));
      }
    }
  }

  void placeAsDeclared(TensorInstance& tensor) {
    const TensorDecl& declared = scenario_.tensor(tensor.id);
    if (tensor.position != Position::Tscm) {
      fail(declared.line, fmt::format("'{}' has an offset, which only a tensor in TSCM can have", declared.name));
    }
    tensor.offset = static_cast<uint64_t>(*declared.offset);
    const Range range{{tensor.offset}, tensor.bytes()};
    if (std::any_of(pinned_.begin(), pinned_.end(), [&](Range other) { return other.overlaps(range); })) {
      fail(declared.line,
           fmt::format("'{}' overlaps another tensor in L1, or the other core's copy of itself", declared.name));
    }
    pinned_.push_back(range);
    uint64_t& used = plan_.memoryBytes[ordinal(Position::Tscm)];
    used = std::max(used, range.end().value);
  }

  [[noreturn]] void fail(int line, const std::string& cause) const { throw InputError(scenario_.file, line, cause); }

  const Scenario& scenario_;
  Plan plan_;
  std::vector<std::shared_ptr<const std::vector<std::byte>>> contents_;
  std::vector<bool> used_;
  std::set<WholeCopy> copies_;
  /// A tensor for each time that one is moved or looked at whole.
  std::vector<size_t> moved_;
  std::vector<Range> pinned_;
  CoreId core_ = CoreId::Aiv0;
  int line_ = 0;
};

}  // namespace

int64_t Plan::copiedElements(const Call& call, CoreId core) const {
  if (call.op == Op::DataCopy && call[Param::Count] != 0) {
    return call[Param::Count];
  }
  const bool byDestination = position(call.tensors[0]) != Position::Gm || position(call.tensors[1]) == Position::Gm;
  return length(call.tensors[byDestination ? 0 : 1], core);
}

Plan makePlan(const Scenario& scenario) { return Planner(scenario).finish(); }

}  // namespace kfcheck
