// The `aic` program of a scenario, as written.
#pragma once

#include <memory>

#include "harness/scenario/cube_forms.h"
#include "harness/scenario/program.h"
#include "harness/scenario/text/lexer.h"

namespace kfcheck {

struct TensorContents;

struct CubeTensor {
  std::string name;
  Space space = Space::Gm;
  DataType type{};
  /// 0 if the contents say.
  int64_t elements = 0;
  /// In bytes. Without one, the tensor takes the first free place in its buffer.
  std::optional<int64_t> offset;
  std::shared_ptr<const TensorContents> contents;
  int line = 0;
};

struct CubeArgument {
  /// An index into the statement's structs, and one into that struct's fields.
  size_t group = 0;
  size_t field = 0;
  Expr value;
  /// In place of `value`, for an element that is no integer.
  std::optional<double> real;
};

struct CubeStatement {
  /// Nothing for a loop.
  std::optional<CubeOp> op;
  int line = 0;
  /// Their ids are indices into CubeProgram::tensors.
  std::vector<TensorArgument> tensors;
  std::vector<CubeArgument> arguments;

  /// `repeat` has no index, and runs from 0.
  std::string indexName;
  Expr from;
  Expr to;
  std::vector<CubeStatement> body;
};

struct CubeProgram {
  std::vector<CubeTensor> tensors;
  std::vector<CubeStatement> statements;
};

/// The tensors must all be declared. Throws InputError.
std::vector<CubeStatement> parseCubeStatements(const ProgramSource& source, const std::vector<CubeTensor>& tensors);

void dropUnusedTensors(CubeProgram& program);
/// Makes one of the changes that a minimiser can try. Returns false for a step past the last.
bool simplifyCubeProgram(CubeProgram& program, int64_t step);

/// One line for each statement.
std::string printCubeStatements(const CubeProgram& program);

struct PrintedLine {
  int line = 0;
  std::string text;
};
/// The last few lines of that text, up to a line of the file.
std::vector<PrintedLine> cubeStatementsUpTo(const CubeProgram& program, int line, size_t most);

}  // namespace kfcheck
