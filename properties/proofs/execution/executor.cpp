#include "properties/proofs/execution/executor.h"

#include <fmt/format.h>

#include <utility>

namespace kfcheck::proof {
namespace {

constexpr uint64_t kMaxSteps = 8'000'000;
constexpr unsigned kMaxCallDepth = 200;
constexpr uint64_t kMaxMovedBytes = 1 << 20;

unsigned storedBytes(unsigned width) { return (width + 7) / 8; }

}  // namespace

Execution execute(const IrModule& module, uint64_t routine, Terms& terms, const ExecutionSettings& settings) {
  return Executor(module, terms, settings).run(routine);
}

Execution Executor::run(uint64_t routine) {
  State state{terms_.truth(true), SymbolicMemory(terms_, module_), {}};
  try {
    for (const uint64_t constructor : module_.constructors) {
      call(terms_.constant(constructor), {}, state);
    }
    call(terms_.constant(routine), {}, state);
  } catch (const Untranslatable& obstacle) {
    throw Untranslatable(fmt::format("there is no translation for {}{}", obstacle.what(), here()));
  }
  execution_.path = state.path;
  return std::move(execution_);
}

std::string Executor::here() const {
  return place_ == nullptr
             ? ""
             : fmt::format(" at {}:{}", std::filesystem::path(place_->file).filename().string(), place_->line);
}

void Executor::call(Term callee, const std::vector<Term>& arguments, State& state) {
  if (!callee->isConstant() || callee->value - kFirstRoutineAddress >= module_.routines.size()) {
    throw Untranslatable("a call through an unknown pointer");
  }
  const Routine& routine = module_.routines[callee->value - kFirstRoutineAddress];
  if (routine.blocks.empty()) {
    callPrimitive(routine.name, arguments, state);
    return;
  }
  if (++depth_ > kMaxCallDepth) {
    throw Untranslatable("recursion without a known end");
  }
  Frame frame{routine, std::vector<Term>(routine.registers),
              std::vector<std::optional<State>>(routine.blocks.size() + 1)};
  for (size_t index = 0; index < routine.parameters.size(); ++index) {
    frame.registers[routine.parameters[index].value] = arguments.at(index);
  }
  const size_t callersObjects = state.memory.objectCount();
  frame.waiting.front() = std::move(state);
  for (size_t block = 0; block < routine.blocks.size(); ++block) {
    runWaiting(frame, block);
  }
  --depth_;
  if (!frame.waiting.back()) {
    state = State{terms_.truth(false), SymbolicMemory(terms_, module_), {}};
    return;
  }
  state = std::move(*frame.waiting.back());
  state.memory.releaseFrom(callersObjects);
}

void Executor::runWaiting(Frame& frame, size_t index) {
  if (!frame.waiting[index]) {
    return;
  }
  State state = *std::exchange(frame.waiting[index], std::nullopt);
  if (frame.routine.blocks[index].loop.empty()) {
    runBlock(frame, index, std::move(state));
  } else {
    runLoop(frame, index, std::move(state));
  }
}

void Executor::runBlock(Frame& frame, size_t index, State state) {
  const Block& block = frame.routine.blocks[index];
  steps_ += block.instructions.size() + 1;
  if (steps_ > kMaxSteps) {
    throw Untranslatable(fmt::format("a run of more than {} instructions", kMaxSteps));
  }
  for (size_t parameter = 0; parameter < block.parameters.size(); ++parameter) {
    frame.registers[block.parameters[parameter].value] = state.carried[parameter];
  }
  for (const Instruction& instruction : block.instructions) {
    step(frame, instruction, state);
    if (state.isDead()) {
      return;
    }
  }
  if (block.returns) {
    state.carried = valuesOf(frame, *block.returns);
    arrive(frame.waiting.back(), std::move(state));
    return;
  }
  for (const Edge& edge : block.edges) {
    const Term path = terms_.extendPath(state.path, valueOf(frame, edge.condition));
    if (path == state.path) {
      arrive(frame.waiting[edge.target], {path, std::move(state.memory), valuesOf(frame, edge.arguments)});
      return;
    }
    if (!path->is(0)) {
      arrive(frame.waiting[edge.target], {path, state.memory, valuesOf(frame, edge.arguments)});
    }
  }
}

void Executor::arrive(std::optional<State>& waiting, State state) {
  if (!waiting) {
    waiting = std::move(state);
    return;
  }
  const Terms::Junction junction = terms_.joinPaths(waiting->path, state.path);
  waiting->path = junction.path;
  waiting->memory.mergeFrom(state.memory, junction.cameByFirst);
  for (size_t index = 0; index < state.carried.size(); ++index) {
    waiting->carried[index] = terms_.select(junction.cameByFirst, waiting->carried[index], state.carried[index]);
  }
}

Term Executor::valueOf(const Frame& frame, const Operand& operand) {
  switch (operand.kind) {
    case Operand::Kind::Constant:
      return terms_.constant(operand.value, operand.width);
    case Operand::Kind::Register:
      return frame.registers[operand.value];
    default:
      return terms_.unknown(fmt::format("undefined.{}", serial_++), operand.width);
  }
}

std::vector<Term> Executor::valuesOf(const Frame& frame, std::span<const Operand> operands) {
  std::vector<Term> values;
  values.reserve(operands.size());
  for (const Operand& operand : operands) {
    values.push_back(valueOf(frame, operand));
  }
  return values;
}

void Executor::step(Frame& frame, const Instruction& instruction, State& state) {
  place_ = instruction.place != nullptr ? instruction.place : place_;
  const bool underTest = instruction.place != nullptr && instruction.place->underTest;
  placeUnderTest_ = underTest ? place_ : placeUnderTest_;

  if (instruction.kind == Instruction::Kind::Call) {
    call(valueOf(frame, instruction.operands[0]), valuesOf(frame, std::span(instruction.operands).subspan(1)), state);
    for (size_t index = 0; index < instruction.results.size() && !state.isDead(); ++index) {
      frame.registers[instruction.results[index].value] = state.carried.at(index);
    }
    return;
  }
  std::array<Term, 3> operands{};
  for (size_t index = 0; index < instruction.operands.size(); ++index) {
    operands[index] = valueOf(frame, instruction.operands[index]);
  }
  if (Term result = resultOf(instruction, operands, state)) {
    if (underTest && instruction.op == TermOp::Mul && !operands[0]->isConstant() && !operands[1]->isConstant()) {
      result = terms_.tagged(result, static_cast<uint64_t>(place_->line));
    }
    frame.registers[instruction.results[0].value] = result;
    const bool computes =
        instruction.kind == Instruction::Kind::Binary || instruction.kind == Instruction::Kind::Resize;
    if (underTest && computes && !result->isConstant() && result != operands[0] && result->op != TermOp::Variable) {
      execution_.origins.emplace(result, place_);
    }
  }
}

Term Executor::resultOf(const Instruction& instruction, const std::array<Term, 3>& operands, State& state) {
  const unsigned width = instruction.results.empty() ? 0 : instruction.results[0].width;
  switch (instruction.kind) {
    case Instruction::Kind::Binary:
      return terms_.binary(instruction.op, operands[0], operands[1]);
    case Instruction::Kind::Resize:
      return terms_.resize(operands[0], width, instruction.op);
    case Instruction::Kind::Select:
      return terms_.select(operands[0], operands[1], operands[2]);
    case Instruction::Kind::Allocate:
      return state.memory.allocate(operands[0]->value, serial_++);
    case Instruction::Kind::Load:
      guard(Hazard::OutsideObject, state, state.memory.outside(operands[0], storedBytes(width)));
      return terms_.resize(state.memory.load(operands[0], storedBytes(width)), width);
    case Instruction::Kind::Store:
      guard(Hazard::OutsideObject, state, state.memory.outside(operands[0], storedBytes(operands[1]->width)));
      state.memory.store(operands[0], terms_.resize(operands[1], 8 * storedBytes(operands[1]->width)));
      return nullptr;
    case Instruction::Kind::Copy:
    case Instruction::Kind::Fill:
      moveBytes(instruction, operands, state);
      return nullptr;
    case Instruction::Kind::Guard:
      guard(instruction.hazard, state, operands[0]);
      return nullptr;
    default:
      throw Untranslatable(instruction.text);
  }
}

void Executor::moveBytes(const Instruction& instruction, const std::array<Term, 3>& operands, State& state) {
  const auto [destination, source, length] = operands;
  if (!length->isConstant() || length->value > kMaxMovedBytes) {
    throw Untranslatable("a copy or fill of unknown or very great length");
  }
  const uint64_t bytes = length->value;
  guard(Hazard::OutsideObject, state, state.memory.outside(destination, bytes));
  if (instruction.kind == Instruction::Kind::Copy) {
    guard(Hazard::OutsideObject, state, state.memory.outside(source, bytes));
    state.memory.copy(destination, source, bytes);
    return;
  }
  const Term word = terms_.binary(TermOp::Mul, terms_.resize(source, kWordBits), terms_.constant(0x0101010101010101));
  for (uint64_t done = 0; done < bytes; done += sizeof(uint64_t)) {
    const auto width = static_cast<unsigned>(8 * std::min<uint64_t>(bytes - done, sizeof(uint64_t)));
    state.memory.store(terms_.binary(TermOp::Add, destination, terms_.constant(done)), terms_.resize(word, width));
  }
}

// The run goes on with the wrapped value. Assuming the hazard away would hide what it leads to.
void Executor::guard(Hazard hazard, const State& state, Term strikes) {
  if (!strikes->is(0)) {
    const HazardName& name = nameOf(hazard);
    execution_.goals.push_back(
        {Goal::Kind::Hazard, name.check, name.label, hazard, state.path, strikes, placeUnderTest_});
  }
}

}  // namespace kfcheck::proof
