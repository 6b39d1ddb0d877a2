#pragma once

#include "properties/proofs/judge.h"

namespace kfcheck::proof {

/// Obligations that a test writes itself. The text is compiled inside namespace kfcheck::obligations.
class Snippet {
 public:
  explicit Snippet(const std::string& text)
      : program(cache_,
                {"#include \"properties/proofs/obligations/obligation.h\"\nnamespace kfcheck::obligations {\n" + text +
                     "}\n",
                 {}},
                false),
        module(program.read(compiled())) {}

  [[nodiscard]] Declaration declaration(const std::string& name) const {
    for (const Declaration& each : declarationsOf(module)) {
      if (each.name == name) {
        return each;
      }
    }
    throw std::invalid_argument("no obligation " + name);
  }

  [[nodiscard]] ObligationResult prove(const std::string& name, const std::filesystem::path& smt2 = {}) const {
    return judge(program, module, declaration(name), smt2);
  }

 private:
  [[nodiscard]] std::filesystem::path compiled() const {
    const CompileCache::Result result = cache_.compile({program.bitcodeUnit()}).front();
    if (result.output.empty()) {
      throw std::invalid_argument(result.diagnostics);
    }
    return result.output;
  }

  CompileCache cache_{{}, obligationFiles()};

 public:
  const ObligationProgram program;
  const IrModule module;
};

}  // namespace kfcheck::proof
