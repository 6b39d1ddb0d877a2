#include "harness/foreign/rewrite/api_probes.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <set>

#include "harness/foreign/rewrite/runtime_calls.h"

namespace kfcheck {
namespace {

void callProbe(llvm::Instruction& before, const char* name, llvm::Value* argument = nullptr) {
  if (llvm::Function* probe = before.getModule()->getFunction(name)) {
    llvm::IRBuilder<> builder(&before);
    argument == nullptr ? builder.CreateCall(probe)
                        : builder.CreateCall(probe, builder.CreatePointerCast(argument, probe->getArg(0)->getType()));
  }
}

void callProbeAtExits(llvm::Function& function, const char* name, llvm::Value* argument = nullptr) {
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) {
      callProbe(*block.getTerminator(), name, argument);
    }
  }
}

}  // namespace

void addApiProbes(llvm::Module& module) {
  static const std::set<std::string_view> kHandshakes{
      "SoftSyncAllImpl", "IBSet", "IBWait", "InitDetermineComputeWorkspace", "WaitPreBlock", "NotifyNextBlock"};
  for (llvm::Function& function : module) {
    const std::string_view symbol = function.getName();
    if (function.getSubprogram() == nullptr || function.isDeclaration() || !symbol.starts_with("_ZN7AscendC")) {
      continue;
    }
    const std::string_view title = function.getSubprogram()->getName();
    const std::string_view name = title.substr(0, title.find('<'));
    const bool isOfBuffer = symbol.starts_with("_ZN7AscendC4TBufI") || symbol.starts_with("_ZN7AscendC8TQueBindI");
    const bool isOfPool = symbol.starts_with("_ZN7AscendC5TPipe") || symbol.starts_with("_ZN7AscendC8TBufPoolI");
    // With a length, Get gives a part of its buffer.
    if (isOfBuffer && (name == "AllocTensor" || name == "Get") && function.hasStructRetAttr() &&
        function.arg_size() == 2) {
      callProbeAtExits(function, "kfcheck_probe_buffer", function.getArg(0));
    } else if (isOfPool && (name == "Reset" || name == "Destroy" || name == "InitBuffer")) {
      callProbeAtExits(function, "kfcheck_probe_new_layout");
    } else if (kHandshakes.contains(name)) {
      callProbe(*function.getEntryBlock().getFirstNonPHIOrDbg(), "kfcheck_probe_handshake_begins");
      callProbeAtExits(function, "kfcheck_probe_handshake_ends");
    }
  }
}

}  // namespace kfcheck
