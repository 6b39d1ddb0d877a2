// The prover's only file that includes LLVM, whose headers are slow to compile. It runs no pass: an optimiser would
// assume away the very overflows that are to be found.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <map>
#include <stdexcept>

#include "harness/support/input_error.h"
#include "properties/proofs/ir/module.h"

namespace kfcheck::proof {
namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using Operands = std::vector<Operand>;

struct NotLowered : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Operand literal(uint64_t value, unsigned width = kWordBits) { return {Operand::Kind::Constant, width, value}; }

/// What all the routines of a module share: types, constants and source positions.
class ModuleFacts {
 public:
  struct Word {
    uint64_t offset;
    unsigned width;
  };

  ModuleFacts(const llvm::Module& source, IrModule& module, const std::function<bool(const std::string&)>& underTest)
      : layout(source.getDataLayout()), module_(module), underTest_(underTest) {
    size_t index = 0;
    for (const llvm::GlobalVariable& global : source.globals()) {
      addresses_[&global] = addressOfObject(index++);
    }
    index = 0;
    for (const llvm::Function& function : source) {
      addresses_[&function] = kFirstRoutineAddress + index++;
    }
  }

  [[nodiscard]] uint64_t sizeOf(llvm::Type* type) const { return layout.getTypeAllocSize(type); }

  [[nodiscard]] uint64_t offsetOf(llvm::Type* aggregate, unsigned index) const {
    auto* structure = dyn_cast<llvm::StructType>(aggregate);
    return structure != nullptr ? uint64_t{layout.getStructLayout(structure)->getElementOffset(index)}
                                : index * sizeOf(aggregate->getArrayElementType());
  }

  static unsigned membersOf(llvm::Type* aggregate) {
    return aggregate->isStructTy() ? aggregate->getStructNumElements()
                                   : static_cast<unsigned>(aggregate->getArrayNumElements());
  }

  /// Floating-point numbers count as words, so that they can be moved.
  [[nodiscard]] std::vector<Word> wordsOf(llvm::Type* type, uint64_t offset = 0) const {
    std::vector<Word> words;
    if (type->isAggregateType()) {
      for (unsigned index = 0; index < membersOf(type); ++index) {
        const auto inner =
            wordsOf(type->getContainedType(type->isStructTy() ? index : 0), offset + offsetOf(type, index));
        words.insert(words.end(), inner.begin(), inner.end());
      }
    } else if (!type->isVoidTy()) {
      const uint64_t bits = layout.getTypeSizeInBits(type);
      if (bits > kWordBits || type->isVectorTy()) {
        throw NotLowered("on a vector or on more than 64 bits");
      }
      words.push_back({offset, static_cast<unsigned>(bits)});
    }
    return words;
  }

  [[nodiscard]] uint64_t valueOf(const llvm::Constant* constant) const {
    if (const auto* integer = dyn_cast<llvm::ConstantInt>(constant)) {
      return integer->getLimitedValue();
    }
    if (const auto* real = dyn_cast<llvm::ConstantFP>(constant)) {
      return real->getValueAPF().bitcastToAPInt().getLimitedValue();
    }
    if (constant->isNullValue()) {
      return 0;
    }
    if (const auto found = addresses_.find(constant); found != addresses_.end()) {
      return found->second;
    }
    if (const auto* alias = dyn_cast<llvm::GlobalAlias>(constant)) {
      return valueOf(alias->getAliasee());
    }
    llvm::APInt offset(kWordBits, 0);
    const auto* expression = dyn_cast<llvm::ConstantExpr>(constant);
    const auto* element = dyn_cast<llvm::GEPOperator>(constant);
    if (element != nullptr ? element->accumulateConstantOffset(layout, offset)
                           : expression != nullptr && expression->isCast() && sizeOf(constant->getType()) == 8 &&
                                 sizeOf(expression->getOperand(0)->getType()) == 8) {
      return valueOf(expression->getOperand(0)) + offset.getZExtValue();
    }
    if (expression != nullptr && expression->isCast() && expression->getType()->isIntegerTy(32) &&
        sizeOf(expression->getOperand(0)->getType()) == 8) {
      return static_cast<uint32_t>(valueOf(expression->getOperand(0)));
    }
    throw NotLowered("on a constant expression");
  }

  void writeInitial(const llvm::Constant* constant, uint64_t offset, std::vector<uint8_t>& bytes) const {
    llvm::Type* type = constant->getType();
    if (constant->isNullValue() || isa<llvm::UndefValue>(constant)) {
      return;
    }
    if (type->isAggregateType()) {
      for (unsigned index = 0; index < membersOf(type); ++index) {
        writeInitial(constant->getAggregateElement(index), offset + offsetOf(type, index), bytes);
      }
      return;
    }
    const uint64_t value = valueOf(constant);
    const unsigned width = wordsOf(type).front().width;
    bytes.resize(offset);
    for (unsigned bit = 0; bit < width; bit += 8) {
      bytes.push_back(static_cast<uint8_t>(value >> bit));
    }
  }

  const CodePlace* placeOf(const llvm::Instruction& instruction) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (location == nullptr || location->getLine() == 0) {
      return nullptr;
    }
    const CodePlace*& place = places_[{location->getScope(), location->getLine()}];
    if (place == nullptr) {
      const std::string file = location->getFilename().str();
      const llvm::StringRef function = location->getScope()->getSubprogram()->getName();
      place = &module_.places.emplace_back(
          CodePlace{file, static_cast<int>(location->getLine()), function.split('<').first.str(), underTest_(file)});
    }
    return place;
  }

  const llvm::DataLayout& layout;

 private:
  IrModule& module_;
  const std::function<bool(const std::string&)>& underTest_;
  std::map<const llvm::Constant*, uint64_t> addresses_;
  std::map<std::pair<const void*, unsigned>, const CodePlace*> places_;
};

class RoutineReader {
 public:
  RoutineReader(ModuleFacts& facts, llvm::Function& function, Routine& routine)
      : facts_(facts), function_(function), routine_(routine), loops_(llvm::DominatorTree(function)) {}

  void read() {
    const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function_);
    for (const llvm::BasicBlock* block : order) {
      const size_t index = indices_.size();
      indices_[block] = index;
    }
    routine_.blocks.resize(indices_.size());
    block_ = &routine_.blocks.front();
    attempt("parameter", [&] { readParameters(); });
    for (const llvm::BasicBlock* block : order) {
      block_ = &routine_.blocks[indices_[block]];
      for (const llvm::Loop* loop = loops_.getLoopFor(block); loop != nullptr; loop = loop->getParentLoop()) {
        routine_.blocks[indices_[loop->getHeader()]].loop.push_back(indices_[block]);
      }
      for (const llvm::Instruction& instruction : *block) {
        current_ = &instruction;
        const CodePlace* place = facts_.placeOf(instruction);
        place_ = place != nullptr ? place : place_;
        attempt(instruction.getOpcodeName(), [&] { lower(instruction); });
      }
      block_->place = place_;
    }
  }

 private:
  using Kind = Instruction::Kind;

  // What cannot be lowered matters only if it is reached.
  template <class Lower>
  void attempt(const std::string& what, Lower lowerIt) {
    try {
      lowerIt();
    } catch (const NotLowered& obstacle) {
      emit(Kind::Unsupported, {}).text = "the instruction `" + what + "` " + obstacle.what();
    }
  }

  Operand fresh(unsigned width) { return {Operand::Kind::Register, width, routine_.registers++}; }
  Operands freshFor(llvm::Type* type) {
    Operands registers;
    for (const auto& word : facts_.wordsOf(type)) {
      registers.push_back(fresh(word.width));
    }
    return registers;
  }
  Instruction& emit(Kind kind, Operands operands, Operands results = {}) {
    return block_->instructions.emplace_back(
        Instruction{.kind = kind, .operands = std::move(operands), .results = std::move(results), .place = place_});
  }
  Operand produce(Kind kind, Operands operands, unsigned width, TermOp op = TermOp::Constant) {
    emit(kind, std::move(operands), {fresh(width)}).op = op;
    return block_->instructions.back().results.front();
  }
  Operand binary(TermOp op, Operand left, Operand right) {
    return produce(Kind::Binary, {left, right}, isPredicate(op) ? 1 : left.width, op);
  }
  Operand negation(Operand condition) { return binary(TermOp::Xor, condition, literal(1, 1)); }
  Operand displaced(Operand address, uint64_t bytes) {
    return bytes == 0 ? address : binary(TermOp::Add, address, literal(bytes));
  }
  void guard(Hazard hazard, Operand strikes) { emit(Kind::Guard, {strikes}).hazard = hazard; }

  Operands wordsOf(const llvm::Value* value) {
    if (const auto* constant = dyn_cast<llvm::Constant>(value)) {
      Operands words;
      for (const auto& word : facts_.wordsOf(value->getType())) {
        words.push_back(isa<llvm::UndefValue>(value) ? Operand{Operand::Kind::Undefined, word.width}
                                                     : literal(facts_.valueOf(constant), word.width));
      }
      return words;
    }
    // A register holds the value of the latest turn only, whichever turn left the loop.
    const auto* definition = dyn_cast<llvm::Instruction>(value);
    const llvm::Loop* loop = definition != nullptr ? loops_.getLoopFor(definition->getParent()) : nullptr;
    if (!values_.contains(value) || (loop != nullptr && !loop->contains(current_))) {
      throw NotLowered("on a value from inside a loop or from an unsupported instruction");
    }
    return values_[value];
  }
  Operand operand(unsigned index) { return wordsOf(current_->getOperand(index)).at(0); }

  void readParameters() {
    for (const llvm::Argument& argument : function_.args()) {
      Operands& words = values_[&argument] = freshFor(argument.getType());
      routine_.parameters.insert(routine_.parameters.end(), words.begin(), words.end());
      if (argument.hasByValAttr()) {
        const Operand bytes = literal(facts_.sizeOf(argument.getParamByValType()));
        const Operand copy = produce(Kind::Allocate, {bytes}, kWordBits);
        emit(Kind::Copy, {copy, words.front(), bytes});
        words = {copy};
      }
    }
  }

  void lower(const llvm::Instruction& instruction) {
    if (instruction.isTerminator()) {
      lowerTerminator(instruction);
    } else {
      Operands result = resultOf(instruction);
      values_[&instruction] = std::move(result);
    }
  }

  Operands resultOf(const llvm::Instruction& instruction) {
    llvm::Type* type = instruction.getType();
    switch (instruction.getOpcode()) {
      case llvm::Instruction::Alloca:
        if (!cast<llvm::AllocaInst>(instruction).isStaticAlloca()) {
          throw NotLowered("of a variable size");
        }
        return {produce(Kind::Allocate,
                        {literal(facts_.sizeOf(cast<llvm::AllocaInst>(instruction).getAllocatedType()))}, kWordBits)};
      case llvm::Instruction::Load:
        return load(type);
      case llvm::Instruction::Store:
        store(instruction.getOperand(0));
        return {};
      case llvm::Instruction::GetElementPtr:
        return {elementAddress(cast<llvm::GetElementPtrInst>(instruction))};
      case llvm::Instruction::BitCast:
      case llvm::Instruction::Freeze:
        return wordsOf(instruction.getOperand(0));
      case llvm::Instruction::Trunc:
      case llvm::Instruction::ZExt:
      case llvm::Instruction::SExt:
      case llvm::Instruction::PtrToInt:
      case llvm::Instruction::IntToPtr:
        return {produce(Kind::Resize, {operand(0)}, facts_.wordsOf(type).front().width,
                        isa<llvm::SExtInst>(instruction) ? TermOp::SignExtend : TermOp::ZeroExtend)};
      case llvm::Instruction::ICmp:
        return {comparison(cast<llvm::ICmpInst>(instruction).getPredicate())};
      case llvm::Instruction::Select:
        return {produce(Kind::Select, {operand(0), operand(1), operand(2)}, facts_.wordsOf(type).front().width)};
      case llvm::Instruction::PHI: {
        Operands words = freshFor(type);
        block_->parameters.insert(block_->parameters.end(), words.begin(), words.end());
        return words;
      }
      case llvm::Instruction::ExtractValue:
        return member(cast<llvm::ExtractValueInst>(instruction));
      case llvm::Instruction::Call:
        return call(cast<llvm::CallInst>(instruction));
      default:
        return {arithmetic(instruction)};
    }
  }

  Operands load(llvm::Type* type) {
    Operands words;
    for (const auto& word : facts_.wordsOf(type)) {
      words.push_back(produce(Kind::Load, {displaced(operand(0), word.offset)}, word.width));
    }
    return words;
  }

  void store(const llvm::Value* value) {
    const Operands words = wordsOf(value);
    size_t next = 0;
    for (const auto& word : facts_.wordsOf(value->getType())) {
      emit(Kind::Store, {displaced(operand(1), word.offset), words[next++]});
    }
  }

  Operand elementAddress(const llvm::GetElementPtrInst& instruction) {
    Operand address = operand(0);
    uint64_t offset = 0;
    for (auto step = llvm::gep_type_begin(instruction); step != llvm::gep_type_end(instruction); ++step) {
      const Operand index = wordsOf(step.getOperand()).front();
      if (step.isStruct()) {
        offset += facts_.offsetOf(step.getStructType(), static_cast<unsigned>(index.value));
      } else if (index.kind == Operand::Kind::Constant) {
        offset += static_cast<uint64_t>(asSigned(index.value, index.width)) * facts_.sizeOf(step.getIndexedType());
      } else {
        const Operand wide = produce(Kind::Resize, {index}, kWordBits, TermOp::SignExtend);
        address =
            binary(TermOp::Add, address, binary(TermOp::Mul, wide, literal(facts_.sizeOf(step.getIndexedType()))));
      }
    }
    return displaced(address, offset);
  }

  Operand comparison(llvm::CmpInst::Predicate predicate) {
    using llvm::ICmpInst;
    if (ICmpInst::isEquality(predicate)) {
      const Operand equal = binary(TermOp::Equal, operand(0), operand(1));
      return predicate == ICmpInst::ICMP_EQ ? equal : negation(equal);
    }
    const unsigned first = ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate) ? 1 : 0;
    const Operand less =
        binary(ICmpInst::isSigned(predicate) ? TermOp::SLess : TermOp::ULess, operand(first), operand(1 - first));
    return ICmpInst::isStrictPredicate(predicate) ? less : negation(less);
  }

  Operands member(const llvm::ExtractValueInst& instruction) {
    const Operands words = wordsOf(instruction.getAggregateOperand());
    if (words.size() != ModuleFacts::membersOf(instruction.getAggregateOperand()->getType())) {
      throw NotLowered("on nested structs");
    }
    return {words[instruction.getIndices().front()]};
  }

  static TermOp operationOf(unsigned opcode) {
    using I = llvm::Instruction;
    static const std::map<unsigned, TermOp> kOperations{
        {I::Add, TermOp::Add},   {I::Sub, TermOp::Sub},   {I::Mul, TermOp::Mul},   {I::UDiv, TermOp::UDiv},
        {I::SDiv, TermOp::SDiv}, {I::URem, TermOp::URem}, {I::SRem, TermOp::SRem}, {I::And, TermOp::And},
        {I::Or, TermOp::Or},     {I::Xor, TermOp::Xor},   {I::Shl, TermOp::Shl},   {I::LShr, TermOp::LShr},
        {I::AShr, TermOp::AShr}};
    if (!kOperations.contains(opcode)) {
      throw NotLowered("of LLVM");
    }
    return kOperations.at(opcode);
  }

  Operand overflows(TermOp op, bool isSigned) {
    const TermOp bySign = op == TermOp::Add   ? TermOp::SAddOverflows
                          : op == TermOp::Sub ? TermOp::SSubOverflows
                                              : TermOp::SMulOverflows;
    const TermOp byCarry = op == TermOp::Add   ? TermOp::UAddOverflows
                           : op == TermOp::Sub ? TermOp::ULess
                                               : TermOp::UMulOverflows;
    return binary(isSigned ? bySign : byCarry, operand(0), operand(1));
  }

  Operand arithmetic(const llvm::Instruction& instruction) {
    const TermOp op = operationOf(instruction.getOpcode());
    const Operand left = operand(0);
    const Operand right = operand(1);
    const unsigned width = left.width;
    if (instruction.isShift()) {
      guard(Hazard::ShiftTooFar, binary(TermOp::ULess, literal(width - 1, width), right));
    } else if (isa<llvm::OverflowingBinaryOperator>(instruction) && instruction.hasNoSignedWrap()) {
      guard(Hazard::SignedOverflow, overflows(op, true));
    } else if (instruction.isIntDivRem()) {
      guard(Hazard::DivisionByZero, binary(TermOp::Equal, right, literal(0, width)));
    }
    if (op == TermOp::SDiv || op == TermOp::SRem) {
      guard(Hazard::SignedOverflow, binary(TermOp::And, binary(TermOp::Equal, right, literal(maskOf(width), width)),
                                           binary(TermOp::Equal, left, literal(uint64_t{1} << (width - 1), width))));
    }
    return binary(op, left, right);
  }

  Operands call(const llvm::CallInst& instruction) {
    if (const auto* assembly = dyn_cast<llvm::InlineAsm>(instruction.getCalledOperand())) {
      if (!llvm::StringRef(assembly->getAsmString()).trim().empty() || !instruction.getType()->isVoidTy()) {
        throw NotLowered("of inline assembly");
      }
      return {};
    }
    if (const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      return builtIn(*intrinsic);
    }
    Operands operands = wordsOf(instruction.getCalledOperand());
    for (const llvm::Use& argument : instruction.args()) {
      const Operands words = wordsOf(argument);
      operands.insert(operands.end(), words.begin(), words.end());
    }
    return emit(Kind::Call, operands, freshFor(instruction.getType())).results;
  }

  Operands builtIn(const llvm::IntrinsicInst& intrinsic) {
    const llvm::Intrinsic::ID id = intrinsic.getIntrinsicID();
    if (const auto* checked = dyn_cast<llvm::WithOverflowInst>(&intrinsic)) {
      const TermOp op = operationOf(checked->getBinaryOp());
      return {binary(op, operand(0), operand(1)), overflows(op, checked->isSigned())};
    }
    if (id == llvm::Intrinsic::expect) {
      return {operand(0)};
    }
    if (id == llvm::Intrinsic::is_constant) {
      return {literal(0, 1)};
    }
    if (isa<llvm::MemIntrinsic>(intrinsic)) {
      emit(isa<llvm::MemSetInst>(intrinsic) ? Kind::Fill : Kind::Copy, {operand(0), operand(1), operand(2)});
    } else if (id == llvm::Intrinsic::trap) {
      guard(Hazard::Trap, literal(1, 1));
    } else if (!intrinsic.isAssumeLikeIntrinsic() || !intrinsic.getType()->isVoidTy()) {
      throw NotLowered("of " + intrinsic.getCalledFunction()->getName().str());
    }
    return {};
  }

  void addEdge(Operand condition, const llvm::BasicBlock* target) {
    Edge edge{condition, indices_[target], {}};
    const llvm::Loop* loop = loops_.getLoopFor(target);
    const bool turnsLoop = loop != nullptr && loop->getHeader() == target && loop->contains(current_);
    if (edge.target <= indices_[current_->getParent()] && !turnsLoop) {
      throw NotLowered("into the middle of a loop");
    }
    for (const llvm::PHINode& phi : target->phis()) {
      const Operands words = wordsOf(phi.getIncomingValueForBlock(current_->getParent()));
      edge.arguments.insert(edge.arguments.end(), words.begin(), words.end());
    }
    block_->edges.push_back(std::move(edge));
  }

  void lowerTerminator(const llvm::Instruction& instruction) {
    if (const auto* branch = dyn_cast<llvm::BranchInst>(&instruction)) {
      addEdge(branch->isConditional() ? operand(0) : literal(1, 1), branch->getSuccessor(0));
      if (branch->isConditional()) {
        addEdge(negation(operand(0)), branch->getSuccessor(1));
      }
    } else if (const auto* choice = dyn_cast<llvm::SwitchInst>(&instruction)) {
      Operand none = literal(1, 1);
      for (const auto& option : choice->cases()) {
        const Operand matches = binary(TermOp::Equal, operand(0), wordsOf(option.getCaseValue()).front());
        addEdge(matches, option.getCaseSuccessor());
        none = binary(TermOp::And, none, negation(matches));
      }
      addEdge(none, choice->getDefaultDest());
    } else if (isa<llvm::ReturnInst>(instruction)) {
      block_->returns = instruction.getNumOperands() == 0 ? Operands{} : wordsOf(instruction.getOperand(0));
    } else if (isa<llvm::UnreachableInst>(instruction)) {
      guard(Hazard::Trap, literal(1, 1));
    } else {
      throw NotLowered("of LLVM");
    }
  }

  ModuleFacts& facts_;
  llvm::Function& function_;
  Routine& routine_;
  llvm::LoopInfo loops_;
  std::unordered_map<const llvm::BasicBlock*, size_t> indices_;
  std::unordered_map<const llvm::Value*, Operands> values_;
  Block* block_ = nullptr;
  const llvm::Instruction* current_ = nullptr;
  const CodePlace* place_ = nullptr;
};

Global readGlobal(const ModuleFacts& facts, const llvm::GlobalVariable& source) {
  Global global{source.getName().str(), source.getValueType()->isSized() ? facts.sizeOf(source.getValueType()) : 0, {}};
  try {
    if (source.hasInitializer()) {
      facts.writeInitial(source.getInitializer(), 0, global.initial.emplace());
    }
  } catch (const NotLowered&) {
    global.initial.reset();
  }
  return global;
}

}  // namespace

IrModule readModule(const std::filesystem::path& file, const std::function<bool(const std::string&)>& underTest) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const std::unique_ptr<llvm::Module> source = llvm::parseIRFile(file.string(), diagnostic, context);
  if (!source) {
    throw InputError("cannot read what the compiler wrote (" + diagnostic.getMessage().str() +
                     "). This kfcheck needs clang " + std::to_string(LLVM_VERSION_MAJOR) + ": set KFCHECK_CXX to it");
  }
  IrModule module;
  ModuleFacts facts(*source, module, underTest);
  for (const llvm::GlobalVariable& global : source->globals()) {
    module.globals.push_back(readGlobal(facts, global));
  }
  for (llvm::Function& function : *source) {
    Routine& routine = module.routines.emplace_back(Routine{.name = function.getName().str()});
    if (!function.isDeclaration()) {
      RoutineReader(facts, function, routine).read();
    }
  }
  if (const llvm::GlobalVariable* constructors = source->getNamedGlobal("llvm.global_ctors")) {
    for (const llvm::Use& entry : constructors->getInitializer()->operands()) {
      module.constructors.push_back(facts.valueOf(cast<llvm::Constant>(entry)->getAggregateElement(1)));
    }
  }
  return module;
}

}  // namespace kfcheck::proof
