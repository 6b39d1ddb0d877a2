// The views that the service makes of tensors in L1.
#include "properties/proofs/obligations/targets/service.h"

namespace kfcheck::obligations {
namespace {

using enum ElementType;

constexpr Types inL1(Types types) { return types.inputsIn(Position::Tscm).outputIn(Position::Tscm); }

constexpr Object kEqualSizes[] = {kObject<inL1(Types(Half, Half, Half))>, kObject<inL1(Types(Float, Float, Float))>};
constexpr Object kUnequalSizes[] = {kObject<inL1(Types(Float, Half, Float))>, kObject<inL1(Types(Half, Float, Half))>};

class L1Watch final : public CountingEngine {
 public:
  explicit L1Watch(const Object& object) : CountingEngine(1), types_(object.types) {
    constexpr uint64_t kL1Bytes = 512 * kKiB;
    describeTypes(types_);
    byConstruction("the size fields of a message count elements");
    request_.function = eitherWay("GetTensorC") ? Function::GetTensorC : Function::IterateAll;
    request_.elementsA = any("sizeAmatrix", 1, kL1Bytes);
    request_.elementsB = any("sizeBmatrix", 1, kL1Bytes);
    tiling_.N = tiling_.singleCoreN = static_cast<int32_t>(any("singleCoreN", 1, 8192));
    request_.a = any("aAddr", 0, kL1Bytes);
    request_.b = any("bAddr", 0, kL1Bytes);
    request_.bias = any("biasAddr", 0, kL1Bytes);
    request_.c = any("cAddr", 1, kL1Bytes);
    object.serve(tiling_, request_);
  }

  void input(Operand operand, const hook::View& view) override {
    if (operand == Operand::A) {
      requireView(view, request_.a, request_.elementsA * sizeOf(types_.a), "A's view has the length of its elements");
    } else if (operand == Operand::B) {
      requireView(view, request_.b, request_.elementsB * sizeOf(types_.b), "B's view has the length of its elements");
    } else {
      requireView(view, request_.bias, static_cast<uint64_t>(tiling_.singleCoreN) * sizeOf(types_.bias),
                  "the bias view has the length of its elements");
    }
  }

  void output(const hook::View& view, bool /*sequential*/) override {
    const int32_t elements = request_.function == Function::GetTensorC ? tiling_.baseM * tiling_.baseN
                                                                       : tiling_.singleCoreM * tiling_.singleCoreN;
    requireView(view, request_.c, static_cast<uint64_t>(elements) * sizeOf(types_.c),
                "C's view has the length of its elements");
  }

 private:
  static void requireView(const hook::View& view, uint64_t offset, uint64_t bytes, const char* label) {
    require(view.inL1 && view.address == offset, Check::ArithOffset, "a view starts in L1 at the offset that was sent");
#if KFCHECK_SERVICE_HEADER && !KFCHECK_RELEASE
    // L1 starts at host address 0 here.
    require(view.hostAddress == offset, Check::ArithOffset, "a view's host address is that of its offset");
#endif
    // Only the CPU debugger gives such a view a length, and a release is built for the device.
    if (!kIsRelease) {
      requireEqual(view.bytes, bytes, Check::MemoryViewLength, label);
    }
  }

  const Signature& types_;
  Tiling tiling_ = smallTiling();
  RequestFields request_;
};

}  // namespace

#if KFCHECK_RELEASE

OBLIGATION(l1Offsets, "l1.offsets", "A view in L1 starts at the offset that was sent.") {
  const L1Watch watch(eitherWay("equal sizes") ? oneOf("object", kEqualSizes) : oneOf("object", kUnequalSizes));
}

#else

OBLIGATION(l1Lengths, "l1.lengths",
           "A view in L1 is as long as its elements, also where their size is not that of C's.") {
  const L1Watch watch(oneOf("object", kUnequalSizes));
}

OBLIGATION(l1LengthsInRange, "l1.lengths-in-range", "The same holds where all elements have one size.") {
  byConstruction("A, B, bias and C have elements of one size");
  const L1Watch watch(oneOf("object", kEqualSizes));
}

#endif

}  // namespace kfcheck::obligations
