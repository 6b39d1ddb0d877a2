// The `aic` program of a scenario and the vector programs beside it, as written.
#pragma once

#include <memory>

#include "harness/scenario/cube_forms.h"
#include "harness/scenario/pipes.h"
#include "harness/scenario/program.h"
#include "harness/scenario/text/lexer.h"
#include "model/client/user_flags.h"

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

/// A statement that orders pipes or cores, and moves no data.
struct SyncStatement {
  enum class Kind : uint8_t { PipeBarrier, SetFlag, WaitFlag, CrossCoreSetFlag, CrossCoreWaitFlag, SyncAll };

  Kind kind{};
  /// Of SetFlag and WaitFlag.
  PipeEvent event;
  /// Of a barrier or a cross-core flag. All if the statement names none.
  CorePipe pipe = CorePipe::All;
  /// For SyncAll, it says whether the cube core takes part.
  FlagMode mode = FlagMode::AllOfOneKind;
  Expr id;
};

std::string_view name(SyncStatement::Kind kind);

/// An instruction, a synchronisation or a loop.
struct CubeStatement {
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

  std::optional<SyncStatement> sync;

  [[nodiscard]] bool isLoop() const { return !op && !sync; }
};

struct CubeProgram {
  std::vector<CubeTensor> tensors;
  /// The cube core's.
  std::vector<CubeStatement> statements;
  std::array<std::vector<CubeStatement>, kMaxVectorCores> vectorStatements;
  /// Whether those were written once, as `both`.
  bool sameOnBoth = false;

  [[nodiscard]] const std::vector<CubeStatement>& of(CoreId core) const {
    return core == CoreId::Aic ? statements : vectorStatements[ordinal(core)];
  }
  std::vector<CubeStatement>& of(CoreId core) {
    return core == CoreId::Aic ? statements : vectorStatements[ordinal(core)];
  }
};

/// Whether it has a SetFlag or a WaitFlag. A program that has none runs in order.
bool usesPipeFlags(const std::vector<CubeStatement>& statements);

/// The tensors must all be declared. Throws InputError.
std::vector<CubeStatement> parseCubeStatements(const ProgramSource& source, const std::vector<CubeTensor>& tensors);

void dropUnusedTensors(CubeProgram& program);
/// Makes one of the changes that a minimiser can try. Returns false for a step past the last.
bool simplifyCubeProgram(CubeProgram& program, int64_t step);

/// The keys of `[calls]`.
std::string printCubePrograms(const CubeProgram& program);
/// As a kernel would write it.
std::string printSync(const SyncStatement& sync, std::span<const std::string> indices = {});

struct PrintedLine {
  int line = 0;
  std::string text;
};
/// The last few statements up to a line of the file, of the program that has the line, or else of the cube core's.
std::vector<PrintedLine> cubeStatementsUpTo(const CubeProgram& program, int line, size_t most);

}  // namespace kfcheck
