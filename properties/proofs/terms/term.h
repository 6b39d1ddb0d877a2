// Formulas over machine words of up to 64 bits. A truth value is a word of one bit.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace kfcheck::proof {

enum class TermOp : uint8_t {
  Constant,
  Variable,
  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,
  Equal,
  ULess,
  SLess,
  SAddOverflows,
  SSubOverflows,
  SMulOverflows,
  UAddOverflows,
  UMulOverflows,
  /// A path condition: an earlier path, and one more fact.
  Path,
  Select,
  ZeroExtend,
  SignExtend,
  Extract,
  /// The first argument is the high part.
  Concat,
};

struct Node;
/// Equal terms are one node, so pointers can be compared.
using Term = const Node*;

struct Node {
  TermOp op = TermOp::Constant;
  unsigned width = 0;
  /// Of a constant; the index of a variable; the lowest bit of an extract; the length of a path; a tag.
  uint64_t value = 0;
  std::array<Term, 3> args{};

  /// Greater than the ids of the arguments.
  uint32_t id = 0;
  /// How many constants a tree of selects chooses from, or 0 if the term is anything else.
  unsigned choices = 0;
  /// Two unknowns are multiplied or divided somewhere inside.
  bool nonlinear = false;

  [[nodiscard]] bool isConstant() const { return op == TermOp::Constant; }
  [[nodiscard]] bool is(uint64_t constant) const { return isConstant() && value == constant; }
};

struct Variable {
  /// Only an input can be given to a native run.
  enum class Kind : uint8_t { Input, LoopTurn, Unknown };

  std::string name;
  Kind kind = Kind::Unknown;
  uint64_t least = 0;
  uint64_t most = 0;
};

constexpr unsigned kWordBits = 64;
constexpr uint64_t maskOf(unsigned width) { return width >= kWordBits ? ~uint64_t{0} : (uint64_t{1} << width) - 1; }
constexpr int64_t asSigned(uint64_t value, unsigned width) {
  return static_cast<int64_t>(value << (kWordBits - width)) >> (kWordBits - width);
}
constexpr bool isPredicate(TermOp op) { return op >= TermOp::Equal && op <= TermOp::Path; }

/// What a binary operation gives for operands of `width` bits. Division by zero is as in SMT-LIB.
uint64_t compute(TermOp op, unsigned width, uint64_t left, uint64_t right);

/// The terms that the roots are made of, arguments first.
std::vector<Term> coneOf(std::span<const Term> roots);

/// Makes and owns terms, and folds what it can.
class Terms {
 public:
  Term constant(uint64_t value, unsigned width = kWordBits);
  Term truth(bool value) { return constant(value ? 1 : 0, 1); }
  /// The same description gives the same term.
  Term variable(const Variable& variable, unsigned width = kWordBits);
  Term unknown(const std::string& name, unsigned width) {
    return variable({name, Variable::Kind::Unknown, 0, maskOf(width)}, width);
  }
  Term binary(TermOp op, Term left, Term right);
  Term negation(Term condition) { return binary(TermOp::Xor, condition, truth(true)); }
  Term select(Term condition, Term ifTrue, Term ifFalse);
  /// Extends as `extension` says, or truncates.
  Term resize(Term term, unsigned width, TermOp extension = TermOp::ZeroExtend);
  Term extract(Term term, unsigned lowestBit, unsigned width);
  /// The same value as a node of its own, so that equal products on different lines can be told apart.
  Term tagged(Term product, uint64_t tag) { return intern({product->op, product->width, tag, product->args}); }
  Term concat(Term high, Term low);

  /// A path starts as truth(true), and is truth(false) once it plainly contradicts itself.
  Term extendPath(Term path, Term fact);
  struct Junction {
    Term path;
    /// Tells the first path from the second.
    Term cameByFirst;
  };
  Junction joinPaths(Term first, Term second);

  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }

 private:
  struct SameShape {
    size_t operator()(Term term) const;
    bool operator()(Term left, Term right) const;
  };

  Term intern(Node node);
  Term withConstant(TermOp op, Term left, Term right);
  Term withItself(TermOp op, Term term);

  std::deque<Node> nodes_;
  std::unordered_set<Term, SameShape, SameShape> interned_;
  std::vector<Variable> variables_;
  std::unordered_map<std::string, Term> variablesByName_;
};

}  // namespace kfcheck::proof
