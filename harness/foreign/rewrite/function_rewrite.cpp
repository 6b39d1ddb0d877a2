#include "harness/foreign/rewrite/function_rewrite.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <algorithm>
#include <map>

#include "harness/foreign/rewrite/contract.h"
#include "harness/foreign/rewrite/runtime_calls.h"
#include "harness/foreign/rewrite/ssbuf_pointers.h"

namespace kfcheck {
namespace {

/// Whether a value is `loaded & mask`, perhaps with more bits put in.
bool keepsLoadedBits(const llvm::Value& value) {
  const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(&value);
  if (operation != nullptr && operation->getOpcode() == llvm::Instruction::Or) {
    return keepsLoadedBits(*operation->getOperand(0));
  }
  return operation != nullptr && operation->getOpcode() == llvm::Instruction::And &&
         llvm::isa<llvm::LoadInst>(operation->getOperand(0)) && llvm::isa<llvm::ConstantInt>(operation->getOperand(1));
}

class FunctionRewrite {
 public:
  FunctionRewrite(llvm::Function& function, Author author, ModuleMap& map)
      : function_(function), layout_(function.getParent()->getDataLayout()), author_(author), map_(map) {}

  void run() {
    copyArgumentsToLocals();
    const llvm::SetVector<llvm::BasicBlock*> loops = loopTops();
    // Nothing in such a function changes while a loop in another spins.
    if (loops.empty() && author_ != Author::Protocol) {
      promoteLocals();
    }
    const std::vector<llvm::AllocaInst*> variables = locals();
    std::vector<llvm::Instruction*> accesses;
    for (llvm::Instruction& instruction : llvm::instructions(function_)) {
      if (needsRuntime(instruction)) {
        accesses.push_back(&instruction);
      }
    }
    std::for_each(accesses.begin(), accesses.end(), [&](llvm::Instruction* access) { redirect(*access); });
    std::for_each(loops.begin(), loops.end(), [&](llvm::BasicBlock* top) { watchLoop(*top); });
    if (author_ == Author::Protocol) {
      markSites();
      probeAllocator();
    }
    moveToFrame(variables);
  }

 private:
  // A struct that is passed by value lies on the host's stack. A store to it there would look like a lasting change,
  // and no loop that calls the function like a spin.
  void copyArgumentsToLocals() {
    for (llvm::Argument& argument : function_.args()) {
      if (llvm::Type* type = argument.getParamByValType()) {
        llvm::IRBuilder<> builder(&function_.getEntryBlock().front());
        llvm::AllocaInst* local = builder.CreateAlloca(type);
        local->setAlignment(std::max(local->getAlign(), argument.getParamAlign().valueOrOne()));
        argument.replaceAllUsesWith(local);
        builder.CreateMemCpy(local, local->getAlign(), &argument, llvm::Align(1), layout_.getTypeAllocSize(type));
      }
    }
  }

  [[nodiscard]] llvm::SetVector<llvm::BasicBlock*> loopTops() const {
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> edges;
    llvm::FindFunctionBackedges(function_, edges);
    llvm::SetVector<llvm::BasicBlock*> tops;
    for (const auto& [from, to] : edges) {
      tops.insert(const_cast<llvm::BasicBlock*>(to));
    }
    return tops;
  }

  [[nodiscard]] std::vector<llvm::AllocaInst*> locals() const {
    std::vector<llvm::AllocaInst*> found;
    for (llvm::Instruction& instruction : function_.getEntryBlock()) {
      if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
          local != nullptr && !local->isArrayAllocation()) {
        found.push_back(local);
      }
    }
    return found;
  }

  void promoteLocals() {
    std::vector<llvm::AllocaInst*> plain = locals();
    std::erase_if(plain, [](const llvm::AllocaInst* local) { return !llvm::isAllocaPromotable(local); });
    if (!plain.empty()) {
      llvm::DominatorTree dominators(function_);
      llvm::PromoteMemToReg(plain, dominators);
    }
  }

  /// Whether an access is sure to stay inside one local variable, or to read one constant.
  [[nodiscard]] bool isPrivate(const llvm::Value* pointer, llvm::Type* type, bool stores) const {
    llvm::APInt offset(64, 0);
    const llvm::Value* base = pointer->stripAndAccumulateConstantOffsets(layout_, offset, true);
    llvm::Type* whole = nullptr;
    if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(base)) {
      whole = local->getAllocatedType();
    } else if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(base);
               global != nullptr && global->isConstant() && !stores) {
      whole = global->getValueType();
    }
    return whole != nullptr && !offset.isNegative() &&
           offset.getZExtValue() + bytesOf(type) <= uint64_t{layout_.getTypeAllocSize(whole)};
  }

  [[nodiscard]] uint64_t bytesOf(llvm::Type* type) const { return layout_.getTypeStoreSize(type); }

  [[nodiscard]] bool needsRuntime(const llvm::Instruction& instruction) const {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      return !isPrivate(load->getPointerOperand(), load->getType(), false);
    }
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      return !isPrivate(store->getPointerOperand(), store->getValueOperand()->getType(), true);
    }
    return llvm::isa<llvm::MemIntrinsic>(instruction);
  }

  /// It stays on the host's stack, where it is no part of the code's state.
  llvm::AllocaInst* hiddenLocal(llvm::Type* type) {
    return llvm::IRBuilder<>(&function_.getEntryBlock().front()).CreateAlloca(type);
  }

  void redirect(llvm::Instruction& access) {
    llvm::IRBuilder<> builder(&access);
    const uint32_t traits = author_ == Author::Kfcheck ? uint32_t{kTrustedAccess} : 0;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) {
      llvm::Value* bytes = callRuntime(
          builder, "kfcheckRtLoad", bytePointer(function_.getContext()),
          {load->getPointerOperand(), builder.getInt64(bytesOf(load->getType())), builder.getInt32(traits)});
      load->setOperand(0, builder.CreatePointerCast(bytes, load->getPointerOperandType()));
      load->setAlignment(llvm::Align(1));
      return;
    }
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
      llvm::Type* type = store->getValueOperand()->getType();
      llvm::AllocaInst*& value = storedValues_[type];
      value = value != nullptr ? value : hiddenLocal(type);
      builder.CreateStore(store->getValueOperand(), value);
      const uint32_t pointer = type->isPointerTy() && author_ == Author::Protocol ? uint32_t{kKeepsPointer} : 0;
      const uint32_t bitField = keepsLoadedBits(*store->getValueOperand()) ? uint32_t{kSetsBitField} : 0;
      callRuntime(builder, "kfcheckRtStore", nullptr,
                  {store->getPointerOperand(), value, builder.getInt64(bytesOf(type)),
                   builder.getInt32(traits | pointer | bitField)});
    } else {
      auto& bulk = llvm::cast<llvm::MemIntrinsic>(access);
      const bool fills = llvm::isa<llvm::MemSetInst>(bulk);
      llvm::Value* source =
          fills ? builder.CreateZExt(bulk.getArgOperand(1), builder.getInt32Ty()) : bulk.getArgOperand(1);
      callRuntime(builder, fills ? "kfcheckRtFill" : "kfcheckRtCopy", nullptr,
                  {bulk.getRawDest(), source, builder.CreateZExt(bulk.getLength(), builder.getInt64Ty()),
                   builder.getInt32(traits)});
    }
    access.eraseFromParent();
  }

  void watchLoop(llvm::BasicBlock& top) {
    llvm::LLVMContext& context = function_.getContext();
    llvm::Value* state = llvm::ConstantPointerNull::get(bytePointer(context));
    if (top.phis().empty()) {
      llvm::Type* words = llvm::ArrayType::get(llvm::Type::getInt64Ty(context), sizeof(LoopState) / sizeof(uint64_t));
      state = hiddenLocal(words);
      llvm::IRBuilder<>(function_.getEntryBlock().getTerminator())
          .CreateStore(llvm::Constant::getNullValue(words), state);
    }
    llvm::IRBuilder<> builder(&*top.getFirstInsertionPt());
    callRuntime(builder, "kfcheckRtLoop", nullptr, {state});
  }

  void markSites() {
    const llvm::StringRef name = function_.getSubprogram()->getName();
    map_.beginFunction(name.substr(0, name.find('<')));
    llvm::Constant* current =
        function_.getParent()->getOrInsertGlobal("kfcheckRtSite", bytePointer(function_.getContext()));
    for (llvm::BasicBlock& block : function_) {
      llvm::Constant* guard = map_.beginBlock();
      std::map<std::pair<llvm::StringRef, unsigned>, llvm::Constant*> sites;
      for (llvm::Instruction& instruction : block) {
        const llvm::DILocation* place = instruction.getDebugLoc().get();
        if (place == nullptr || place->getLine() == 0) {
          continue;
        }
        llvm::Constant*& site = sites[{place->getFilename(), place->getLine()}];
        site = site != nullptr ? site : map_.addSite(place->getFilename(), place->getLine());
        if (llvm::isa<llvm::CallInst, llvm::ReturnInst>(instruction)) {
          llvm::IRBuilder<>(&instruction).CreateStore(site, current);
        }
      }
      llvm::IRBuilder<> builder(&*block.getFirstInsertionPt());
      callRuntime(builder, "kfcheckRtBlock", nullptr, {guard});
    }
  }

  // A reservation changes only the client's own variables, so nothing in memory shows it.
  void probeAllocator() {
    if (function_.getSubprogram()->getName() != "AllocUB" || function_.arg_size() < 3 ||
        !function_.getArg(1)->getType()->isIntegerTy() || !function_.getArg(2)->getType()->isPointerTy() ||
        !function_.getReturnType()->isPointerTy()) {
      return;
    }
    llvm::IRBuilder<> builder(&function_.getEntryBlock().front());
    llvm::Value* bytes = builder.CreateZExt(function_.getArg(1), builder.getInt64Ty());
    callRuntime(builder, "kfcheckRtReserving", nullptr, {bytes});
    for (llvm::ReturnInst* exit : exits()) {
      builder.SetInsertPoint(exit);
      callRuntime(builder, "kfcheckRtReserved", nullptr, {exit->getReturnValue(), bytes, function_.getArg(2)});
    }
  }

  [[nodiscard]] std::vector<llvm::ReturnInst*> exits() const {
    std::vector<llvm::ReturnInst*> found;
    for (llvm::BasicBlock& block : function_) {
      if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator())) {
        found.push_back(exit);
      }
    }
    return found;
  }

  void moveToFrame(const std::vector<llvm::AllocaInst*>& variables) {
    if (variables.empty()) {
      return;
    }
    std::vector<uint64_t> offsets;
    uint64_t bytes = 0;
    uint64_t alignment = 1;
    for (const llvm::AllocaInst* variable : variables) {
      alignment = std::max(alignment, variable->getAlign().value());
      offsets.push_back(llvm::alignTo(bytes, variable->getAlign()));
      bytes = offsets.back() + uint64_t{layout_.getTypeAllocSize(variable->getAllocatedType())};
    }
    llvm::IRBuilder<> builder(&function_.getEntryBlock().front());
    llvm::Type* pointer = bytePointer(function_.getContext());
    llvm::Constant* top = function_.getParent()->getOrInsertGlobal("kfcheckRtStackTop", pointer);
    llvm::Value* earlierTop = builder.CreateLoad(pointer, top);
    llvm::Value* frame =
        callRuntime(builder, "kfcheckRtFrame", pointer, {builder.getInt64(bytes), builder.getInt64(alignment)});
    for (size_t i = 0; i < variables.size(); ++i) {
      variables[i]->replaceAllUsesWith(builder.CreatePointerCast(
          builder.CreateConstGEP1_64(builder.getInt8Ty(), frame, offsets[i]), variables[i]->getType()));
    }
    std::for_each(variables.begin(), variables.end(), [](llvm::AllocaInst* variable) { variable->eraseFromParent(); });
    for (llvm::ReturnInst* exit : exits()) {
      llvm::IRBuilder<>(exit).CreateStore(earlierTop, top);
    }
  }

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  Author author_;
  ModuleMap& map_;
  /// By type: where a value waits while the runtime stores it.
  std::map<llvm::Type*, llvm::AllocaInst*> storedValues_;
};

}  // namespace

void rewriteFunction(llvm::Function& function, Author author, ModuleMap& map) {
  placeSsbufPointers(function);
  FunctionRewrite(function, author, map).run();
}

}  // namespace kfcheck
