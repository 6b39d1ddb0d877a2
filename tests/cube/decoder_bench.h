// A block whose pipes do their work at once, for the decoders of the copies and of the cube unit.
#pragma once

#include "harness/kernel/copies/copy_decoders.h"
#include "harness/kernel/cube/cube_decoders.h"
#include "harness/support/not_modelled.h"
#include "tests/cube/cube_fixture.h"

namespace kfcheck::kernel {

class DecoderBench : public Issuer, public Datapath {
 public:
  static constexpr std::byte kGarbage{0x3B};
  static constexpr int64_t kGlobalBytes = 1 << 16;

  /// Converts from any integer.
  struct Given : Argument {
    Given(int64_t number) : Argument{{ArgumentType::Kind::Number, Element::Int64, 8}, static_cast<uint64_t>(number)} {}
    Given(ArgumentType::Kind kind, Element element, uint64_t value) : Argument{{kind, element, 8}, value} {}
  };
  /// Global memory starts at address 0 here.
  static Given pointer(Element element, uint64_t at) { return {ArgumentType::Kind::Pointer, element, at}; }

  DecoderBench(Chip chip, CoreId core) : chip_(chip), core_(core) {
    for (const CoreId each : kCores) {
      states_.emplace_back(chip, each, UnwrittenBytes{kGarbage, true}).accesses = &accesses;
    }
  }

  void run(std::string_view name, const std::vector<Given>& given) {
    std::vector<Decoder> decoders = copyDecoders();
    const std::vector<Decoder> more = cubeDecoders();
    decoders.insert(decoders.end(), more.begin(), more.end());
    const auto decoder =
        std::find_if(decoders.begin(), decoders.end(), [&](const Decoder& one) { return one.name == name; });
    ASSERT_NE(decoder, decoders.end()) << name;
    accesses.clear();
    decoder->decode(*this, {name, std::vector<Argument>(given.begin(), given.end())});
  }

  void endKernel() {
    for (const auto& [type, unit] : units_) {
      unit->kernelEnded(*this);
    }
  }

  /// `count` elements from a byte offset. UB is that of `owner`.
  template <class Number>
  std::span<Number> at(Space space, int64_t offset, size_t count, CoreId owner = CoreId::Aiv0) {
    const CubeOperand operand =
        space == Space::Gm ? global({}, DataType::Uint8) : inBlock(owner, space, DataType::Uint8, 0);
    const ByteWindow window = operand.buffer->open(0, {0, offset + static_cast<int64_t>(count * sizeof(Number))});
    return {reinterpret_cast<Number*>(window.data(offset)), count};
  }
  template <class Number>
  std::vector<Number> read(Space space, int64_t offset, size_t count, CoreId owner = CoreId::Aiv0) {
    const std::span<Number> numbers = at<Number>(space, offset, count, owner);
    return {numbers.begin(), numbers.end()};
  }
  /// Fills them with 0, 1, 2 and so on.
  template <class Number>
  void count(Space space, int64_t offset, size_t count) {
    const std::span<Number> numbers = at<Number>(space, offset, count);
    std::iota(numbers.begin(), numbers.end(), Number{0});
  }

  [[nodiscard]] Chip chip() const override { return chip_; }
  [[nodiscard]] CoreId id() const override { return core_; }
  void issue(CorePipe pipe, Work work, std::optional<CorePipe> after) override {
    lastPipe = pipe;
    lastAfter = after;
    work(*this);
  }
  void issueAndWait(CorePipe pipe, const Work& work) override { issue(pipe, work, std::nullopt); }
  void report(Finding finding) override { findings.push_back(std::move(finding)); }
  [[nodiscard]] CodeSite site() const override { return CodeSite::None; }

  CubeState& state() override { return states_[ordinal(core_)]; }
  CubeOperand inBlock(CoreId owner, Space space, DataType type, int64_t offset) override {
    return states_[ordinal(space == Space::Ub ? owner : CoreId::Aic)].view(space, type, offset);
  }
  CubeOperand global(Address address, DataType type) override {
    return CubeOperand::at(global_, type, static_cast<int64_t>(address.value));
  }
  ProductTally& products() override { return products_; }

  /// Of the last intrinsic.
  std::vector<OperandAccess> accesses;
  CorePipe lastPipe{};
  std::optional<CorePipe> lastAfter;
  std::vector<Finding> findings;

 private:
  Chip chip_;
  CoreId core_;
  std::deque<CubeState> states_;
  std::vector<std::byte> bytes_ = std::vector<std::byte>(kGlobalBytes);
  Buffer global_{bytes_};
  ProductTally products_;
};

}  // namespace kfcheck::kernel
