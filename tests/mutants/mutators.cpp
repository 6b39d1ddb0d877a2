#include "tests/mutants/mutators.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace kfcheck {
namespace {

struct Piece {
  std::string_view text;
  size_t offset;
  int line;
};

bool isWordLetter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

size_t lengthOfPiece(std::string_view rest) {
  const auto through = [&](std::string_view closer, size_t from) {
    return std::min(rest.size(), std::min(rest.size(), rest.find(closer, from)) + closer.size());
  };
  if (rest.starts_with("//") || rest.starts_with('#')) {
    return std::min(rest.size(), rest.find('\n'));
  }
  if (rest.starts_with("/*") || rest.starts_with('"')) {
    return rest.starts_with('"') ? through("\"", 1) : through("*/", 2);
  }
  if (isWordLetter(rest[0])) {
    return static_cast<size_t>(std::find_if_not(rest.begin(), rest.end(), isWordLetter) - rest.begin());
  }
  constexpr std::array<std::string_view, 13> kPairs{"==", "!=", "<=", ">=", "&&", "||", "++",
                                                    "--", "+=", "->", "::", "<<", ">>"};
  return std::find(kPairs.begin(), kPairs.end(), rest.substr(0, 2)) != kPairs.end() ? 2 : 1;
}

std::vector<Piece> piecesOf(std::string_view text) {
  std::vector<Piece> pieces;
  int line = 1;
  for (size_t at = 0; at < text.size();) {
    const std::string_view piece = text.substr(at, lengthOfPiece(text.substr(at)));
    if (std::isspace(static_cast<unsigned char>(piece[0])) == 0 && piece[0] != '#' && !piece.starts_with("//") &&
        !piece.starts_with("/*")) {
      pieces.push_back({piece, at, line});
    }
    line += static_cast<int>(std::count(piece.begin(), piece.end(), '\n'));
    at += piece.size();
  }
  return pieces;
}

/// Another name of the header that differs from this one in one telling letter or digit.
std::string likeNamed(std::string_view word, const std::set<std::string_view>& words) {
  for (const std::string_view pair : {"AB", "BA", "ab", "ba", "MN", "NM", "01", "10", "12", "21", "SD", "DS"}) {
    for (size_t at = word.find(pair[0]); at != std::string_view::npos && word.size() > 3;
         at = word.find(pair[0], at + 1)) {
      std::string other(word);
      other[at] = pair[1];
      if (words.contains(other)) {
        return other;
      }
    }
  }
  return {};
}

class Mutator {
 public:
  explicit Mutator(std::string_view text) : text_(text), pieces_(piecesOf(text)) {
    for (const Piece& piece : pieces_) {
      words_.insert(piece.text);
    }
  }

  std::vector<Mutant> run() && {
    for (size_t i = 1; i + 1 < pieces_.size(); ++i) {
      const std::string_view word = pieces_[i].text;
      if (word.ends_with("ASSERT") || word.starts_with("TRACE_") || word == "__asm__") {
        i = endOfStatement(i);
      } else if (word == "template" && pieces_[i + 1].text == "<") {
        ++i;
      } else if (word == "{") {
        scopes_.push_back(scopeOpenedAt(i));
      } else if (word == "}" && !scopes_.empty()) {
        scopes_.pop_back();
      } else if (!scopes_.empty()) {
        mutateAt(i);
      }
    }
    return std::move(mutants_);
  }

 private:
  struct Scope {
    std::string_view name;
    bool isCode = false;
  };

  [[nodiscard]] bool startsStatement(size_t i) const {
    return pieces_[i - 1].text == ";" || pieces_[i - 1].text == "{" || pieces_[i - 1].text == "}";
  }

  [[nodiscard]] size_t endOfStatement(size_t i) const {
    for (int depth = 0; i + 1 < pieces_.size() && (depth != 0 || pieces_[i].text != ";"); ++i) {
      depth += pieces_[i].text == "(" ? 1 : (pieces_[i].text == ")" ? -1 : 0);
    }
    return i;
  }

  /// A template's parameters may hold a macro, which would pass for the name of a function.
  [[nodiscard]] size_t afterTemplateHeader(size_t i) const {
    if (pieces_[i].text != "template") {
      return i;
    }
    int depth = 0;
    do {
      const std::string_view word = pieces_[++i].text;
      depth += word == "<" ? 1 : (word == ">" || word == ">>" ? -static_cast<int>(word.size()) : 0);
    } while (depth > 0 && i + 1 < pieces_.size());
    return afterTemplateHeader(i + 1);
  }

  [[nodiscard]] Scope scopeOpenedAt(size_t brace) const {
    if (!scopes_.empty() && scopes_.back().isCode) {
      return scopes_.back();
    }
    size_t first = brace;
    while (first > 1 && !startsStatement(first)) {
      --first;
    }
    Scope scope{scopes_.empty() ? "" : scopes_.back().name};
    for (size_t i = first; (i = afterTemplateHeader(i)) < brace && !scope.isCode; ++i) {
      if (pieces_[i + 1].text == "(") {
        scope = {pieces_[i].text, true};
      } else if (pieces_[i].text == "struct" || pieces_[i].text == "class" || pieces_[i].text == "namespace") {
        scope.name = pieces_[i + 1].text;
      }
    }
    return scope;
  }

  void add(size_t first, size_t last, std::string replacement, const std::string& edit) {
    const std::string key = fmt::format("{}: {}", scopes_.back().name, edit);
    const size_t offset = pieces_[first].offset;
    mutants_.push_back({fmt::format("{} #{}", key, ++occurrences_[key]), pieces_[first].line, offset,
                        pieces_[last].offset + pieces_[last].text.size() - offset, std::move(replacement)});
  }
  void replace(size_t i, const std::string& replacement) {
    add(i, i, replacement, fmt::format("{} to {}", pieces_[i].text, replacement));
  }

  void deleteStatement(size_t i) {
    const std::string_view word = pieces_[i].text;
    const std::string_view next = pieces_[i + 1].text;
    const bool isExpression = word == "*" || next == "." || next == "->" || next == "=" || next == "+=" ||
                              next == "++" || next == "--" ||
                              (next == "(" && word != "if" && word != "for" && word != "while" && word != "return") ||
                              (next == "<" && std::isupper(static_cast<unsigned char>(word[0])) != 0 &&
                               word.find("Tensor") == std::string_view::npos);
    // The clauses of a `for` are not statements.
    if (isExpression && text_.find_last_not_of(" \t", pieces_[i].offset - 1) == text_.rfind('\n', pieces_[i].offset)) {
      const bool member = next == "." || next == "->";
      add(i, endOfStatement(i), ";",
          fmt::format("delete {}{}", word, member ? fmt::format("{}{}", next, pieces_[i + 2].text) : ""));
    }
  }

  void mutateAt(size_t i) {
    static const std::map<std::string_view, std::string> kInCode{
        {"==", "!="}, {"!=", "=="}, {">=", ">"}, {"<=", "<"},       {"<", "<="},      {">", "<"},
        {"&&", "||"}, {"||", "&&"}, {"+", "-"},  {"true", "false"}, {"false", "true"}};
    static const std::map<std::string_view, std::string> kNarrower{
        {"uint64_t", "uint32_t"}, {"uint32_t", "uint16_t"}, {"int32_t", "int16_t"}};
    const std::string_view word = pieces_[i].text;
    const bool isCode = scopes_.back().isCode;
    // An angle bracket of a template has no space before it.
    const bool spaced = text_[pieces_[i].offset - 1] == ' ' || isWordLetter(word[0]);
    if (isCode && startsStatement(i)) {
      deleteStatement(i);
    }
    if (const auto other = kInCode.find(word); isCode && spaced && other != kInCode.end()) {
      replace(i, other->second);
    } else if (const auto narrower = kNarrower.find(word);
               !isCode && startsStatement(i) && narrower != kNarrower.end() && pieces_[i + 2].text == ";") {
      add(i, i, narrower->second, fmt::format("narrow {}", pieces_[i + 1].text));
    } else if (std::isdigit(static_cast<unsigned char>(word[0])) != 0 && isCode) {
      replace(i, std::to_string(std::stoull(std::string(word), nullptr, 0) + 1));
    } else if (std::isdigit(static_cast<unsigned char>(word[0])) != 0 && pieces_[i - 1].text == "=") {
      const uint64_t value = std::stoull(std::string(word), nullptr, 0);
      const std::string half = std::to_string(value == 0 ? 1 : value / 2);
      add(i, i, half, fmt::format("{} becomes {}", pieces_[i - 2].text, half));
    } else if (const std::string twin = isCode && isWordLetter(word[0]) ? likeNamed(word, words_) : ""; !twin.empty()) {
      replace(i, twin);
    }
  }

  std::string_view text_;
  std::vector<Piece> pieces_;
  std::set<std::string_view> words_;
  std::vector<Scope> scopes_;
  std::map<std::string, int> occurrences_;
  std::vector<Mutant> mutants_;
};

}  // namespace

std::vector<Mutant> mutantsOf(std::string_view header) { return Mutator(header).run(); }

}  // namespace kfcheck
