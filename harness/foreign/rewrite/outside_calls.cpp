#include "harness/foreign/rewrite/outside_calls.h"

#include <dlfcn.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <algorithm>
#include <array>

#include "harness/foreign/rewrite/contract.h"
#include "harness/foreign/rewrite/runtime_calls.h"

namespace kfcheck {
namespace {

/// In the order of Undefined.
constexpr std::array kCompilerChecks{"add_overflow",    "sub_overflow",        "mul_overflow",
                                     "negate_overflow", "shift_out_of_bounds", "divrem_overflow",
                                     "out_of_bounds",   "missing_return",      "builtin_unreachable"};

bool endsTheProcess(std::string_view name) {
  constexpr std::array<std::string_view, 9> kNames{"exit",  "_exit", "_Exit",         "quick_exit",     "abort",
                                                   "raise", "kill",  "__assert_fail", "_ZSt9terminatev"};
  return std::find(kNames.begin(), kNames.end(), name) != kNames.end();
}

bool prints(std::string_view name) {
  constexpr std::array<std::string_view, 10> kNames{"printf",  "fprintf", "vprintf", "vfprintf", "puts",
                                                    "putchar", "fputs",   "fputc",   "fwrite",   "fflush"};
  // The members of std::ostream, and its operators.
  return name.starts_with("_ZNSo") || name.starts_with("_ZStls") ||
         std::find(kNames.begin(), kNames.end(), name) != kNames.end();
}

bool belongsToKfcheck(std::string_view name) {
  return name.starts_with("kfcheckRt") || name.starts_with("_ZN7kfcheck4hook");
}

bool hostDefines(const llvm::GlobalValue& value) {
  return dlsym(RTLD_DEFAULT, value.getName().str().c_str()) != nullptr;
}

llvm::BasicBlock* beginBody(llvm::Function& function) {
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  return llvm::BasicBlock::Create(function.getContext(), "", &function);
}

void defineAsSilent(llvm::Function& function) {
  llvm::IRBuilder<> builder(beginBody(function));
  llvm::Type* result = function.getReturnType();
  if (result->isVoidTy()) {
    builder.CreateRetVoid();
  } else if (result->isPointerTy() && !function.arg_empty()) {
    builder.CreateRet(builder.CreatePointerCast(function.getArg(0), result));
  } else {
    builder.CreateRet(llvm::Constant::getNullValue(result));
  }
}

void defineAsStop(llvm::Function& function, llvm::StringRef runtime) {
  llvm::IRBuilder<> builder(beginBody(function));
  const std::string signature = llvm::demangle(function.getName().str());
  // What is left of "unsigned long name<>(...)" is the name.
  const std::string head = signature.substr(0, signature.find_first_of("<("));
  callRuntime(builder, runtime, nullptr, {builder.CreateGlobalString(head.substr(head.rfind(' ') + 1))});
  builder.CreateUnreachable();
  // The end of a case unwinds through it.
  function.removeFnAttr(llvm::Attribute::NoUnwind);
}

}  // namespace

Author authorOf(const llvm::Function& function, const RewriteSettings& settings) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source == nullptr ? Author::Library : settings.authorOf(source->getFilename());
}

namespace {

void replaceCompilerChecks(llvm::Module& module,
                           const std::function<bool(const llvm::Function&, Undefined)>& isChecked) {
  for (uint32_t what = 0; what < kCompilerChecks.size(); ++what) {
    llvm::Function* handler = module.getFunction(std::string("__ubsan_handle_") + kCompilerChecks[what]);
    if (handler == nullptr) {
      continue;
    }
    for (llvm::User* user : llvm::make_early_inc_range(handler->users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      if (isChecked(*call->getFunction(), Undefined{what})) {
        llvm::IRBuilder<> builder(call);
        llvm::Value* divisor = Undefined{what} == Undefined::Quotient ? call->getArgOperand(2) : builder.getInt64(0);
        callRuntime(builder, "kfcheckRtUndefined", nullptr, {builder.getInt32(what), divisor});
      }
      call->eraseFromParent();
    }
    handler->eraseFromParent();
  }
  // The handlers' descriptions of each place would pass for variables of the code.
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    if (variable.hasPrivateLinkage() && variable.use_empty()) {
      variable.eraseFromParent();
    }
  }
}

}  // namespace

void redirectCompilerChecks(llvm::Module& module, const RewriteSettings& settings) {
  replaceCompilerChecks(module, [&](const llvm::Function& function, Undefined what) {
    const Author author = authorOf(function, settings);
    // A kernel's author can do nothing about an overflow in the vendor's library, whose results are checked anyway.
    const bool isVendorsOverflow =
        settings.code != Code::Protocol && author == Author::Library && what < Undefined::Quotient;
    return author != Author::Kfcheck && !isVendorsOverflow;
  });
}

void dropCompilerChecks(llvm::Module& module) {
  replaceCompilerChecks(module, [](const llvm::Function&, Undefined) { return false; });
}

void defineOutsideVariables(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration() || hostDefines(variable)) {
      continue;
    }
    // An array of no length is a place that the device's linker chooses, such as the start of free UB.
    if (module.getDataLayout().getTypeAllocSize(variable.getValueType()) == 0) {
      variable.replaceAllUsesWith(llvm::ConstantPointerNull::get(variable.getType()));
    } else {
      variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
    }
  }
}

void defineOutsideFunctions(llvm::Module& module, const RewriteSettings& settings) {
  for (llvm::Function& function : module) {
    const std::string_view name = function.getName();
    if (!function.isDeclaration() || function.isIntrinsic() || belongsToKfcheck(name)) {
      continue;
    }
    if (endsTheProcess(name)) {
      defineAsStop(function, "kfcheckRtExit");
    } else if (prints(name)) {
      defineAsSilent(function);
    } else if (settings.defersUnknownCalls && !hostDefines(function)) {
      defineAsStop(function, "kfcheckRtUnknown");
    }
  }
}

}  // namespace kfcheck
