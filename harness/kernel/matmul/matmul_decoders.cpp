#include "harness/kernel/matmul/matmul_decoders.h"

#include <bit>
#include <cstring>

#include "harness/kernel/copies/commands.h"
#include "harness/kernel/matmul/call_record.h"

namespace kfcheck::kernel {
namespace {

struct RecordState : UnitState {
  std::optional<CallRecord> record;

  void kernelEnded(Issuer& core) override { record->finish(core); }
};

CallRecord& recordOf(Issuer& core) {
  std::optional<CallRecord>& record = core.unit<RecordState>().record;
  return record ? *record : record.emplace(core);
}

/// The first bytes of an argument.
template <class Plain>
Plain objectAt(const Instruction& call, size_t index) {
  if (call.at(index).type.bytes < sizeof(Plain)) {
    call.refuse("a struct that is too short");
  }
  Plain object;
  std::memcpy(&object, call.at(index).place, sizeof object);
  return object;
}

/// A string literal of the kernel's module.
std::string_view textAt(const Instruction& call, size_t index) { return objectAt<const char*>(call, index); }

/// (object, registers, whether a tiling is given, the tiling), and then a constant tiling if there is one.
void decodeTiling(Issuer& core, const Instruction& call) {
  auto words = objectAt<TilingWords>(call, 3);
  const bool isConstant = call.arguments.size() > 4;
  if (isConstant) {
    // It lacks the four words from batchM on, and we leave out the last.
    constexpr size_t kLacking = 4;
    const size_t firstLacking = TilingSpec::indexOf(&Tiling::batchM);
    const auto constant = objectAt<std::array<int32_t, kTilingWords - kLacking - 1>>(call, 4);
    for (size_t i = 0; i < constant.size(); ++i) {
      int32_t& word = words[i < firstLacking ? i : i + kLacking];
      word = constant[i] != -1 ? constant[i] : word;
    }
  }
  recordOf(core).setTiling(core, call.word(0),
                           isConstant || call.word(2) != 0 ? std::optional(std::bit_cast<Tiling>(words)) : std::nullopt,
                           call.word(1) != 0);
}

/// (object, name, two template arguments), and then the call's own.
void decodeCall(Issuer& core, const Instruction& call) {
  RecordedCall recorded{textAt(call, 1), {call.word(2) != 0, call.word(3) != 0}};
  for (size_t index = 4; index < call.arguments.size(); ++index) {
    recorded.arguments.push_back(objectAt<RecordedValue>(call, index));
  }
  recordOf(core).call(core, call.word(0), recorded);
}

}  // namespace

std::vector<Decoder> matmulDecoders() {
  return {{"kfcheck_matmul_declare",
           [](Issuer& core, const Instruction& call) -> uint64_t {
             return recordOf(core).declare(objectAt<RecordedObject>(call, 0));
           }},
          commandDecoder("kfcheck_matmul_config",
                         [](Issuer& core, const Instruction& call) {
                           recordOf(core).configure(call.word(0), textAt(call, 1), call.offset(2));
                         }),
          commandDecoder("kfcheck_matmul_tiling", decodeTiling),
          commandDecoder("kfcheck_matmul_call", decodeCall),
          commandDecoder("kfcheck_matmul_return", [](Issuer& core, const Instruction& call) {
            recordOf(core).returned(core, call.arguments.empty() ? std::nullopt : std::optional(call.word(0) != 0));
          })};
}

}  // namespace kfcheck::kernel
