#include "harness/foreign/rewrite/module_map.h"

#include <llvm/IR/Constants.h>

#include "harness/foreign/rewrite/runtime_calls.h"

namespace kfcheck {
namespace {

llvm::GlobalVariable* declareBytes(llvm::Module& module, llvm::StringRef name) {
  return llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, llvm::Type::getInt8Ty(module.getContext())));
}

llvm::Constant* byteAt(llvm::GlobalVariable* start, uint64_t offset) {
  llvm::LLVMContext& context = start->getContext();
  return llvm::ConstantExpr::getGetElementPtr(llvm::Type::getInt8Ty(context), start,
                                              llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), offset));
}

llvm::GlobalVariable* exportArray(llvm::Module& module, llvm::StringRef name, llvm::Constant* contents) {
  auto* array = llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, contents->getType()));
  array->setInitializer(contents);
  return array;
}

void replaceStart(llvm::GlobalVariable* start, llvm::GlobalVariable* array) {
  start->replaceAllUsesWith(llvm::ConstantExpr::getPointerCast(array, start->getType()));
  start->eraseFromParent();
}

}  // namespace

ModuleMap::ModuleMap(llvm::Module& module)
    : module_(module),
      textStart_(declareBytes(module, "kfcheck.text")),
      guardsStart_(declareBytes(module, "kfcheck.guards")) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.isConstant() && !variable.isDeclaration() && !variable.hasAppendingLinkage()) {
      variables_.push_back(&variable);
    }
  }
}

void ModuleMap::beginFunction(llvm::StringRef name) { text_ += "function " + name.str() + "\n"; }

llvm::Constant* ModuleMap::beginBlock() {
  text_ += "block\n";
  return byteAt(guardsStart_, sizeof(uint32_t) * blocks_++);
}

llvm::Constant* ModuleMap::addSite(llvm::StringRef file, unsigned line) {
  if (file != file_) {
    file_ = file.str();
    text_ += "file " + file_ + "\n";
  }
  llvm::Constant* site = byteAt(textStart_, text_.size());
  text_ += "line " + std::to_string(line) + "\n";
  return site;
}

void ModuleMap::finish() {
  llvm::LLVMContext& context = module_.getContext();
  std::vector<llvm::Constant*> addresses;
  for (llvm::GlobalVariable* variable : variables_) {
    // The runtime gives each core a copy, so one variable serves every thread.
    variable->setThreadLocal(false);
    const uint64_t bytes = module_.getDataLayout().getTypeAllocSize(variable->getValueType());
    text_ += "variable " + std::to_string(bytes) + " " + variable->getName().str() + "\n";
    addresses.push_back(llvm::ConstantExpr::getPointerCast(variable, bytePointer(context)));
  }
  addresses.push_back(llvm::ConstantPointerNull::get(bytePointer(context)));
  exportArray(module_, "kfcheck_variables",
              llvm::ConstantArray::get(llvm::ArrayType::get(bytePointer(context), addresses.size()), addresses));
  llvm::ArrayType* guards = llvm::ArrayType::get(llvm::Type::getInt32Ty(context), blocks_ + 1);
  replaceStart(guardsStart_, exportArray(module_, "kfcheck_guards", llvm::ConstantAggregateZero::get(guards)));
  replaceStart(textStart_, exportArray(module_, "kfcheck_map", llvm::ConstantDataArray::getString(context, text_)));
}

}  // namespace kfcheck
