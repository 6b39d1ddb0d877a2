#include "properties/cube/program_builder.h"

namespace kfcheck {

TensorArgument CubeProgramBuilder::tensor(std::string name, Space space, DataType type, int64_t elements,
                                          std::optional<int64_t> offset) {
  program_.tensors.push_back({std::move(name), space, type, elements, offset});
  return {static_cast<TensorId>(program_.tensors.size() - 1), {}};
}

TensorArgument CubeProgramBuilder::input(std::string name, DataType type, std::vector<Number> values) {
  TensorArgument result = tensor(std::move(name), Space::Gm, type, std::ssize(values));
  program_.tensors.back().contents = std::make_shared<TensorContents>(TensorContents{.values = std::move(values)});
  return result;
}

CubeStatement& CubeProgramBuilder::add(CubeOp op, std::vector<TensorArgument> tensors, const Settings& settings) {
  CubeStatement& statement = program_.statements.emplace_back(CubeStatement{.op = op, .tensors = std::move(tensors)});
  const std::vector<CubeStruct>& structs = specOf(op).structs;
  std::array<uint32_t, 2> given{};
  for (const Setting& setting : settings) {
    for (size_t group = 0;; ++group) {
      const std::optional<size_t> field = specOf(structs.at(group)).find(setting.field);
      if (field && (given[group] >> *field & 1) == 0) {
        given[group] |= 1U << *field;
        statement.arguments.push_back({group, *field, Expr::constant(setting.value)});
        break;
      }
    }
  }
  return statement;
}

Scenario CubeProgramBuilder::finish() const {
  Scenario scenario{.launch = {.chip = chip_}, .cube = program_, .seed = 0, .schedule = Schedule{}};
  dropUnusedTensors(*scenario.cube);
  return scenario;
}

}  // namespace kfcheck
