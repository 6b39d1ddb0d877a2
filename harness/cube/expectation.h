// What an instruction should leave in its destination, worked out element by element from the manual's formulas.
// It shares no addressing and no arithmetic with the instructions.
#pragma once

#include <string>

#include "harness/cube/cube_call.h"
#include "harness/cube/tensor_image.h"

namespace kfcheck {

class Expectation {
 public:
  /// Before the instruction, which writes a tensor.
  Expectation(CubeState& state, const CubeCall& call);

  /// After it has been accepted. Describes the first element that is wrong.
  std::optional<std::string> mismatch();

 private:
  // expected_moves.cpp
  void moveFractals();
  void moveRectangle();
  void moveScales();
  void moveSquares();
  void copy();
  void copyToNz();
  void fill();

  // expected_images.cpp
  void unfoldV1();
  void unfoldV2();
  void crop();

  // expectation.cpp
  void predict();
  void multiply();
  void output();
  void outputV220();
  /// One sum on its way out, from the index `from` of L0C to the index `to`.
  void outputSum(int64_t to, int64_t from, bool relu, uint64_t word);
  /// Takes the actual element as right if it lies within the bounds.
  void allow(int64_t index, Bounds bounds);
  [[nodiscard]] int64_t c0() const { return elementsPerBlock(expected_.type()); }

  CubeState& state_;
  const CubeCall& call_;
  CubeRegisters registers_;
  TensorImage expected_;
  TensorImage actual_;
  /// The second operand, or else the first.
  TensorImage source_;
  /// What Mmad adds to, or the scales that an MX load changes.
  std::optional<TensorImage> before_;
};

}  // namespace kfcheck
