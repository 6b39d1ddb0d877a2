#include "properties/generate/program_writer.h"

namespace kfcheck {

TensorArgument ProgramWriter::tensor(std::string_view stem, int64_t offset) {
  std::string name(stem);
  if (object_ != InstanceId{}) {
    name += '_' + std::to_string(ordinal(object_));
  }
  return {scenario_.tensorNamed(name), Expr::constant(offset)};
}

CallSyntax ProgramWriter::syntax(Op op, std::initializer_list<TensorArgument> tensors, Arguments arguments) const {
  const CallSpec& spec = specOf(op);
  CallSyntax call{.op = op, .object = spec.onObject() ? object_ : InstanceId{}, .tensors = tensors};
  for (const std::vector<ParamSpec>* list : {&spec.templateParams, &spec.params}) {
    for (const ParamSpec& param : *list) {
      for (const auto& [given, value] : arguments) {
        if (given == param.param && param.fallback != value) {
          call.arguments.push_back({given, Expr::constant(value)});
        }
      }
    }
  }
  return call;
}

CallSyntax& ProgramWriter::call(Op op, std::initializer_list<TensorArgument> tensors, Arguments arguments) {
  return block_->emplace_back(Statement{.call = syntax(op, tensors, arguments)}).call;
}

}  // namespace kfcheck
