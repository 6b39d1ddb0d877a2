#include "fuzz/fuzzers/raw_messages.h"

#include <cstring>

#include "harness/scenario/raw_fields.h"
#include "model/queue/wire_structs.h"
#include "properties/generate/palette.h"
#include "properties/generate/program_writer.h"
#include "properties/generate/tilings.h"

namespace kfcheck {
namespace {

constexpr uint64_t kFirstTensorAddress = 0x100;
constexpr uint64_t kLastTensorAddress = 0xFFFF;
/// The dispatcher reads only the low byte of the instance id, and the valid bit. This spare bit picks the sender.
constexpr uint32_t kFromSecondCore = 1 << 8;
/// The function's number then picks one of the ids that only the target knows.
constexpr uint32_t kUnknownFunction = 1 << 9;
/// Bits of the target's message that belong to no known field are then taken from the input, or from its complement.
constexpr uint32_t kUnknownBits = 1 << 10;
constexpr uint32_t kUnknownBitsInverted = 1 << 11;
constexpr std::array kRawAddresses{Field::AddressA,    Field::AddressB,     Field::AddressC,
                                   Field::AddressBias, Field::AddressQuant, Field::AddressTiling};

bool isAddress(Field field) {
  return std::find(kRawAddresses.begin(), kRawAddresses.end(), field) != kRawAddresses.end();
}

/// The fields of the body that a function has. An unknown one gets the largest.
std::pair<Field, Field> bodyOf(std::optional<Function> function) {
  if (function == Function::Init || function == Function::SetUserDefInfo) {
    const Field only = function == Function::Init ? Field::AddressTiling : Field::UserDefInfo;
    return {only, only};
  }
  return function == Function::SetOrgShape ? std::pair(Field::OrgM, Field::OrgKc)
                                           : std::pair(Field::Atomic, Field::SelfDefineData);
}

FieldArgument argumentFor(ProgramWriter& out, const Signature& types, Field field, uint64_t value) {
  const auto role =
      static_cast<size_t>(std::find(kRawAddresses.begin(), kRawAddresses.end(), field) - kRawAddresses.begin());
  const bool inL1 = role <= ordinal(Role::Quant) && types.operand(static_cast<Role>(role)).position == Position::Tscm;
  if (!isAddress(field) || inL1 || value < kFirstTensorAddress || value > kLastTensorAddress) {
    return {ordinal(field), Expr::constant(static_cast<int64_t>(value))};
  }
  const TensorArgument tensor = out.tensor((value >> 8) % 2 == 0 ? "data2" : "data");
  TensorDecl& declared = out.declaration(tensor);
  declared.type = ElementType::Int32;
  declared.elements = 512;
  return {ordinal(field), Expr::constant(static_cast<int64_t>(value & 0xFF)), tensor.tensor};
}

/// Has the bits of the head, the mark and a function's body set.
Message knownBits(const WireFormat& wire, std::optional<Function> function) {
  Message known(wire);
  known.set(Field::Head, ~uint64_t{0});
  known.set(Field::Mark, ~uint64_t{0});
  const auto [first, last] = bodyOf(function);
  for (size_t field = ordinal(first); field <= ordinal(last); ++field) {
    known.set(static_cast<Field>(field), ~uint64_t{0});
  }
  return known;
}

void addUnknownBits(std::vector<FieldArgument>& fields, const Message& input, const Message& known, bool inverted) {
  for (size_t word = 0; word < kRawWordCount; ++word) {
    const uint32_t given = inverted ? ~wordOf(input, word) : wordOf(input, word);
    if (const uint32_t bits = given & ~wordOf(known, word); bits != 0) {
      fields.push_back({rawFieldOfWord(word), Expr::constant(bits)});
    }
  }
}

void post(Scenario& scenario, const Message& message, const SearchSpace& searchSpace) {
  const auto head = static_cast<uint32_t>(message.get(Field::Head));
  const std::span<const FunctionCode> unknown = searchSpace.unknownFunctions();
  const bool isUnknown = (head & kUnknownFunction) != 0 && !unknown.empty();
  const FunctionCode code =
      isUnknown ? unknown[wire::functionOf(head) % unknown.size()] : FunctionCode{wire::functionOf(head)};
  const std::optional<Function> function = isUnknown ? std::nullopt : functionWithCode(modelWireFormat(), code);
  // A scenario names known functions by their position, so the smallest numbers cannot be written as they are.
  const size_t id = function ? ordinal(*function) : std::max(static_cast<size_t>(code), kFunctionCount);
  ProgramWriter out(scenario, (head & kFromSecondCore) != 0 && scenario.launch.ratio > 1 ? CoreId::Aiv1 : CoreId::Aiv0);
  // Enough for a plausible request.
  constexpr size_t kUsualFields = 16;
  std::vector<FieldArgument> fields;
  fields.reserve(kUsualFields);
  if (message.mark() != Mark::None) {
    fields.push_back({ordinal(Field::Mark), Expr::constant(static_cast<int64_t>(message.mark()))});
  }
  const auto [first, last] = bodyOf(function);
  for (size_t field = ordinal(first); field <= ordinal(last); ++field) {
    if (const uint64_t value = message.get(static_cast<Field>(field)); value != 0) {
      fields.push_back(argumentFor(out, scenario.objects[0].signature, static_cast<Field>(field), value));
    }
  }
  if ((head & kUnknownBits) != 0) {
    addUnknownBits(fields, message, knownBits(searchSpace.wire(scenario), function),
                   (head & kUnknownBitsInverted) != 0);
  }
  out.call(Op::PostRaw, {}, {{Param::Id, id}, {Param::Instance, wire::instanceOf(head)}}).fields = std::move(fields);
}

uint64_t plausibleValue(Field field, Choices& choices) {
  if (isAddress(field)) {
    return choices.oneIn(8) ? choices.word()
                            : kFirstTensorAddress * static_cast<uint64_t>(choices.between(1, 2)) +
                                  static_cast<uint64_t>(choices.pick({0, 0, 8}));
  }
  return choices.pick<uint64_t>({1, 1, 0, 2, 3, 16, 17, ~uint64_t{0}, uint64_t{1} << choices.below(32), INT32_MAX});
}

void setFunction(Message& message, Choices& choices) {
  const auto code = static_cast<uint16_t>(modelWireFormat().functions[choices.below(kFunctionCount - 1)]);
  const auto near = static_cast<uint16_t>(choices.oneIn(8) ? code + choices.below(256) : code);
  uint32_t head = wire::packHead(near, choices.oneIn(16) ? 1 : 0) | (choices.oneIn(3) ? kFromSecondCore : 0);
  if (choices.oneIn(6)) {
    head ^= kUnknownFunction | static_cast<uint32_t>(choices.below(256)) << 16;
  }
  message.set(Field::Head, head);
}

/// A request that a client might have made.
Message plausibleMessage(Choices& choices) {
  Message message(modelWireFormat());
  setFunction(message, choices);
  message.setMark(Mark::None);
  for (const Field field :
       {Field::FirstIter, Field::SetA, Field::SetB, Field::SetBatch, Field::BatchA, Field::BatchB, Field::BatchLoop}) {
    message.set(field, 1);
  }
  for (const Field field : {Field::AddressA, Field::AddressB, Field::AddressC}) {
    message.set(field, kFirstTensorAddress);
  }
  return message;
}

}  // namespace

Scenario decodeRawMessages(Bytes input, const SearchSpace& searchSpace) {
  Choices choices(input.first(std::min(input.size(), kRawPreambleBytes)));
  Signature types = palette()[static_cast<size_t>(choices.below(std::ssize(palette())))];
  types = searchSpace.admits(types) ? types : palette().front();
  Scenario scenario = searchSpace.emptyScenario(choices, types);
  scenario.objects.push_back({"mm", types, drawTiling(choices, {}, types, searchSpace.limits(scenario)).spec});
  scenario.objects[0].tiling[&Tiling::isBias] = 1;
  for (Program& program : scenario.programs) {
    program.reserve(input.size() / kMessageBytes);
  }
  for (size_t at = kRawPreambleBytes; at < std::min(input.size(), kLongestRawInput); at += kMessageBytes) {
    Message message(modelWireFormat());
    std::memcpy(message.bytes().data(), &input[at], std::min(kMessageBytes, input.size() - at));
    post(scenario, message, searchSpace);
  }
  return scenario;
}

size_t mutateRawMessages(std::span<uint8_t> room, size_t size, Choices& choices, BasicMutator basic) {
  const int64_t kind = choices.below(16);
  if (kind < 2 || room.size() < kRawPreambleBytes + kMessageBytes) {
    return basic(room.data(), size, room.size());
  }
  size_t count = size > kRawPreambleBytes ? (size - kRawPreambleBytes) / kMessageBytes : 0;
  const auto slot = [&](size_t index) { return &room[kRawPreambleBytes + index * kMessageBytes]; };
  // Zeros would choose the ring of 64 slots, which takes long to clear and which so few messages never fill.
  std::generate(room.begin() + static_cast<ptrdiff_t>(std::min(size, kRawPreambleBytes)),
                room.begin() + kRawPreambleBytes, [&] { return static_cast<uint8_t>(choices.below(256)); });
  const size_t chosen = count == 0 ? 0 : static_cast<size_t>(choices.below(static_cast<int64_t>(count)));
  Message message = plausibleMessage(choices);
  if (count == 0 || (kind == 2 && kRawPreambleBytes + (count + 1) * kMessageBytes <= room.size())) {
    std::memcpy(slot(count++), message.bytes().data(), kMessageBytes);
  } else if (kind < 5 && count > 1) {
    std::memmove(slot(chosen), slot(chosen) + kMessageBytes, (--count - chosen) * kMessageBytes);
  } else if (kind < 7) {
    room[static_cast<size_t>(choices.pick<int64_t>({0, choices.below(kRawPreambleBytes)}))] =
        static_cast<uint8_t>(choices.below(256));
  } else {
    std::memcpy(message.bytes().data(), slot(chosen), kMessageBytes);
    const auto field = static_cast<Field>(choices.between(ordinal(Field::Mark), kGmFieldCount - 1));
    if (kind < 9) {
      setFunction(message, choices);
    } else if (kind == 9) {
      message.set(Field::Head,
                  message.get(Field::Head) ^ (kUnknownBits | (choices.oneIn(4) ? 0 : kUnknownBitsInverted)));
    } else {
      message.set(field, plausibleValue(field, choices));
    }
    std::memcpy(slot(chosen), message.bytes().data(), kMessageBytes);
  }
  return kRawPreambleBytes + count * kMessageBytes;
}

}  // namespace kfcheck
