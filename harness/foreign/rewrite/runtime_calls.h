#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace kfcheck {

inline llvm::PointerType* bytePointer(llvm::LLVMContext& context) {
  return llvm::PointerType::get(llvm::Type::getInt8Ty(context), 0);
}

/// Calls a function of contract.h. Pointers of any type will do as arguments, and `result` is null for void.
inline llvm::CallInst* callRuntime(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                                   std::vector<llvm::Value*> arguments) {
  std::vector<llvm::Type*> types;
  for (llvm::Value*& argument : arguments) {
    if (argument->getType()->isPointerTy()) {
      argument = builder.CreatePointerCast(argument, bytePointer(builder.getContext()));
    }
    types.push_back(argument->getType());
  }
  llvm::FunctionType* type = llvm::FunctionType::get(result != nullptr ? result : builder.getVoidTy(), types, false);
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type), arguments);
}

}  // namespace kfcheck
