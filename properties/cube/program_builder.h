#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// Puts a cube scenario together, naming fields as a file would.
class CubeProgramBuilder {
 public:
  struct Setting {
    std::string_view field;
    int64_t value;
  };
  using Settings = std::vector<Setting>;

  explicit CubeProgramBuilder(Chip chip) : chip_(chip) {}

  [[nodiscard]] Chip chip() const { return chip_; }
  TensorArgument tensor(std::string name, Space space, DataType type, int64_t elements,
                        std::optional<int64_t> offset = std::nullopt);
  TensorArgument input(std::string name, DataType type, std::vector<Number> values);
  /// Each setting goes to the first struct of the instruction that has the field and has not been given it.
  CubeStatement& add(CubeOp op, std::vector<TensorArgument> tensors, const Settings& settings = {});

  /// The tensors that no statement names are left out.
  [[nodiscard]] Scenario finish() const;

 private:
  Chip chip_;
  CubeProgram program_;
};

inline TensorArgument operator+(const TensorArgument& tensor, int64_t elements) {
  return {tensor.tensor, Expr::constant(tensor.offset.value + elements)};
}

}  // namespace kfcheck
