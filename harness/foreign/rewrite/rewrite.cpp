#include "harness/foreign/rewrite/rewrite.h"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#if LLVM_VERSION_MAJOR >= 15
#include <llvm/Transforms/Scalar/LowerAtomicPass.h>
#else
#include <llvm/Transforms/Scalar/LowerAtomic.h>
#endif

#include "harness/foreign/rewrite/function_rewrite.h"
#include "harness/foreign/rewrite/outside_calls.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"

namespace kfcheck {

// Unoptimised, so that each load in the source is a load in the code, with its own line.
std::vector<std::string> bitcodeFlags() {
  return {"-O0",
          "-c",
          "-emit-llvm",
          "-Xclang",
          "-disable-llvm-passes",
          "-gline-tables-only",
          "-fno-exceptions",
          "-fno-rtti",
          "-fno-threadsafe-statics",
          "-fasynchronous-unwind-tables",
          "-fno-stack-protector",
          "-fvisibility=hidden",
          "-fPIC",
          "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift-exponent,array-bounds,return,unreachable"};
}

std::vector<std::string> moduleFlags() { return {"-O0", "-w", "-fPIC", "-shared", "-nodefaultlibs", "-Wl,-Bsymbolic"}; }

void rewriteBitcode(const std::filesystem::path& file, const RewriteSettings& settings) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file.string(), error, context);
  if (module == nullptr) {
    throw InputError(
        fmt::format("cannot read what the compiler wrote ({}). This kfcheck needs clang {}: set KFCHECK_CXX to it",
                    error.getMessage().str(), LLVM_VERSION_MAJOR));
  }
  redirectCompilerChecks(*module, settings);
  if (settings.defersUnknownCalls) {
    defineOutsideVariables(*module);
  }
  ModuleMap map(*module);
  std::vector<llvm::Function*> defined;
  for (llvm::Function& function : *module) {
    if (!function.isDeclaration()) {
      defined.push_back(&function);
    }
  }
  llvm::FunctionAnalysisManager noAnalyses;
  for (llvm::Function* function : defined) {
    // The cores' caches are not coherent, so an atomic operation is no more than its load and its store.
    llvm::LowerAtomicPass().run(*function, noAnalyses);
    rewriteFunction(*function, authorOf(*function, settings), map);
  }
  defineOutsideFunctions(*module, settings);
  map.finish();
  llvm::StripDebugInfo(*module);
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(*module, stream);
  writeFile(file, stream.str());
}

}  // namespace kfcheck
