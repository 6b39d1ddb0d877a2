// One vector core whose instructions take place at once, for tests that call intrinsics by name.
#pragma once

#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "harness/kernel/vector/vector_decoders.h"
#include "harness/kernel/vector/vector_unit.h"
#include "harness/support/not_modelled.h"
#include "model/cube/fault.h"
#include "model/cube/numbers.h"

namespace kfcheck::kernel {

using Kind = ArgumentType::Kind;

inline Argument ub(Element element, int64_t offset) {
  return {{Kind::Pointer, element, 8}, static_cast<uint64_t>(offset)};
}
inline Argument floatsAt(int64_t offset) { return ub(Element::Float, offset); }
inline Argument halvesAt(int64_t offset) { return ub(Element::Half, offset); }

inline Argument argumentOf(const Argument& argument) { return argument; }
inline Argument argumentOf(std::integral auto value) {
  return {{Kind::Number, Element::Int64, 8}, static_cast<uint64_t>(value)};
}
inline Argument argumentOf(float value) { return {{Kind::Number, Element::Float, 4}, std::bit_cast<uint32_t>(value)}; }
template <size_t Count>
Argument argumentOf(std::array<int64_t, Count>& list) {
  return {{Kind::Object, Element::Other, sizeof list}, 0, reinterpret_cast<std::byte*>(list.data())};
}

template <class T>
std::vector<T> counting(size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// The bytes from `begin` to `end` of each range.
inline std::set<int64_t> byteRanges(std::initializer_list<Footprint> ranges) {
  std::set<int64_t> bytes;
  for (const Footprint range : ranges) {
    for (int64_t byte = range.begin; byte < range.end; ++byte) {
      bytes.insert(byte);
    }
  }
  return bytes;
}

class VectorCoreTest : public testing::Test, public Issuer, private Datapath {
 protected:
  explicit VectorCoreTest(Chip chip = Chip::Ascend2201) : state_(chip, CoreId::Aiv0) {
    state_.accesses = &accesses;
    control = uint64_t{1} << kKeepsInfinitiesBit;
  }

  template <class... Arguments>
  uint64_t run(std::string_view name, Arguments&&... arguments) {
    static const std::vector<Decoder> decoders = vectorDecoders();
    const std::vector<Argument> list{argumentOf(arguments)...};
    for (const Decoder& decoder : decoders) {
      if (decoder.name == name) {
        return decoder.decode(*this, {name, list});
      }
    }
    throw std::logic_error("no such decoder");
  }

  void countLanes(int64_t count) {
    run("set_mask_count");
    run("set_vector_mask", 0, count);
  }

  template <class T>
  void put(int64_t offset, const std::vector<T>& values) {
    const auto bytes = static_cast<int64_t>(values.size() * sizeof(T));
    std::memcpy(window(offset, bytes).data(offset), values.data(), values.size() * sizeof(T));
    window(offset, bytes).mark(offset, bytes, true);
  }

  template <class T>
  std::vector<T> get(int64_t offset, size_t count) {
    std::vector<T> values(count);
    std::memcpy(values.data(), window(offset, static_cast<int64_t>(count * sizeof(T))).data(offset), count * sizeof(T));
    return values;
  }

  bool isDefined(int64_t offset, int64_t bytes) { return !window(offset, bytes).firstUndefined(offset, bytes); }

  std::set<int64_t> touched(Use use) {
    std::set<int64_t> bytes;
    for (const auto& [operand, walk, used] : accesses) {
      for (int64_t piece = 0; used == use && piece < walk.outer.count * walk.inner.count; ++piece) {
        const int64_t begin = operand.offset + walk.at(piece / walk.inner.count, piece % walk.inner.count);
        bytes.merge(byteRanges({{begin, begin + walk.pieceBytes}}));
      }
    }
    return bytes;
  }

  static std::optional<CubeFault::Kind> faultOf(const std::function<void()>& body) {
    try {
      body();
    } catch (const CubeFault& fault) {
      return fault.kind();
    }
    return std::nullopt;
  }

  std::vector<OperandAccess> accesses;

 private:
  ByteWindow window(int64_t offset, int64_t bytes) {
    return state_.view(Space::Ub, DataType::Uint8).buffer->open(0, {offset, offset + bytes});
  }

  [[nodiscard]] Chip chip() const override { return state_.chip(); }
  [[nodiscard]] CoreId id() const override { return state_.core(); }
  void issue(CorePipe pipe, Work work, std::optional<CorePipe> /*after*/) override { issueAndWait(pipe, work); }
  void issueAndWait(CorePipe pipe, const Work& work) override {
    EXPECT_EQ(pipe, CorePipe::Vector);
    work(*this);
  }
  void report(Finding /*finding*/) override { ADD_FAILURE() << "the vector unit reports by throwing"; }
  [[nodiscard]] CodeSite site() const override { return {}; }

  CubeState& state() override { return state_; }
  CubeOperand inBlock(CoreId /*owner*/, Space /*space*/, DataType /*type*/, int64_t /*offset*/) override { outside(); }
  CubeOperand global(Address /*address*/, DataType /*type*/) override { outside(); }
  ProductTally& products() override { outside(); }
  [[noreturn]] static void outside() { throw std::logic_error("the vector unit uses its own UB alone"); }

  CubeState state_;
};

}  // namespace kfcheck::kernel
