// Compiled code in the few instructions that the executor knows. Structs are split into words, address arithmetic is
// spelled out, and each way in which an instruction can be undefined is an instruction of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "properties/proofs/terms/term.h"

namespace kfcheck::proof {

/// Objects lie this far apart, so that an address tells which object it was derived from.
constexpr unsigned kObjectShift = 40;
constexpr uint64_t addressOfObject(size_t index) { return (uint64_t{index} + 1) << kObjectShift; }
constexpr uint64_t kFirstRoutineAddress = 0x1000;

struct CodePlace {
  std::string file;
  int line = 0;
  std::string function;
  /// In a header or in the model, and not in an obligation or the shim.
  bool underTest = false;
};

struct Operand {
  enum class Kind : uint8_t { Constant, Register, Undefined };

  Kind kind = Kind::Constant;
  unsigned width = 0;
  uint64_t value = 0;
};

/// What no code may do, whatever the obligation is about.
enum class Hazard : uint8_t { SignedOverflow, DivisionByZero, ShiftTooFar, OutsideObject, Trap, Assertion };

struct Instruction {
  enum class Kind : uint8_t {
    Binary,
    Resize,
    Select,
    /// bytes
    Allocate,
    /// address
    Load,
    /// address, value
    Store,
    /// destination, source, bytes
    Copy,
    /// destination, byte, bytes
    Fill,
    /// callee, arguments
    Call,
    /// The condition under which `hazard` strikes.
    Guard,
    Unsupported,
  };

  Kind kind = Kind::Unsupported;
  std::vector<Operand> operands;
  std::vector<Operand> results;
  TermOp op = TermOp::Constant;
  Hazard hazard = Hazard::Trap;
  /// What is unsupported.
  std::string text;
  const CodePlace* place = nullptr;
};

struct Edge {
  Operand condition;
  size_t target = 0;
  /// Values for the target's parameters.
  std::vector<Operand> arguments;
};

struct Block {
  std::vector<Operand> parameters;
  std::vector<Instruction> instructions;
  /// The conditions exclude each other.
  std::vector<Edge> edges;
  std::optional<std::vector<Operand>> returns;
  /// If the block heads a loop: the blocks of the loop, in order, itself first.
  std::vector<size_t> loop;
  const CodePlace* place = nullptr;
};

struct Routine {
  std::string name;
  std::vector<Operand> parameters;
  size_t registers = 0;
  /// Only an edge to the head of a loop leads backwards. Empty if the routine is only declared.
  std::vector<Block> blocks;
};

struct Global {
  std::string name;
  uint64_t bytes = 0;
  /// Zeros follow. Absent if the value is not known.
  std::optional<std::vector<uint8_t>> initial;
};

struct IrModule {
  /// Global `i` is object `i`.
  std::vector<Global> globals;
  std::vector<Routine> routines;
  /// The addresses of the routines that run before main.
  std::vector<uint64_t> constructors;
  std::deque<CodePlace> places;
};

/// Reads unoptimised LLVM bitcode or assembly with line tables. `underTest` judges the path of a source file.
IrModule readModule(const std::filesystem::path& file, const std::function<bool(const std::string&)>& underTest);

}  // namespace kfcheck::proof
