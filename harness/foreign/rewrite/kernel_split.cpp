#include "harness/foreign/rewrite/kernel_split.h"

#include <dlfcn.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Local.h>

#include <map>
#include <set>

#include "harness/foreign/rewrite/contract.h"
#include "harness/foreign/rewrite/runtime_calls.h"

namespace kfcheck {
namespace {

struct KernelFunction {
  llvm::Function* function = nullptr;
  std::string task;
  /// Of each argument among the packed ones, and then their end.
  std::vector<uint64_t> offsets;
};

std::string textAt(const llvm::Value* pointer) {
  llvm::StringRef text;
  llvm::getConstantStringInfo(pointer, text);
  return text.str();
}

llvm::Type* packedType(const llvm::Argument& argument) {
  return argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
}

std::vector<uint64_t> packArguments(const llvm::Function& function) {
  constexpr uint64_t kAlignment = 64;
  std::vector<uint64_t> offsets{0};
  for (const llvm::Argument& argument : function.args()) {
    const uint64_t bytes = function.getParent()->getDataLayout().getTypeAllocSize(packedType(argument));
    offsets.push_back(llvm::alignTo(offsets.back() + bytes, kAlignment));
  }
  return offsets;
}

/// The words of the device compiler are annotations here.
std::vector<KernelFunction> kernelsOf(const llvm::Module& module) {
  std::vector<KernelFunction> kernels;
  const llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) {
    return kernels;
  }
  std::map<const llvm::Value*, std::string> tasks;
  for (const llvm::Use& entry : annotations->getInitializer()->operands()) {
    const auto* fields = llvm::cast<llvm::ConstantStruct>(entry.get());
    auto* function = llvm::dyn_cast<llvm::Function>(fields->getOperand(0)->stripPointerCasts());
    const std::string word = textAt(fields->getOperand(1));
    const auto isListed = [&](const KernelFunction& kernel) { return kernel.function == function; };
    if (word.starts_with("task ")) {
      tasks[function] = word;
    } else if (word == "kernel" && function != nullptr && !function->isDeclaration() &&
               llvm::none_of(kernels, isListed)) {
      kernels.push_back({function, "", packArguments(*function)});
    }
  }
  for (KernelFunction& kernel : kernels) {
    kernel.task = tasks[kernel.function];
  }
  return kernels;
}

/// Unoptimised code stores each argument in a variable, and that is what carries the annotation.
std::string describeAnnotation(const KernelFunction& kernel, const llvm::CallBase& annotation) {
  const std::string word = textAt(annotation.getArgOperand(1));
  if (word != "workspace") {
    return word.starts_with("task ") ? word + "\n" : "";
  }
  for (const llvm::User* user : annotation.getArgOperand(0)->stripPointerCasts()->users()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    const auto* argument = store != nullptr ? llvm::dyn_cast<llvm::Argument>(store->getValueOperand()) : nullptr;
    if (argument != nullptr && argument->getParent() == kernel.function) {
      return "workspace " + std::to_string(kernel.offsets[argument->getArgNo()]) + "\n";
    }
  }
  return "";
}

std::string describeKernel(const KernelFunction& kernel) {
  std::string records = "kernel " + kernel.function->getName().str() + "\n" + kernel.task + "\n";
  std::set<std::string> intrinsics;
  std::set<const llvm::Function*> seen{kernel.function};
  for (std::vector<const llvm::Function*> open{kernel.function}; !open.empty();) {
    const llvm::Function* caller = open.back();
    open.pop_back();
    for (const llvm::Instruction& instruction : llvm::instructions(*caller)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr) {
        continue;
      }
      if (callee->getIntrinsicID() == llvm::Intrinsic::var_annotation) {
        records += describeAnnotation(kernel, *call);
      } else if (std::string_view(callee->getName()).starts_with("_ZN7kfcheck4hook7execute")) {
        intrinsics.insert(textAt(call->getArgOperand(0)));
      } else if (seen.insert(callee).second) {
        open.push_back(callee);
      }
    }
  }
  for (const std::string& name : intrinsics) {
    records += "executes " + name + "\n";
  }
  return records;
}

void eraseVariables(llvm::Module& module, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (llvm::GlobalVariable* variable = module.getNamedGlobal(name)) {
      variable->eraseFromParent();
    }
  }
}

/// Drops whatever the exported functions do not reach.
void keepOnly(llvm::Module& module, const std::set<const llvm::GlobalObject*>& exported) {
  eraseVariables(module, {"llvm.global.annotations", "llvm.used", "llvm.compiler.used"});
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (object.isDeclaration() || object.hasAppendingLinkage() || object.hasPrivateLinkage()) {
      continue;
    }
    object.setComdat(nullptr);
    object.setVisibility(llvm::GlobalValue::DefaultVisibility);
    object.setLinkage(exported.contains(&object) ? llvm::GlobalValue::ExternalLinkage
                                                 : llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::GlobalAlias& alias : module.aliases()) {
    alias.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  llvm::ModuleAnalysisManager noAnalyses;
  llvm::GlobalDCEPass().run(module, noAnalyses);
}

llvm::Value* placeOf(llvm::IRBuilder<>& builder, llvm::Value* packed, const KernelFunction& kernel,
                     const llvm::Argument& argument) {
  return builder.CreatePointerCast(
      builder.CreateConstGEP1_64(builder.getInt8Ty(), packed, kernel.offsets[argument.getArgNo()]),
      llvm::PointerType::get(packedType(argument), 0));
}

llvm::Function* addEntry(const KernelFunction& kernel) {
  llvm::Module& module = *kernel.function->getParent();
  llvm::LLVMContext& context = module.getContext();
  llvm::Function* entry = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), {bytePointer(context)}, false),
      llvm::GlobalValue::ExternalLinkage, kEntryPrefix + kernel.function->getName().str(), module);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", entry));
  std::vector<llvm::Value*> arguments;
  for (const llvm::Argument& argument : kernel.function->args()) {
    llvm::Value* place = placeOf(builder, entry->getArg(0), kernel, argument);
    arguments.push_back(argument.hasByValAttr() ? place : builder.CreateLoad(argument.getType(), place));
  }
  builder.CreateCall(kernel.function, arguments)
      ->setAttributes(kernel.function->getAttributes().removeFnAttributes(context));
  builder.CreateRetVoid();
  return entry;
}

/// The device has no exceptions, and the one that ends a launch must run no destructor of the kernel's.
void dropExceptionHandling(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::InvokeInst>(block.getTerminator())) {
      llvm::removeUnwindEdge(&block);
    }
  }
  llvm::removeUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
}

void packInPlaceOfBody(const KernelFunction& kernel) {
  llvm::Function& function = *kernel.function;
  function.deleteBody();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function));
  llvm::Value* bytes = builder.getInt64(kernel.offsets.back());
  llvm::AllocaInst* packed = builder.CreateAlloca(builder.getInt8Ty(), bytes);
  packed->setAlignment(llvm::Align(64));
  builder.CreateMemSet(packed, builder.getInt8(0), bytes, llvm::MaybeAlign());
  for (llvm::Argument& argument : function.args()) {
    llvm::Value* place = placeOf(builder, packed, kernel, argument);
    if (argument.hasByValAttr()) {
      builder.CreateMemCpy(place, llvm::MaybeAlign(), &argument, llvm::MaybeAlign(),
                           uint64_t{function.getParent()->getDataLayout().getTypeAllocSize(packedType(argument))});
    } else {
      builder.CreateStore(&argument, place);
    }
  }
  callRuntime(builder, "kfcheckRtKernelCalled", nullptr,
              {builder.CreateGlobalString(function.getName()), packed, bytes});
  builder.CreateRetVoid();
}

/// The vendor's closed libraries are not here, and a function of theirs matters only when it is called.
void deferMissingFunctions(llvm::Module& module) {
  std::vector<llvm::CallBase*> calls;
  for (llvm::GlobalObject& object : module.global_objects()) {
    const std::string name = object.getName().str();
    const bool isOurs = name.starts_with("kfcheckRt") || name.starts_with("_ZN7kfcheck4hook");
    if (!object.isDeclaration() || name.starts_with("llvm.") || isOurs || !object.hasDefaultVisibility() ||
        dlsym(RTLD_DEFAULT, name.c_str()) != nullptr || name == "atexit") {
      continue;
    }
    object.setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
    for (llvm::User* user : object.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user); call != nullptr && call->getCalledOperand() == &object) {
        calls.push_back(call);
      }
    }
  }
  for (llvm::CallBase* call : calls) {
    llvm::IRBuilder<> builder(call);
    llvm::Value* callee = call->getCalledOperand();
    callRuntime(builder, "kfcheckRtRequire", nullptr, {callee, builder.CreateGlobalString(callee->getName())});
  }
}

}  // namespace

std::string keepDeviceCode(llvm::Module& module) {
  std::string records;
  std::set<const llvm::GlobalObject*> entries;
  // Only the code generator calls the last three, which device/types.h defines for halves.
  for (const char* name : {kPrologueName, "__gnu_h2f_ieee", "__gnu_f2h_ieee", "__truncdfhf2"}) {
    entries.insert(module.getFunction(name));
  }
  for (const KernelFunction& kernel : kernelsOf(module)) {
    records += describeKernel(kernel);
    entries.insert(addEntry(kernel));
  }
  eraseVariables(module, {"llvm.global_ctors", "llvm.global_dtors"});
  keepOnly(module, entries);
  for (llvm::Function& function : module) {
    if (function.hasPersonalityFn()) {
      dropExceptionHandling(function);
    }
  }
  return records;
}

void keepHostCode(llvm::Module& module) {
  for (const KernelFunction& kernel : kernelsOf(module)) {
    packInPlaceOfBody(kernel);
  }
  keepOnly(module, {module.getFunction("main")});
  deferMissingFunctions(module);
}

void exportDescription(llvm::Module& module, const std::string& records) {
  llvm::Constant* text = llvm::ConstantDataArray::getString(module.getContext(), records);
  llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal("kfcheck_describe", text->getType()))->setInitializer(text);
}

}  // namespace kfcheck
