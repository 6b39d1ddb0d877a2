// When the oracle looks, and at what.
#include "harness/reference/oracle.h"

#include <algorithm>

#include "harness/reference/copies.h"
#include "model/matmul/l1_inputs.h"

namespace kfcheck {

Oracle::Oracle(const TensorStore& store, const Launch& launch)
    : store_(store),
      plan_(store.plan()),
      chip_(launch.chip),
      usesSsbuf_(launch.usesSsbuf()),
      lastWriter_(plan_.instances.size()) {
  for (size_t i = 0; i < plan_.instances.size(); ++i) {
    const TensorInstance& tensor = plan_.instances[i];
    expected_.emplace_back(tensor, store.bytes(i));
    claims_.emplace_back(tensor.elements);
  }
  for (CoreState& core : cores_) {
    core.objects.resize(plan_.settersUsed.size());
  }
}

void Oracle::onCall(CoreId core, const Call& call, const Effect& effect) {
  const TensorRef first = call.tensors[0];
  if (effect.request) {
    onRequest(core, effect.request);
  } else if (call.op == Op::SetHf32) {
    cores_[ordinal(core)].hf32 = call.hf32();
  } else if (call.op == Op::Read) {
    read(core, first, plan_.coveredElements(call, core));
  } else if (call.op == Op::Write) {
    prepareToOverwrite(core, first, plan_.coveredElements(call, core));
  } else if (isDataCopy(call.op) || isSetWithCopy(call.op)) {
    predictCopy(core, call, effect.number);
  } else if (call.op == Op::SetTensorA || call.op == Op::SetTensorB || call.op == Op::SetBias) {
    takeInput(core, call.object, *specOf(call.op).tensors[0].role, first);
  }
}

void Oracle::takeInput(CoreId core, InstanceId object, Role role, TensorRef tensor) {
  const std::span<const std::byte> bytes = expected_[plan_.indexOf(tensor.id, core)].bytes();
  stateOf(core, object)
      .staged[ordinal(role)]
      .assign(bytes.begin(), plan_.position(tensor) == Position::Ub ? bytes.end() : bytes.begin());
}

void Oracle::onRequest(CoreId core, const RequestPtr& request) {
  for (const Role role : kL1InputRoles) {
    if (const std::optional<TensorRef> tensor = request->asked.tensor(role);
        tensor && usesSsbuf_ && request->startsRun()) {
      takeInput(core, request->object, role, *tensor);
    }
  }
  // On the GM transport a joint run waits for both cores, so until its call aiv1 may still write an input or read C.
  CoreState& leader = cores_[ordinal(CoreId::Aiv0)];
  if (core == CoreId::Aiv0 && !usesSsbuf_ && request->jointRun &&
      *request->jointRun >= cores_[ordinal(CoreId::Aiv1)].sharedTurns.size()) {
    heldBack_.push_back({request, leader.hf32, stateOf(core, request->object).staged});
    return;
  }
  predict(core, request);
  if (core == CoreId::Aiv1 && request->jointRun && !heldBack_.empty()) {
    HeldBack& held = heldBack_.front();
    const auto swapSettings = [&] {
      std::swap(held.hf32, leader.hf32);
      std::swap(held.staged, stateOf(CoreId::Aiv0, held.request->object).staged);
    };
    swapSettings();
    predict(CoreId::Aiv0, held.request);
    swapSettings();
    heldBack_.pop_front();
  }
}

void Oracle::onReturn(CoreId core, const Call& call, const Effect& effect) {
  if (effect.await) {
    complete(core, *effect.await);
    if (effect.await->request->followsSibling) {
      completeSiblingsTurn(effect.await->request);
    }
  }
  if (effect.delivery) {
    deliver(core, *effect.delivery);
  }
  // A run may leave anything in the local workspace.
  if (const RequestPtr& request = effect.request; request && request->asked.localWorkspace && usesSsbuf_) {
    adopt(core, *request->asked.localWorkspace, plan_.length(*request->asked.localWorkspace, core));
  }
  if (call.op == Op::Write) {
    adopt(core, call.tensors[0], plan_.coveredElements(call, core));
  }
}

void Oracle::complete(CoreId core, const Effect::Await& await) {
  std::deque<Unfinished>& unfinished = cores_[ordinal(core)].unfinished;
  while (!unfinished.empty() && unfinished.front().number <= await.request->number) {
    Unfinished& claim = unfinished.front();
    const int64_t all = claim.request ? claim.request->results : 0;
    const int64_t results = claim.request == await.request ? await.results : all;
    completeResults(core, claim, results, core);
    if (results < all) {
      return;
    }
    release(core, claim);
    unfinished.pop_front();
  }
}

void Oracle::completeSiblingsTurn(const RequestPtr& follower) {
  const std::vector<RequestPtr>& own = cores_[ordinal(CoreId::Aiv1)].sharedTurns;
  const std::vector<RequestPtr>& led = cores_[ordinal(CoreId::Aiv0)].sharedTurns;
  const auto turn = static_cast<size_t>(std::find(own.rbegin(), own.rend(), follower).base() - own.begin()) - 1;
  if (turn < led.size()) {
    complete(CoreId::Aiv0, {led[turn], led[turn]->results});
  }
}

void Oracle::completeResults(CoreId core, Unfinished& claim, int64_t results, std::optional<CoreId> looker) {
  for (; claim.resultsDone < results; ++claim.resultsDone) {
    if (claim.request->output && !claim.request->fake) {
      const bool followed =
          !std::binary_search(claim.resultsNotFollowed.begin(), claim.resultsNotFollowed.end(), claim.resultsDone);
      ++(followed ? resultsCompared_ : resultsNotFollowed_);
    }
    forEachPiece(*claim.request, claim.resultsDone, [&](const Piece& piece) {
      const std::optional<Region>& output = piece[Role::C];
      if (!output) {
        return;
      }
      const size_t instance = plan_.indexOf(output->tensor(), core);
      forEachRunInside(
          instance, output->placement, output->touched, [&](int64_t, int64_t, int64_t first, int64_t count) {
            claims_[instance].write(core, first, count, -1);
            compareIdle({.instance = instance, .element = first, .request = claim.request.get(), .core = looker},
                        count);
          });
    });
  }
}

void Oracle::release(CoreId core, const Unfinished& claim) {
  for (const size_t input : claim.inputs) {
    claims_[input].read(-1);
  }
  if (claim.copiedTo) {
    claims_[*claim.copiedTo].copy(core, -1);
  }
}

// The copy into UB has the tensor's full length. Only the result's own elements mean anything.
void Oracle::deliver(CoreId core, const Effect::Delivery& delivery) {
  const size_t ub = plan_.indexOf(delivery.ub.id, core);
  if (delivery.request && delivery.source) {
    const Request& request = *delivery.request;
    const size_t source = plan_.indexOf(delivery.source->id, core);
    const bool padded =
        request.write.sequential && !request.isBatch() && request.signature->c.format == Format::NdAlign;
    forEachPiece(request, delivery.result, [&](const Piece& piece) {
      const Region& output = *piece[Role::C];
      const int64_t padding =
          padded ? roundUp(piece.tile.width, elementsPerBlock(expected_[ub].type())) - piece.tile.width : 0;
      forEachRunInside(source, output.placement, output.window,
                       [&](int64_t row, int64_t, int64_t first, int64_t count) {
                         const int64_t arrives = delivery.ub.offset + first - delivery.source->offset + row * padding;
                         if (arrives < delivery.ub.offset || arrives + count > expected_[ub].elements()) {
                           return;
                         }
                         for (int64_t i = 0; i < count; ++i) {
                           expected_[ub].write(arrives + i, expected_[source].at(first + i), Atomic::Store);
                         }
                         compare({.instance = ub, .element = arrives, .request = &request, .core = core}, count);
                       });
    });
  }
  adopt(core, delivery.ub, plan_.length(delivery.ub, core));
}

void Oracle::read(CoreId core, TensorRef tensor, int64_t count) {
  const size_t instance = plan_.indexOf(tensor.id, core);
  if (count <= 0) {
    return;
  }
  if (claims_[instance].isBusy(tensor.offset, count)) {
    raced({Race::Kind::ReadsUnfinishedOutput, instance, core});
  }
  compare({.instance = instance, .element = tensor.offset, .request = lastWriter_[instance].get(), .core = core},
          count);
}

bool Oracle::isBeingRead(size_t instance, int64_t first, int64_t count) const {
  if (!claims_[instance].isRead()) {
    return false;
  }
  return std::any_of(kVectorCores.begin(), kVectorCores.end(), [&](CoreId core) {
    const std::deque<Unfinished>& unfinished = cores_[ordinal(core)].unfinished;
    return std::any_of(unfinished.begin(), unfinished.end(),
                       [&](const Unfinished& claim) { return reads(core, claim, instance, first, count); });
  });
}

bool Oracle::reads(CoreId core, const Unfinished& claim, size_t instance, int64_t first, int64_t count) const {
  if (std::find(claim.inputs.begin(), claim.inputs.end(), instance) == claim.inputs.end()) {
    return false;
  }
  if (!claim.request) {
    return claim.firstCopied < first + count && first < claim.endCopied;
  }
  bool overlaps = false;
  for (int64_t result = 0; result < claim.request->results && !overlaps; ++result) {
    forEachPiece(*claim.request, result, [&](const Piece& piece) {
      for (const Role role : kInputRoles) {
        if (piece[role] && plan_.indexOf(piece[role]->tensor(), core) == instance) {
          forEachRunInside(instance, piece[role]->placement, piece[role]->window,
                           [&](int64_t, int64_t, int64_t begin, int64_t length) {
                             overlaps = overlaps || (begin < first + count && first < begin + length);
                           });
        }
      }
    });
  }
  return overlaps;
}

void Oracle::prepareToOverwrite(CoreId core, TensorRef tensor, int64_t count) {
  const size_t instance = plan_.indexOf(tensor.id, core);
  if (count > 0 && isBeingRead(instance, tensor.offset, count)) {
    raced({Race::Kind::OverwritesInput, instance, core});
  } else if (count > 0 && claims_[instance].isBusy(tensor.offset, count)) {
    raced({Race::Kind::OverwritesOutput, instance, core});
  }
}

void Oracle::adopt(CoreId core, TensorRef tensor, int64_t count) {
  const size_t instance = plan_.indexOf(tensor.id, core);
  expected_[instance].adopt(store_.look(instance, tensor.offset, count), tensor.offset, count);
}

void Oracle::compare(Discrepancy where, int64_t count) {
  const ExpectedTensor& expected = expected_[where.instance];
  const std::span<const std::byte> actual = store_.look(where.instance, where.element, count);
  if (const std::optional<int64_t> wrong = expected.firstMismatch(actual, where.element, count)) {
    where.element = *wrong;
    where.actual = valueOf(expected.type(), loadBits(actual, expected.type(), *wrong));
    where.expected = expected.at(*wrong);
    differs(where);
  }
}

/// Compares the elements that no unfinished request is going to change, and then takes them as they are.
void Oracle::compareIdle(const Discrepancy& where, int64_t count) {
  const TensorClaims& claims = claims_[where.instance];
  const bool allIdle = !claims.isBusy(where.element, count);
  const int64_t step = allIdle ? count : 1;
  Discrepancy part = where;
  for (; part.element < where.element + count; part.element += step) {
    if (allIdle || !claims.isBusy(part.element, 1)) {
      compare(part, step);
      expected_[where.instance].adopt(store_.bytes(where.instance), part.element, step);
    }
  }
}

void Oracle::finish(bool completed) {
  for (const CoreId core : kVectorCores) {
    std::deque<Unfinished>& unfinished = cores_[ordinal(core)].unfinished;
    for (; completed && !unfinished.empty(); unfinished.pop_front()) {
      Unfinished& claim = unfinished.front();
      completeResults(core, claim, claim.request ? claim.request->results : 0, std::nullopt);
      release(core, claim);
    }
  }
  for (size_t instance = 0; instance < expected_.size(); ++instance) {
    // A core that hangs may be in the middle of a copy into UB.
    if (completed || plan_.instances[instance].position != Position::Ub) {
      compareIdle({.instance = instance}, expected_[instance].elements());
    }
  }
}

}  // namespace kfcheck
