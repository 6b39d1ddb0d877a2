#include "harness/kernel/matmul/record_scenario.h"

#include "harness/scenario/text/scenario_printer.h"

namespace kfcheck::kernel {

CallSyntax syntaxOf(const Call& call) {
  const CallSpec& spec = specOf(call.op);
  CallSyntax syntax{.op = call.op, .object = call.object};
  for (size_t i = 0; i < spec.tensors.size(); ++i) {
    syntax.tensors.push_back({call.tensors[i].id, Expr::constant(call.tensors[i].offset)});
  }
  for (const std::vector<ParamSpec>* params : {&spec.templateParams, &spec.params}) {
    for (const ParamSpec& param : *params) {
      syntax.set(param.param, Expr::constant(call[param.param]));
    }
  }
  for (const FieldValue& field : call.fields) {
    syntax.fields.push_back({field.field, Expr::constant(field.value), std::nullopt});
  }
  return syntax;
}

std::string printRecord(Scenario record) {
  std::erase_if(record.objects, [](const ObjectDecl& object) { return object.name.empty(); });
  record.client = ClientKind::Shipped;
  // A shared operand makes the cores take turns, so both must call.
  record.sameOnBoth = std::any_of(record.objects.begin(), record.objects.end(),
                                  [](const ObjectDecl& object) { return object.signature.sharesInput(); });
  if (record.sameOnBoth) {
    record.programs[1] = record.programs[0];
  }
  return printScenario(record);
}

}  // namespace kfcheck::kernel
