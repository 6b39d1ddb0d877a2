// Which fields lie in which cache line. Receiving refreshes the first line of a slot, and the second may hold anything
// until the service refreshes it. So a field may move to either line, as long as the engine still gets its value.
// This is about the service header alone: the model reads every field through SlotReader, which refreshes as needed.
#include "properties/proofs/obligations/targets/service.h"

#if KFCHECK_SERVICE_HEADER
namespace kfcheck::obligations {
namespace {

using enum ElementType;

class StaleSlot final : public CountingEngine {
 public:
  static constexpr size_t kLineWords = kCacheLineBytes / sizeof(uint64_t);

  explicit StaleSlot(Function function) : CountingEngine(1) {
    request.function = function;
    request.a = anyAddress("aAddr");
    request.b = anyAddress("bAddr");
    request.bias = anyAddress("biasAddr");
    request.c = anyAddress("cAddr");
    fillMessage(posted, request);
  }

  /// Stores any value of a range in a field, and expects the engine to get it as an argument of a call.
  template <class Store>
  void send(Call call, const char* name, uint64_t most, Store store) {
    const uint64_t value = any(name, 1, most);
    store(value);
    expected_[call][sent_[call]++] = value;
  }

  template <Types Given>
  void serve(const RequestFields* next = nullptr) {
    constexpr const char* kNames[kLineWords] = {"stale word 0", "stale word 1", "stale word 2", "stale word 3",
                                                "stale word 4", "stale word 5", "stale word 6", "stale word 7"};
    describeTypes(Given);
    __builtin_memcpy(&cached_, &posted, sizeof cached_);
    for (size_t word = kLineWords; word < 2 * kLineWords && word < sizeof cached_ / sizeof(uint64_t); ++word) {
      reinterpret_cast<uint64_t*>(&cached_)[word] = any(kNames[word - kLineWords], 0, ~uint64_t{0});
    }
    Tiling tiling = smallTiling();
    loopsTurnAtMost(1);
    serveMessage<Given>(tiling, request, cached_, next);
    for (size_t call = 0; call < kCalls; ++call) {
      for (size_t argument = 0; argument < sent_[call]; ++argument) {
        requireSent(got_[call][argument], expected_[call][argument]);
      }
    }
  }

  void refreshedAll() override { __builtin_memcpy(&cached_, &posted, sizeof cached_); }
  void refreshed(uint64_t address) override {
    if (address - reinterpret_cast<uint64_t>(&cached_) - kCacheLineBytes < kCacheLineBytes) {
      refreshedAll();
    }
  }
  void input(Operand operand, const hook::View& view) override {
    requireSent(view.address, operand == Operand::A ? request.a : operand == Operand::B ? request.b : request.bias);
  }
  void output(const hook::View& view, bool /*sequential*/) override { requireSent(view.address, request.c); }
  void numbers(uint64_t call, std::initializer_list<uint64_t> values) override {
    __builtin_memcpy(got_[call], values.begin(), values.size() * sizeof(uint64_t));
  }

  RequestFields request;
  queue::Message posted;

 private:
  static constexpr size_t kMaxArguments = 5;

  static void requireSent(uint64_t got, uint64_t sent) {
    requireEqual(got, sent, Check::IterateSettingLost, "the engine gets each value whole, and from a fresh line");
  }

  alignas(kCacheLineBytes) queue::Message cached_;
  size_t sent_[kCalls] = {};
  uint64_t expected_[kCalls][kMaxArguments] = {};
  uint64_t got_[kCalls][kMaxArguments] = {};
};

#define KFCHECK_SEND(call, member, most) \
  slot.send(Observer::call, #member, most, [&](uint64_t value) { slot.posted.member = value; })

void sendTail(StaleSlot& slot) {
  slot.posted.body.setTail = 1;
  KFCHECK_SEND(kTail, body.singleM, kInt32Max);
  KFCHECK_SEND(kTail, body.singleN, kInt32Max);
  KFCHECK_SEND(kTail, body.singleK, kInt32Max);
}

void sendOrgShape(StaleSlot& slot) {
  KFCHECK_SEND(kOrgShape, orgShape.orgM, kInt32Max);
  KFCHECK_SEND(kOrgShape, orgShape.orgN, kInt32Max);
  KFCHECK_SEND(kOrgShape, orgShape.orgKa, kInt32Max);
  KFCHECK_SEND(kOrgShape, orgShape.orgKb, kInt32Max);
  KFCHECK_SEND(kOrgShape, orgShape.orgKc, kInt32Max);
}

}  // namespace

OBLIGATION(fieldsOfIterate, "fields.iterate",
           "IterateAll gets its fields, whatever the second cache line held before.") {
  StaleSlot slot(Function::IterateAll);
  sendTail(slot);
  KFCHECK_SEND(kOwnData, body.dataPtr, ~uint64_t{0});
  const uint64_t quantMode = choose("quantMode", 3);
  slot.posted.body.setQuant = quantMode != 0;
  slot.posted.body.quantMode = quantMode;
  if (quantMode == 0) {
    slot.serve<Types{}>();
    return;
  }
  quantMode == 1 ? KFCHECK_SEND(kQuantScalar, body.quantScalar, ~uint64_t{0})
                 : KFCHECK_SEND(kQuantVector, body.quantAddr, uint64_t{1} << 47);
  slot.serve<Types(Int8, Half, Int32)>();
}

OBLIGATION(fieldsOfBatch, "fields.batch", "So do IterateBatch and IterateNBatch.") {
  StaleSlot slot(eitherWay("IterateNBatch") ? Function::IterateNBatch : Function::IterateBatch);
  sendTail(slot);
  byConstruction("a batch has at most 2^20 matrices");
  KFCHECK_SEND(kCounts, body.batchA, 1 << 20);
  KFCHECK_SEND(kCounts, body.batchB, 1 << 20);
  KFCHECK_SEND(kStrides, body.matrixStrideA, UINT32_MAX);
  KFCHECK_SEND(kStrides, body.matrixStrideB, UINT32_MAX);
  slot.serve<Types{}.batched(Layout::Normal, Layout::Normal)>();
}

OBLIGATION(fieldsOfScalar, "fields.scalar", "A scalar A is copied out of its field whole, and no further.") {
  const bool batch = eitherWay("IterateNBatch");
  StaleSlot slot(batch ? Function::IterateNBatch : Function::IterateAll);
  KFCHECK_SEND(kScalarA, body.aAddr, UINT32_MAX);
  constexpr Types kTypes = Types(Float, Float, Float).scalarA();
  batch ? slot.serve<kTypes.batched(Layout::Normal, Layout::Normal)>() : slot.serve<kTypes>();
}

OBLIGATION(fieldsOfSetters, "fields.setters", "SetOrgShape and SetUserDefInfo get their fields.") {
  StaleSlot slot(eitherWay("SetUserDefInfo") ? Function::SetUserDefInfo : Function::SetOrgShape);
  if (slot.request.function == Function::SetUserDefInfo) {
    KFCHECK_SEND(kUserInfo, userDefInfo.tilingPtr, ~uint64_t{0});
  } else {
    sendOrgShape(slot);
  }
  slot.serve<Types{}>();
}

OBLIGATION(fieldsOfSharedShape, "fields.shared-shape",
           "A shared object keeps a core's org shape whole until its run.") {
  StaleSlot slot(Function::SetOrgShape);
  slot.request.core = choose("subBlockID", KFCHECK_RATIO);
  sendOrgShape(slot);
  RequestFields run = slot.request;
  run.function = Function::IterateAll;
  slot.serve<Types{}.with({.enableInit = false})>(&run);
}

}  // namespace kfcheck::obligations
#endif
