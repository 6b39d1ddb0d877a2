#include "harness/kernel/matmul/result_watch.h"

namespace kfcheck::kernel {
namespace {

/// What the reference computes for one core, in multiply-adds.
constexpr int64_t kMostReferenceWork = int64_t{1} << 30;
constexpr int kHf32ControlBit = 46;

}  // namespace

void countUnchecked(Issuer& core, std::string reason, int64_t results) {
  core.issue(CorePipe::Scalar, [&](Datapath& path) { path.products().unchecked[std::move(reason)] += results; });
}

TensorSource ResultWatch::sourceOf(TensorId id) const {
  return {tensors_.startOf(id), static_cast<int64_t>(plan_.instances[ordinal(id)].bytes())};
}

RecordedRequestPtr ResultWatch::describe(const Issuer& core, const RequestPtr& request) const {
  RecordedRequest recorded{.request = request,
                           .chip = core.chip(),
                           .mayUseHf32 = setsHf32_ || bitField(core.control, kHf32ControlBit, 1) != 0};
  for (const Role role : {Role::A, Role::B, Role::C, Role::Bias, Role::Quant}) {
    if (const std::optional<TensorRef> tensor = role == Role::C ? request->output : request->asked.tensor(role)) {
      TensorSource& source = recorded.tensors[ordinal(role)].emplace(sourceOf(tensor->id));
      source.copy = objects_[ordinal(request->object)].staged[ordinal(role)];
      if (source.start.space == Space::Ub && core.id() == CoreId::Aic) {
        source.start.owner = CoreId::Aiv0;
      }
    }
  }
  return std::make_shared<const RecordedRequest>(std::move(recorded));
}

bool ResultWatch::readsL1(const Request& request) const {
  return std::any_of(kInputRoles.begin(), kInputRoles.end(), [&](Role role) {
    const std::optional<TensorRef> tensor = request.asked.tensor(role);
    return tensor && plan_.position(*tensor) == Position::Tscm;
  });
}

std::string ResultWatch::doubtAbout(const MatmulObject& object, const Request& request) const {
  const Signature& types = object.signature;
  const bool usesSsbuf = object.usesSsbuf;
  const Position output = request.output ? plan_.position(*request.output) : Position::Gm;
  if (!object.doubt.empty()) {
    return object.doubt;
  }
  if (request.write.atomic != Atomic::Store) {
    return "it is written atomically, and other cores may write there too";
  }
  if (request.isBatch() && summedProducts(*request.asked.tiling) > 1) {
    return "the batch sums its G axis";
  }
  if (types.quantises() != (request.asked.quantMode != QuantMode::Off)) {
    return "the reference lacks this quantisation";
  }
  if (request.function != Function::IterateAll &&
      (types.config.isOuterProduct() || types.config.base == ConfigTemplate::SpecialMdl)) {
    return "Iterate makes several tiles at a time";
  }
  if (output != Position::Gm &&
      (!object.isClient || (usesSsbuf && (output == Position::Tscm || types.sharesBothInputs())))) {
    return "the cube core writes it to a buffer that the reference cannot watch";
  }
  // The cube core copies into L1 when it comes to that message, so a vector core cannot tell when an input is there.
  const bool readsLate = object.isClient && (readsL1(request) || (usesSsbuf && types.stagesInputs()));
  if (readsLate && (request.partialSum || (request.asynchronous && request.computes()))) {
    return "its input on the chip may be replaced before it is awaited";
  }
  return {};
}

void ResultWatch::onCall(Issuer& core, const MatmulObject& object, const Call& call, const Effect& effect) {
  setsHf32_ = setsHf32_ || (call.op == Op::SetHf32 && call.hf32().enabled);
  if (effect.request && !effect.request->fake) {
    predict(core, object, effect.request);
  }
}

void ResultWatch::predict(Issuer& core, const MatmulObject& object, const RequestPtr& request) {
  ObjectState& state = objects_[ordinal(request->object)];
  const RecordedRequestPtr recorded = describe(core, request);
  const std::string doubt = request->asked.tiling ? doubtAbout(object, *request) : "";
  state.doubt = request->computes() && (!request->partialSum || !doubt.empty()) ? doubt : state.doubt;
  Pending pending{.request = request, .written = {INT64_MAX, 0}};
  std::vector<std::shared_ptr<Product>> products;
  for (int64_t index = 0; index < request->results; ++index) {
    auto result = std::make_shared<Result>(recorded);
    bool hasOutput = false;
    bool isComputed = true;
    forEachPiece(*request, index, [&](Piece piece) {
      if (std::optional<Region>& output = piece.regions[ordinal(Role::C)]; output && object.splitsChannels) {
        output->placement = {output->placement.origin, 0, kFractalSide / 2, request->asked.org.m};
      }
      if (piece.computes) {
        work_ += capped(capped(piece.tile.height, piece.tile.width), piece.depth);
        const bool continues = request->partialSum && !request->isBatch();
        const bool canCompute = work_ <= kMostReferenceWork && (!continues || state.held);
        state.held =
            canCompute ? std::make_shared<Product>(recorded, piece, continues ? state.held : nullptr) : nullptr;
        products.push_back(state.held);
      }
      if (const std::optional<Region>& output = piece[Role::C]) {
        hasOutput = true;
        isComputed = isComputed && state.held;
        result->add(piece, state.held);
        pending.written = {
            std::min(pending.written.begin, output->placement.at(output->window.row, output->window.column)),
            std::max(pending.written.end, output->end())};
      }
    });
    result->castDoubt(doubt.empty() ? state.doubt : doubt);
    if (request->output && !(hasOutput && isComputed)) {
      countUnchecked(core, work_ > kMostReferenceWork ? "the core's products are too large for the reference"
                                                      : "the calls describe no product that the reference can follow");
    }
    pending.results.push_back(hasOutput && isComputed ? result : nullptr);
    if (pending.results.back() && result->isAtomic()) {
      core.issue(object.isClient ? CorePipe::Mte3 : CorePipe::Fix,
                 [result](Datapath& path) { result->keepOldValues(path); });
    }
  }
  // A client's inputs are ready when its MTE3 posts the message, and the engine's when it starts to load them.
  std::erase(products, nullptr);
  if (!products.empty() && !(object.isClient && readsL1(*request))) {
    const CorePipe load = readsL1(*request) ? CorePipe::Mte1 : CorePipe::Mte2;
    core.issue(object.isClient ? CorePipe::Mte3 : load, [products](Datapath& path) {
      for (const std::shared_ptr<Product>& product : products) {
        product->compute(path);
      }
    });
  }
  if (request->output) {
    if (object.isClient && plan_.position(*request->output) == Position::Gm) {
      noteOverwrites(pending);
    }
    pending_.push_back(std::move(pending));
  }
}

void ResultWatch::noteOverwrites(const Pending& later) {
  for (const Pending& earlier : pending_) {
    if (earlier.request->output->id != later.request->output->id || earlier.written.begin >= later.written.end ||
        later.written.begin >= earlier.written.end) {
      continue;
    }
    for (const std::shared_ptr<Result>& result : earlier.results) {
      if (result) {
        result->castDoubt("a later call writes there before it is awaited");
      }
    }
  }
}

void ResultWatch::onReturn(Issuer& core, const MatmulObject& object, const Call& call, const Effect& effect) {
  const CallSpec& spec = specOf(call.op);
  if (kindOf(call.op) == CallKind::Setter && !spec.tensors.empty() && spec.tensors[0].role != Role::C) {
    auto& staged = objects_[ordinal(call.object)].staged[ordinal(*spec.tensors[0].role)];
    staged.reset();
    if (object.isClient && !object.usesSsbuf && plan_.position(call.tensors[0]) == Position::Ub) {
      staged = std::make_shared<std::vector<std::byte>>();
      // Later work could overwrite the tensor as soon as the client's own copy is done.
      core.issueAndWait(CorePipe::Mte3, [&](Datapath& path) {
        const std::span<const std::byte> bytes = sourceOf(call.tensors[0].id).read(path);
        staged->assign(bytes.begin(), bytes.end());
      });
    }
  }
  if (effect.await) {
    settle(core, object, *effect.await);
  }
}

void ResultWatch::settle(Issuer& core, const MatmulObject& object, const Effect::Await& await) {
  std::vector<std::shared_ptr<Result>> due;
  for (Pending& pending : pending_) {
    // The cube core serves a ring in order, so this wait also covers the earlier requests that nothing answers.
    const bool isCovered =
        pending.request->number < await.request->number && pending.request->answer == Request::Answer::Never;
    size_t ready = isCovered ? pending.results.size() : 0;
    if (pending.request == await.request) {
      ready = std::min(pending.results.size(), static_cast<size_t>(await.results));
    }
    for (; pending.awaited < ready; ++pending.awaited) {
      due.push_back(pending.results[pending.awaited]);
    }
  }
  std::erase(due, nullptr);
  const Work work = [due, report = report_](Datapath& path) {
    for (const std::shared_ptr<Result>& result : due) {
      if (std::optional<Finding> finding = result->settle(path)) {
        report(path, std::move(*finding));
      }
    }
  };
  const bool isInUb = await.request->output && plan_.position(*await.request->output) == Position::Ub;
  if (!object.isClient) {
    core.issue(CorePipe::Fix, work);
  } else if (object.usesSsbuf) {
    // There the client waits on the pipe that will use the result.
    core.issue(isInUb ? CorePipe::Vector : CorePipe::Mte2, work);
  } else if (isInUb) {
    // The client has already let the vector unit go on after its copy, so no more work must be issued before this.
    core.issueAndWait(CorePipe::Mte2, work);
  } else {
    core.issue(CorePipe::Scalar, work);
  }
  std::erase_if(pending_, [](const Pending& pending) {
    return std::all_of(pending.results.rbegin(), pending.results.rend(),
                       [](const auto& result) { return !result || result->isSettled(); });
  });
}

void ResultWatch::finish(Issuer& core) {
  for (const Pending& pending : pending_) {
    const auto rest = std::span(pending.results).subspan(pending.awaited);
    if (const int64_t count = std::ssize(rest) - std::count(rest.begin(), rest.end(), nullptr); count != 0) {
      countUnchecked(core, "the kernel does not wait for it", count);
    }
  }
}

}  // namespace kfcheck::kernel
