#include "harness/reference/tensor_types.h"

#include <fmt/core.h>

#include "harness/reference/copies.h"
#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

class Inference {
 public:
  Inference(const Scenario& scenario, Dialect dialect)
      : scenario_(scenario), dialect_(dialect), quantisesTo_(scenario.tensors.size()) {
    for (const TensorDecl& tensor : scenario.tensors) {
      known_.push_back({tensor.type, tensor.position, tensor.shared});
    }
  }

  TensorTypes run() {
    everyCall([&](const CallSyntax& call, int line) { takeRoles(call, line); });
    // A type passes along a chain of copies, one link in each round at worst.
    for (bool changed = true; changed;) {
      changed = false;
      everyCall([&](const CallSyntax& call, int line) { changed = passAlongCopy(call, line) || changed; });
    }
    everyCall([&](const CallSyntax& call, int) { takeUsualTypes(call); });
    TensorTypes types{.quantisesTo = quantisesTo_};
    for (const Known& tensor : known_) {
      types.elements.push_back(tensor.type.value_or(ElementType::Half));
      types.positions.push_back(tensor.position.value_or(Position::Gm));
      types.shared.push_back(tensor.shared.value_or(false));
    }
    everyCall([&](const CallSyntax& call, int line) { validate(call, line, types); });
    return types;
  }

 private:
  struct Known {
    std::optional<ElementType> type;
    std::optional<Position> position;
    std::optional<bool> shared;
  };

  template <class Visit>
  void everyCall(const Visit& visit) {
    for (const Program& program : scenario_.programs) {
      forEachCall(program, visit);
    }
  }

  void takeRoles(const CallSyntax& call, int line) {
    for (size_t i = 0; i < call.tensors.size(); ++i) {
      const TensorSlot& slot = specOf(call.op).tensors[i];
      if (!slot.role) {
        continue;
      }
      const Signature& signature = scenario_.object(call.object).signature;
      const OperandType operand = signature.operand(*slot.role);
      const TensorId id = call.tensors[i].tensor;
      requireType(id, operand.element, line);
      Known& tensor = known_[ordinal(id)];
      tensor.position = tensor.position.value_or(slot.position.value_or(operand.position));
      const bool isJointResult =
          slot.role == Role::C && signature.sharesBothInputs() && dialect_.bothShared == BothShared::OnePosts;
      if ((operand.ibShare || isJointResult) && !tensor.shared && tensor.position == Position::Gm) {
        tensor.shared = true;
      }
      if (slot.role == Role::Quant) {
        quantisesTo_[ordinal(id)] = signature.c.element;
      }
    }
  }

  void takeUsualTypes(const CallSyntax& call) {
    for (size_t i = 0; i < call.tensors.size(); ++i) {
      if (const TensorSlot& slot = specOf(call.op).tensors[i]; slot.usualType) {
        Known& tensor = known_[ordinal(call.tensors[i].tensor)];
        tensor.type = tensor.type ? tensor.type : slot.usualType;
        tensor.position = tensor.position ? tensor.position : slot.position;
      }
    }
  }

  bool passAlongCopy(const CallSyntax& call, int line) {
    if (!isDataCopy(call.op)) {
      return false;
    }
    const TensorId to = call.tensors[0].tensor;
    const TensorId from = call.tensors[1].tensor;
    const std::optional<ElementType> toType = known_[ordinal(to)].type;
    const std::optional<ElementType> fromType = known_[ordinal(from)].type;
    if (toType) {
      requireType(from, *toType, line);
    } else if (fromType) {
      requireType(to, *fromType, line);
    }
    return toType.has_value() != fromType.has_value();
  }

  void requireType(TensorId id, ElementType type, int line) {
    std::optional<ElementType>& current = known_[ordinal(id)].type;
    if (current && *current != type) {
      fail(line, fmt::format("'{}' holds {}, but is used here as {}", nameOf(id), spell(*current), spell(type)));
    }
    current = type;
  }

  // What follows would not compile in a kernel, so it is a bad file and not a finding.
  void validate(const CallSyntax& call, int line, const TensorTypes& types) const {
    const CallSpec& spec = specOf(call.op);
    const auto position = [&](size_t i) { return types.positions[ordinal(call.tensors[i].tensor)]; };
    for (size_t i = 0; i < call.tensors.size(); ++i) {
      const TensorId id = call.tensors[i].tensor;
      const std::optional<Position> needed = spec.tensors[i].position;
      if (spec.tensors[i].role == Role::Quant && position(i) == Position::Ub) {
        fail(line, fmt::format("{} needs '{}' in GM or TSCM, but it lies in UB", spec.name, nameOf(id)));
      }
      if (!known_[ordinal(id)].type) {
        fail(line, fmt::format("no call tells the type of '{0}'; check its spelling, or give it in [tensor.{0}]",
                               nameOf(id)));
      }
      if (needed && position(i) != *needed) {
        fail(line, fmt::format("{} needs '{}' in {}, but it lies in {}", spec.name, nameOf(id), spell(*needed),
                               spell(position(i))));
      }
      if (position(i) == Position::Ub && types.shared[ordinal(id)]) {
        fail(line, fmt::format("'{}' lies in UB, which is private, so it cannot be shared", nameOf(id)));
      }
    }
    if (isDataCopy(call.op) && position(1) == Position::Tscm) {
      fail(line, "a vector core cannot copy out of TSCM");
    }
    if (call.op == Op::DataCopyNdToNz && bitsOf(types.elements[ordinal(call.tensors[0].tensor)]) == 4) {
      fail(line, "Nd2NzParams needs elements of whole bytes");
    }
  }

  [[nodiscard]] const std::string& nameOf(TensorId id) const { return scenario_.tensor(id).name; }
  [[noreturn]] void fail(int line, const std::string& cause) const { throw InputError(scenario_.file, line, cause); }

  const Scenario& scenario_;
  Dialect dialect_;
  std::vector<Known> known_;
  std::vector<ElementType> quantisesTo_;
};

}  // namespace

TensorTypes inferTensorTypes(const Scenario& scenario, Dialect dialect) { return Inference(scenario, dialect).run(); }

}  // namespace kfcheck
