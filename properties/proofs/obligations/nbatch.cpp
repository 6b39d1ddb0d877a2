// The operands of each loop of IterateNBatch. The inputs are the factors of a valid call, and counts and sizes are
// their products: the solver copes with products far better than with "one divides the other".
#include "properties/proofs/obligations/targets/service.h"

namespace kfcheck::obligations {
namespace {

using enum ElementType;
using enum Layout;

// The sizes of the types differ in every way, so that a sizeof of the wrong one shows. NORMAL is first because its
// counterexamples need no room in L1.
constexpr Object kBatchObjects[] = {
#if !KFCHECK_RELEASE  // A release's client refuses an N-batch in this layout.
    kObject<Types(Half, Float, Half).batched(Normal, Normal)>,
#endif
    kObject<Types(Half, Half, Float).batched(Bngs1s2, Bngs1s2)>,
    kObject<Types(Int8, Int32, Int32).batched(Sbngd, Sbngd)>,
    kObject<Types(Float, Half, Float).batched(Bsngd, Bsngd)>,
    kObject<Types(Half, Float, Float).batched(Sbngd, Bngs1s2)>,
#if !KFCHECK_RELEASE
    kObject<Types(Half, Half, Float).batched(Normal, Normal).inputsIn(Position::Tscm)>,
#endif
#if KFCHECK_SWEEP
    kObject<Types(Bfloat16, Float, Half).batched(Sbngd, Bsngd)>,
    kObject<Types(Bfloat16, Bfloat16, Float).batched(Bsngd, Sbngd)>,
    kObject<Types(Float, Float, Half).batched(Bsngd, Bngs1s2)>,
    kObject<Types(Int8, Int32, Int32).batched(Bngs1s2, Bsngd)>,
    kObject<Types(Float, Bfloat16, Half).batched(Bngs1s2, Sbngd)>,
#endif
};

/// One operand as its layout describes it.
struct BatchTensor {
  OperandType type;
  uint64_t b, s, n, g, d;
  /// The matrices that one loop takes.
  uint64_t count;

  /// The offset in bytes of the first matrix of a loop, from the table of layouts.
  [[nodiscard]] uint64_t offset(uint64_t loop, uint64_t loopsPerB) const {
    if (type.layout == Bsngd) {
      return (loop / loopsPerB * s * n * g + loop % loopsPerB * count) * d * sizeOf(type);
    }
    return loop * count * (type.layout == Sbngd ? 1 : s) * d * sizeOf(type);
  }
};

class BatchCall final : public Observer {
 public:
  /// In BSNGD, `loopsPerB` loops make one b.
  BatchCall(const Object& object, bool splitsB) : object_(object), loops_(any("batchLoop", 1, kInt32Max)) {
    const Signature& types = object.types;
    describeTypes(types);
    const uint64_t m = any("singleCoreM", 1, kInt32Max);
    const uint64_t n = any("singleCoreN", 1, kInt32Max);
    const uint64_t k = any("singleCoreK", 1, kInt32Max);
    const uint64_t transposed = choose("transposed", KFCHECK_SWEEP ? 4 : 2);
    request_.transposeA = transposed == 1 || transposed == 2;
    request_.transposeB = transposed == 1 || transposed == 3;
    a_ = {.type = types.a, .s = request_.transposeA ? k : m, .d = request_.transposeA ? m : k};
    b_ = {.type = types.b, .s = request_.transposeB ? n : k, .d = request_.transposeB ? k : n};
    c_ = {.type = types.c, .s = m, .d = n};
    loopsPerB_ = splitsB ? any("loops per b", 2, kInt32Max) : 1;
    types.a.layout == Normal ? pickPlainAxes() : pickGroupedAxes();
    for (const BatchTensor* tensor : {&a_, &b_, &c_}) {
      productAtMost(kLargestTensorBytes, {tensor->b, tensor->n, tensor->g, tensor->s, tensor->d, sizeOf(tensor->type)},
                    "each tensor has at most 64 GiB");
    }
    fillTiling(k);
  }

  /// Where products of 32 bits suffice.
  void assumeRange() {
    inRange_ = true;
    productAtMost(UINT32_MAX, {a_.count, a_.d}, "batchA * ALayoutInfoD < 2^32");
    productAtMost(UINT32_MAX, {b_.count, b_.d}, "batchB * BLayoutInfoD < 2^32");
    productAtMost(kInt32Max, {products_, c_.d}, "max(batchA, batchB) * CLayoutInfoS2 < 2^31");
    productAtMost(kInt32Max, {c_.count, c_.d, sizeOf(c_.type), c_.type.layout == Sbngd ? 1 : c_.s},
                  "C advances by less than 2 GiB in a loop");
    productAtMost(UINT32_MAX, {loops_, c_.count, c_.d}, "bias has fewer than 2^32 elements");
    productAtMost(kInt32Max, {c_.s, c_.d}, "singleCoreM * singleCoreN < 2^31");
    if (kIsRelease) {
      for (const BatchTensor* tensor : {&a_, &b_, &c_}) {
        productAtMost(kInt32Max, {tensor->b, tensor->n, tensor->g, tensor->s, tensor->d},
                      "each tensor has fewer than 2^31 elements");
      }
    }
  }

  void check() {
    request_.a = anyAddress("aAddr");
    request_.b = anyAddress("bAddr");
    request_.bias = anyAddress("biasAddr");
    request_.c = anyAddress("cAddr");
    request_.batchA = a_.count;
    request_.batchB = b_.count;
    request_.loops = loops_;
    describeCall();
    loopsTurnAtMost(loops_);
    object_.serve(tiling_, request_);
    requireEqual(loop_, loops_, Check::IterateTileCount, "the engine is called once for each loop");
  }

  void input(Operand operand, const hook::View& view) override { inputs_[ordinal(operand)] = view.address; }

  void output(const hook::View& view, bool /*sequential*/) override {
    note("loop", loop_);
    requireEqual(inputs_[0] - request_.a, a_.offset(loop_, loopsPerB_), Check::ArithOffset,
                 "A has its layout's offset");
    requireEqual(inputs_[1] - request_.b, b_.offset(loop_, loopsPerB_), Check::ArithOffset,
                 "B has its layout's offset");
    requireEqual(inputs_[2] - request_.bias, loop_ * c_.count * c_.d * sizeOf(object_.types.bias), Check::ArithOffset,
                 "bias has its layout's offset");
    requireEqual(view.address - request_.c, c_.offset(loop_, loopsPerB_), Check::ArithOffset,
                 "C has its layout's offset");
    require(!inRange_ || view.bytes >= c_.s * c_.d * sizeOf(c_.type), Check::MemoryViewLength,
            "the view of C is as long as a matrix");
    ++loop_;
  }

 private:
  /// One input may have a multiple of the other's matrices. Returns the two factors.
  struct Broadcast {
    uint64_t a, b, larger;
  };
  /// A release divides by N * G in BSNGD, and the solver cannot follow a division by a product of unknowns.
  [[nodiscard]] uint64_t factorOfDivisor(const char* name, uint64_t least, uint64_t example) const {
    if (!kIsRelease || (a_.type.layout != Bsngd && c_.type.layout != Bsngd)) {
      return any(name, least, kInt32Max);
    }
    byConstruction("in BSNGD, a loop takes 3 heads, the smaller G is 2, and the other is 2 or 4");
    note(name, example);
    return example;
  }

  [[nodiscard]] Broadcast anyBroadcast() const {
    const uint64_t larger = choose("larger input", 3);
    const uint64_t ratio = larger == 0 ? 1 : factorOfDivisor("ratio of the counts", 2, 2);
    return {larger == 1 ? ratio : 1, larger == 2 ? ratio : 1, ratio};
  }

  void pickPlainAxes() {
    const Broadcast broadcast = anyBroadcast();
    const uint64_t smaller = any("smaller count", 1, kInt32Max);
    const auto setAxes = [&](BatchTensor& tensor, uint64_t factor) {
      tensor.count = productAtMost(kInt32Max, {smaller, factor});
      tensor.b = productAtMost(kInt32Max, {loops_, tensor.count});
      tensor.n = tensor.g = 1;
    };
    setAxes(a_, broadcast.a);
    setAxes(b_, broadcast.b);
    setAxes(c_, broadcast.larger);
    products_ = c_.count;
  }

  void pickGroupedAxes() {
    byConstruction("in the five-axis layouts, a loop takes whole groups");
    const Broadcast broadcast = anyBroadcast();
    const bool summed = eitherWay("G is summed");
    const uint64_t group = factorOfDivisor("smaller G", summed && choose("larger input", 3) == 0 ? 2 : 1, 2);
    const uint64_t heads = factorOfDivisor("heads per loop", 1, 3);
    const uint64_t b = any("LayoutInfoB", 1, kInt32Max);
    const bool withinB = a_.type.layout == Bsngd || c_.type.layout == Bsngd;
    const uint64_t n = withinB ? productAtMost(kInt32Max, {loopsPerB_, heads}) : any("LayoutInfoN", 1, kInt32Max);
    assume(withinB ? loops_ <= b * loopsPerB_ : loops_ * heads <= b * n, "the loops stay inside the tensors");
    const auto setAxes = [&](BatchTensor& tensor, uint64_t g) {
      tensor.b = b;
      tensor.n = n;
      tensor.g = g;
      tensor.count = productAtMost(kInt32Max, {heads, g});
    };
    const uint64_t largerG = productAtMost(kInt32Max, {group, broadcast.larger});
    setAxes(a_, group * broadcast.a);
    setAxes(b_, group * broadcast.b);
    setAxes(c_, summed ? 1 : largerG);
    products_ = heads * largerG;
  }

  void fillTiling(uint64_t k) {
    const auto set = [](int32_t& field, const char* name, uint64_t value) {
      field = static_cast<int32_t>(value);
      note(name, value);
    };
#define KFCHECK_SET(field, value) set(tiling_.field, #field, value)
    KFCHECK_SET(ALayoutInfoB, a_.b), KFCHECK_SET(ALayoutInfoS, a_.s), KFCHECK_SET(ALayoutInfoN, a_.n);
    KFCHECK_SET(ALayoutInfoG, a_.g), KFCHECK_SET(ALayoutInfoD, a_.d);
    KFCHECK_SET(BLayoutInfoB, b_.b), KFCHECK_SET(BLayoutInfoS, b_.s), KFCHECK_SET(BLayoutInfoN, b_.n);
    KFCHECK_SET(BLayoutInfoG, b_.g), KFCHECK_SET(BLayoutInfoD, b_.d);
    KFCHECK_SET(CLayoutInfoB, c_.b), KFCHECK_SET(CLayoutInfoS1, c_.s), KFCHECK_SET(CLayoutInfoN, c_.n);
    KFCHECK_SET(CLayoutInfoG, c_.g), KFCHECK_SET(CLayoutInfoS2, c_.d), KFCHECK_SET(BatchNum, products_);
#undef KFCHECK_SET
    tiling_.M = tiling_.singleCoreM = tiling_.CLayoutInfoS1;
    tiling_.N = tiling_.singleCoreN = tiling_.CLayoutInfoS2;
    tiling_.Ka = tiling_.Kb = tiling_.singleCoreK = static_cast<int32_t>(k);
  }

  void describeCall() const {
    note("batchA", a_.count);
    note("batchB", b_.count);
    note("isTransA", request_.transposeA);
    note("isTransB", request_.transposeB);
    describeScenario(R"(
[[matmul]]
name = "mm"
a = { type = "<input type>", layout = "<input layout>", isTrans = <isTransA?> }
b = { type = "<input type>", layout = "<input layout>", isTrans = <isTransB?> }
c = { type = "<output type>", layout = "<output layout>" }
bias = "<bias type>"
config = { isNBatch = true }
[matmul.tiling]
M = <singleCoreM>
N = <singleCoreN>
Ka = <singleCoreK>
isBias = 1
BatchNum = <BatchNum>
ALayoutInfoB = <ALayoutInfoB>
ALayoutInfoS = <ALayoutInfoS>
ALayoutInfoN = <ALayoutInfoN>
ALayoutInfoG = <ALayoutInfoG>
ALayoutInfoD = <ALayoutInfoD>
BLayoutInfoB = <BLayoutInfoB>
BLayoutInfoS = <BLayoutInfoS>
BLayoutInfoN = <BLayoutInfoN>
BLayoutInfoG = <BLayoutInfoG>
BLayoutInfoD = <BLayoutInfoD>
CLayoutInfoB = <CLayoutInfoB>
CLayoutInfoS1 = <CLayoutInfoS1>
CLayoutInfoN = <CLayoutInfoN>
CLayoutInfoG = <CLayoutInfoG>
CLayoutInfoS2 = <CLayoutInfoS2>
[calls]
both = """
mm.SetWorkspace(c)
mm.SetTensorA(a, <isTransA?>)
mm.SetTensorB(b, <isTransB?>)
mm.SetBias(bias)
mm.IterateNBatch(<batchLoop>, <batchA>, <batchB>, false)
"""
)");
  }

  const Object& object_;
  const uint64_t loops_;
  uint64_t loopsPerB_ = 1;
  /// In one loop.
  uint64_t products_ = 1;
  BatchTensor a_{}, b_{}, c_{};
  Tiling tiling_ = smallTiling();
  RequestFields request_{.function = Function::IterateNBatch, .sync = true};
  uint64_t inputs_[3] = {};
  uint64_t loop_ = 0;
  bool inRange_ = false;
};

}  // namespace

OBLIGATION(nbatchOffsets, "nbatch.offsets", "In each loop, A, B, bias and C are where their layouts put them.") {
  byConstruction("in BSNGD, a loop takes one whole b");
  BatchCall(oneOf("object", kBatchObjects), false).check();
}

OBLIGATION(nbatchOffsetsInRange, "nbatch.offsets-in-range",
           "The same holds while the products of one loop fit 32 bits.") {
  byConstruction("in BSNGD, a loop takes one whole b");
  BatchCall call(oneOf("object", kBatchObjects), false);
  call.assumeRange();
  call.check();
}

// The solver cannot follow the division by which a release finds the b. The search covers that case.
#if !KFCHECK_RELEASE
OBLIGATION(nbatchPartOfB, "nbatch.part-of-b",
           "The same holds in BSNGD when a loop takes only some of the heads of a b.") {
  BatchCall call(kObject<Types(Half, Float, Float).batched(Bsngd, Bsngd)>, true);
  call.assumeRange();
  call.check();
}
#endif

}  // namespace kfcheck::obligations
