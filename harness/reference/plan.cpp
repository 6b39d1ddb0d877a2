#include "harness/reference/plan.h"

#include <fmt/core.h>

#include <set>

#include "harness/reference/copies.h"
#include "harness/reference/declared_data.h"
#include "harness/reference/local_workspace.h"
#include "harness/reference/pieces.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"
#include "model/matmul/engine.h"

namespace kfcheck {
namespace {

using Initial = TensorInstance::Initial;

class Planner {
 public:
  Planner(const Scenario& scenario, Dialect dialect) : scenario_(scenario) {
    plan_.dialect = dialect;
    plan_.types = inferTensorTypes(scenario, dialect);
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
    requireFileSizes();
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

  /// The elements of a tensor that its uses reach, and those of the whole matrix that they are part of.
  struct Extents {
    int64_t needed = 0;
    int64_t whole = 0;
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
    Intent intent(scenario_, plan_.types.positions, core, plan_.dialect);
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
    extents_.emplace_back();
  }

  /// A large file is not copied if it can be used as it is.
  [[nodiscard]] SharedBytes bytesOfContents(const TensorDecl& declared, const ElementCodec& codec) const {
    if (const std::optional<std::span<const std::byte>> given = contentsAsTheyLie(scenario_, declared, codec)) {
      return {declared.contents, *given};
    }
    const auto converted = std::make_shared<const std::vector<std::byte>>(encodeContents(scenario_, declared, codec));
    return {converted, *converted};
  }

  void takeContents(const TensorDecl& declared, TensorInstance& instance) {
    auto& encoded = contents_[ordinal(instance.id)];
    if (!encoded) {
      encoded = bytesOfContents(declared, ElementCodec::of(instance.type));
    }
    const int64_t given = declared.contents->count(bitsOf(instance.type));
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
        fail(call.line, "an offset in a tensor of 4-bit elements must be even");
      }
      if (isReadOrWrite(call.op) && call[Param::Count] != 0) {
        need(tensor.id, tensor.offset + call[Param::Count]);
        addWork(capped(call[Param::Count], 2));
      } else if (plan_.position(tensor) == Position::Ub || isReadOrWrite(call.op)) {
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
      const bool byDestination = plan_.position(to) != Position::Gm || plan_.position(from) == Position::Gm;
      link(byDestination ? to : from, byDestination ? from : to);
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
    if (const std::optional<TensorRef> room = request.asked.localWorkspace) {
      need(room->id, room->offset + ceilDiv(capped(localWorkspaceBytes(request), 8), bitsOf(plan_.type(*room))));
    }
    // Packed tiles take a whole tile's room each, and are fetched at that size.
    if (request.output && request.write.sequential && !request.isBatch() && request.asked.hasTiles() && !request.fake) {
      const int64_t tiles = request.function == Function::GetTensorC ? 1 : std::ssize(*request.tiles);
      need(request.output->id, request.output->offset + capped(tiles, wholeTile(request)));
    }
  }

  void noteInputFile(const Request& request, Role role, const Region& region) {
    int64_t& whole = extents_[plan_.indexOf(region.tensor(), core_)].whole;
    const OrgShape org = request.asked.org;
    if (isScale(role)) {
      const int64_t pairs = ceilDiv<int64_t>(role == Role::ScaleA ? org.ka : org.kb, kScalePairDepth);
      whole = std::max(whole, 2 * pairs * (role == Role::ScaleA ? org.m : org.n));
      return;
    }
    if (role != Role::A && role != Role::B) {
      whole = std::max(whole, role == Role::C ? int64_t{org.m} * org.n : org.n);
      return;
    }
    const int64_t elements = role == Role::A ? int64_t{org.m} * org.ka : int64_t{org.kb} * org.n;
    whole = std::max(whole, elements);
    if (const int64_t pitch = region.placement.pitch;
        pitch != 0 && !request.isBatch() && plan_.position(region.placement.origin) == Position::Gm) {
      requireShape(scenario_, scenario_.tensor(region.tensor()), {elements / pitch, pitch});
    }
  }

  void notePiece(const Request& request, const Piece& piece) {
    for (size_t role = 0; role < kRoleCount; ++role) {
      if (const std::optional<Region>& region = piece.regions[role]) {
        need(region->tensor(), region->end());
        if (contents_[ordinal(region->tensor())]) {
          noteInputFile(request, static_cast<Role>(role), *region);
        }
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
      // A release fetches a loop's matrices whole, whatever the tail.
      if (piece[Role::C] && request.isBatch() && piece[Role::C]->placement.blockWidth == 0) {
        const Shape single = Shape::of(*request.asked.tiling);
        need(delivery.ub.id, piece[Role::C]->placement.at(single.m - 1, single.n) + shift);
        need(delivery.ub.id, delivery.ub.offset + capped(request.counts.products(), int64_t{single.m} * single.n));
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

  void need(TensorId id, int64_t elements) {
    const size_t index = plan_.indexOf(id, core_);
    extents_[index].needed = std::max(extents_[index].needed, elements);
    grow(plan_.instances[index], elements);
  }

  // Each core may use its own part of a file, so it is the larger need that counts.
  void requireFileSizes() const {
    for (size_t id = 0; id < contents_.size(); ++id) {
      Extents both;
      for (const size_t index : plan_.instanceOf[id]) {
        if (index != Plan::kUnused) {
          both = {std::max(both.needed, extents_[index].needed), std::max(both.whole, extents_[index].whole)};
        }
      }
      requireRawSize(scenario_, scenario_.tensors[id], plan_.types.elements[id],
                     std::array{both.needed, capped(both.whole, 1)});
    }
  }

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
  std::vector<std::optional<SharedBytes>> contents_;
  std::vector<bool> used_;
  std::vector<Extents> extents_;
  std::set<WholeCopy> copies_;
  /// A tensor for each time that one is moved or looked at whole.
  std::vector<size_t> moved_;
  std::vector<Range> pinned_;
  CoreId core_ = CoreId::Aiv0;
  int line_ = 0;
};

}  // namespace

int64_t Plan::coveredElements(const Call& call, CoreId core) const {
  const int64_t rest = length(call.tensors[0], core);
  return call[Param::Count] != 0 ? std::min(call[Param::Count], rest) : rest;
}

int64_t Plan::copiedElements(const Call& call, CoreId core) const {
  if (call.op == Op::DataCopy && call[Param::Count] != 0) {
    return call[Param::Count];
  }
  const bool byDestination = position(call.tensors[0]) != Position::Gm || position(call.tensors[1]) == Position::Gm;
  return length(call.tensors[byDestination ? 0 : 1], core);
}

Plan makePlan(const Scenario& scenario, Dialect dialect) { return Planner(scenario, dialect).finish(); }

}  // namespace kfcheck
