#include "harness/checks/rules/staging_rules.h"

#include <utility>

#include "harness/reference/copies.h"

namespace kfcheck {

uint64_t StagingRules::stagedBytes(TensorRef tensor) const {
  const uint64_t bytes = bytesOf(book_.plan.type(tensor), book_.plan.length(tensor, book_.core()));
  return book_.plan.position(tensor) == Position::Ub ? roundUp(bytes, kCopyBlockBytes) : 0;
}

// Nothing is staged there. Each run copies A and B afresh, and a bias only if it has just been set.
void StagingRules::checkInSsbuf(const Call& call, const Effect& effect) {
  if (call.op == Op::SetBias) {
    objects_[ordinal(call.object)].anew[ordinal(Role::Bias)] = true;
  } else if (const RequestPtr& request = effect.request; request && request->startsRun() && !request->fake) {
    const bool isAnew = std::exchange(objects_[ordinal(call.object)].anew[ordinal(Role::Bias)], false);
    if (request->asked.bias && stagedBytes(*request->asked.bias) != 0 && !isAnew) {
      book_.meetsShippedFault(
          std::nullopt, Check::C21, "anew",
          fmt::format("{} uses the bias in UB of an earlier run, which is not copied again.", book_.nameOf(call)));
    }
  }
}

void StagingRules::check(const Call& call, const Effect& effect) {
  if (book_.scenario.launch.usesSsbuf()) {
    checkInSsbuf(call, effect);
    return;
  }
  if (call.op == Op::SetTensorA || call.op == Op::SetTensorB || call.op == Op::SetBias) {
    Staged& staged = objects_[ordinal(call.object)];
    reserve(call, stagedBytes(call.tensors[0]));
    staged.bytes += stagedBytes(call.tensors[0]);
    staged.anew[ordinal(*specOf(call.op).tensors[0].role)] = true;
  } else if (call.op == Op::Init) {
    const uint64_t bytes = roundUp(sizeof(Tiling), kCacheLineBytes);
    reserve(call, bytes);
    send(bytes, Quirk::InitNotReleased);
  } else if (isDataCopy(call.op) && book_.plan.position(call.tensors[0]) == Position::Tscm &&
             stagedBytes(call.tensors[1]) != 0) {
    const ElementType type = book_.plan.type(call.tensors[1]);
    const uint64_t bytes =
        bytesOf(type, CopyShape(call, type, book_.plan.copiedElements(call, book_.core())).sourceElements());
    reserve(call, bytes);
    send(bytes, std::nullopt);
  } else if (effect.request) {
    checkRequest(call, *effect.request);
  }
  // An event stands for every earlier message of its ring.
  if (effect.request) {
    lastRequest_ = effect.request;
  }
  if (effect.await && effect.await->request == lastRequest_ && effect.await->results == lastRequest_->results) {
    inFlight_ = false;
  }
}

void StagingRules::checkRequest(const Call& call, const Request& request) {
  Staged& staged = objects_[ordinal(call.object)];
  const bool startsRun = request.startsRun();
  for (const Role role : {Role::A, Role::B, Role::Bias}) {
    const std::optional<TensorRef> tensor = request.asked.tensor(role);
    if (startsRun && !request.fake && tensor && stagedBytes(*tensor) != 0 && !staged.anew[ordinal(role)]) {
      book_.meetsShippedFault(
          std::nullopt, Check::C21, "anew",
          fmt::format("{} uses the staged copy of {} from an earlier run, which may be overwritten by now.",
                      book_.nameOf(call), spell(role)));
    }
  }
  const uint64_t result = request.output ? stagedBytes(*request.output) : 0;
  reserve(call, result);
  if (startsRun) {
    staged.anew = {};
    staged.runHoldsInputs = request.isSyncIterate() && staged.bytes != 0;
    // Its first result's release will cover whatever came before.
    unreleased_ = staged.runHoldsInputs && request.signature->c.position == Position::Ub ? 0 : unreleased_;
  }
  send(std::exchange(staged.bytes, 0) + result,
       staged.runHoldsInputs || request.fake ? std::optional(Quirk::SyncInputsNotReleased) : std::nullopt);
}

bool StagingRules::ShippedRing::reserve(uint64_t bytes, uint64_t ringBytes) {
  bool findsRoom = true;
  if (head + bytes >= ringBytes) {
    findsRoom = head >= tail && tail != 0;
    // A block as long as the whole lap before it is the one large block that gets through.
    tail = tail == head && bytes == tail ? 0 : tail;
    head = 0;
  }
  findsRoom = findsRoom && (head >= tail || head + bytes < tail);
  head += bytes;
  return findsRoom;
}

void StagingRules::reserve(const Call& call, uint64_t bytes) {
  if (bytes == 0) {
    return;
  }
  findsNoRoom_ = !ring_.reserve(bytes, book_.limits.stagingBytes) || findsNoRoom_;
  stagedBehindUnawaited_ = stagedBehindUnawaited_ || inFlight_;
  total_ += bytes;
  for (size_t other = 0; other < objects_.size(); ++other) {
    if (objects_[other].bytes != 0 && (!specOf(call.op).onObject() || other != ordinal(call.object))) {
      book_.meetsShippedFault(
          std::nullopt, Check::C21, "order",
          fmt::format("{} stages data before {} has sent what it staged. One release frees everything before it.",
                      book_.nameOf(call), book_.scenario.objects[other].name));
    }
  }
}

void StagingRules::send(uint64_t bytes, std::optional<Quirk> keptFor) {
  const uint64_t ring = book_.limits.stagingBytes;
  if (bytes > ring) {
    book_.broken(Check::C21, "ring",
                 fmt::format("One message stages {} bytes, and the staging ring has {}.", bytes, ring));
  }
  if (!book_.shipped() || bytes == 0) {
    return;
  }
  ring_.tail = ring_.head;
  inFlight_ = true;
  if (2 * bytes >= ring && !oversized_) {
    oversized_ = {book_.place, bytes};
  }
  unreleased_ = keptFor ? unreleased_ + bytes : 0;
  if (unreleased_ >= ring) {
    book_.meetsShippedFault(
        keptFor, Check::C22, keptFor == Quirk::InitNotReleased ? "Init" : "inputs",
        fmt::format("By this call, {} bytes have been staged with no release to rely on, and the staging ring has {}.",
                    unreleased_, ring));
  }
}

// A large block can only go wrong at a wrap. There it either finds no room, or its release word cannot be told from
// that of the block before, which matters only if that one may still be in use.
void StagingRules::finish() {
  if (oversized_ && (findsNoRoom_ || stagedBehindUnawaited_)) {
    book_.place = oversized_->first;
    book_.meetsShippedFault(
        Quirk::WrapNeverFindsRoom, Check::C21, "size",
        fmt::format("One message stages {} bytes. The shipped client can wrap only with less than {}, half the ring.",
                    oversized_->second, book_.limits.stagingBytes / 2),
        total_ >= book_.limits.stagingBytes ? Severity::Error : Severity::Warning);
  }
}

}  // namespace kfcheck
