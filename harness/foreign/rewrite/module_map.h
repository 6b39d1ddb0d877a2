#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace kfcheck {

/// Builds the three arrays that contract.h describes.
class ModuleMap {
 public:
  /// It notes the variables that the module has now.
  explicit ModuleMap(llvm::Module& module);

  void beginFunction(llvm::StringRef name);
  /// Returns the address of its guard.
  llvm::Constant* beginBlock();
  llvm::Constant* addSite(llvm::StringRef file, unsigned line);
  void finish();

 private:
  llvm::Module& module_;
  std::vector<llvm::GlobalVariable*> variables_;
  /// These stand for the arrays until their lengths are known.
  llvm::GlobalVariable* textStart_;
  llvm::GlobalVariable* guardsStart_;
  std::string text_;
  std::string file_;
  uint64_t blocks_ = 0;
};

}  // namespace kfcheck
