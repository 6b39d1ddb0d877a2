#include "harness/foreign/rewrite/rewrite.h"

#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>
#if LLVM_VERSION_MAJOR >= 15
#include <llvm/Transforms/Scalar/LowerAtomicPass.h>
#else
#include <llvm/Transforms/Scalar/LowerAtomic.h>
#endif

#include "harness/foreign/rewrite/api_probes.h"
#include "harness/foreign/rewrite/function_rewrite.h"
#include "harness/foreign/rewrite/kernel_split.h"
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

std::vector<std::string> moduleFlags(Code code) {
  // A kernel computes with halves, for which the compiler's own runtime has the routines.
  return {"-O0",
          "-w",
          "-fPIC",
          "-shared",
          "-Wl,-Bsymbolic",
          code == Code::Protocol ? "-nodefaultlibs" : "-rtlib=compiler-rt"};
}

namespace {

void rewriteModule(llvm::Module& module, const RewriteSettings& settings) {
  redirectCompilerChecks(module, settings);
  if (settings.defersUnknownCalls) {
    defineOutsideVariables(module);
  }
  ModuleMap map(module);
  std::vector<llvm::Function*> defined;
  for (llvm::Function& function : module) {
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
  defineOutsideFunctions(module, settings);
  map.finish();
  llvm::StripDebugInfo(module);
}

void rewriteKernel(llvm::Module& module, const RewriteSettings& settings) {
  // Host code runs as it is, so a function that both parts call is needed twice.
  std::unique_ptr<llvm::Module> host = settings.code == Code::DeviceAndHost ? llvm::CloneModule(module) : nullptr;
  addApiProbes(module);
  const std::string records = keepDeviceCode(module);
  rewriteModule(module, settings);
  exportDescription(module, records);
  if (host != nullptr) {
    dropCompilerChecks(*host);
    keepHostCode(*host);
    llvm::StripDebugInfo(*host);
    llvm::Linker::linkModules(module, std::move(host));
  }
}

}  // namespace

void rewriteBitcode(const std::filesystem::path& file, const RewriteSettings& settings) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file.string(), error, context);
  if (module == nullptr) {
    throw InputError(
        fmt::format("cannot read what the compiler wrote ({}). This kfcheck needs clang {}: set KFCHECK_CXX to it",
                    error.getMessage().str(), LLVM_VERSION_MAJOR));
  }
  settings.code == Code::Protocol ? rewriteModule(*module, settings) : rewriteKernel(*module, settings);
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(*module, stream);
  writeFile(file, stream.str());
}

}  // namespace kfcheck
