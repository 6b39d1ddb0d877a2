#include "harness/foreign/rewrite/ssbuf_pointers.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "harness/foreign/rewrite/ssbuf_address.h"

namespace kfcheck {
namespace {

bool pointsIntoSsbuf(const llvm::Value* value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == kSsbufAddressSpace;
}

/// Adds the base to a pointer that is still a bare offset, as null and constants are.
llvm::Value* withSsbufBase(llvm::IRBuilder<>& builder, llvm::Value* pointer) {
  llvm::Value* number = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
  llvm::Value* isBare = builder.CreateICmpULT(number, builder.getInt64(kSsbufBase / 2));
  llvm::Value* placed = builder.CreateSelect(isBare, builder.CreateAdd(number, builder.getInt64(kSsbufBase)), number);
  return builder.CreateIntToPtr(placed, pointer->getType());
}

/// Whether an instruction takes an operand for a place in memory, and does not just pass it on or compare it.
bool usesAsPlace(const llvm::Instruction& instruction, const llvm::Use& operand) {
  if (llvm::isa<llvm::StoreInst>(instruction)) {
    return operand.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  }
  return llvm::isa<llvm::LoadInst, llvm::MemIntrinsic, llvm::GetElementPtrInst, llvm::PtrToIntInst,
                   llvm::AddrSpaceCastInst>(instruction);
}

void placeOperands(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  for (llvm::Use& operand : instruction.operands()) {
    if (!pointsIntoSsbuf(operand)) {
      continue;
    }
    if (usesAsPlace(instruction, operand)) {
      operand.set(withSsbufBase(builder, operand));
    } else if (llvm::isa<llvm::ConstantExpr>(operand)) {
      operand.set(llvm::ConstantFoldConstant(llvm::cast<llvm::Constant>(withSsbufBase(builder, operand)),
                                             instruction.getModule()->getDataLayout()));
    }
  }
}

void convertIntegers(llvm::Instruction& cast) {
  if (llvm::isa<llvm::IntToPtrInst>(cast) && pointsIntoSsbuf(&cast)) {
    llvm::IRBuilder<> builder(&cast);
    llvm::Value* offset = builder.CreateZExtOrTrunc(cast.getOperand(0), builder.getInt64Ty());
    cast.setOperand(0, builder.CreateAdd(offset, builder.getInt64(kSsbufBase)));
  } else if (llvm::isa<llvm::PtrToIntInst>(cast) && pointsIntoSsbuf(cast.getOperand(0))) {
    llvm::IRBuilder<> builder(&cast);
    llvm::Value* address = builder.CreatePtrToInt(cast.getOperand(0), builder.getInt64Ty());
    llvm::Value* offset = builder.CreateSub(address, builder.getInt64(kSsbufBase));
    cast.replaceAllUsesWith(builder.CreateZExtOrTrunc(offset, cast.getType()));
    cast.eraseFromParent();
  }
}

}  // namespace

void placeSsbufPointers(llvm::Function& function) {
  std::vector<llvm::Instruction*> written;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    written.push_back(&instruction);
  }
  for (llvm::Instruction* instruction : written) {
    placeOperands(*instruction);
    convertIntegers(*instruction);
  }
}

}  // namespace kfcheck
