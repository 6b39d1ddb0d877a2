#include "harness/triage/code_text.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace kfcheck {
namespace {

bool isWordPart(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// The length of the string or character literal that starts at `at`, or 0.
size_t literalLength(std::string_view text, size_t at) {
  const char quote = text[at];
  const bool separatesDigits = quote == '\'' && at > 0 && isWordPart(text[at - 1]);
  if ((quote != '"' && quote != '\'') || separatesDigits) {
    return 0;
  }
  size_t end = at + 1;
  while (end < text.size() && text[end] != quote && text[end] != '\n') {
    end += text[end] == '\\' && end + 1 < text.size() && text[end + 1] != '\n' ? 2 : 1;
  }
  return end - at + (end < text.size() && text[end] == quote ? 1 : 0);
}

template <size_t Count>
bool startsWithAnyOf(std::string_view text, const std::array<std::string_view, Count>& words) {
  return std::any_of(words.begin(), words.end(), [&](std::string_view word) { return text.starts_with(word); });
}

/// Follows the braces and the conditional directives of a file.
class BlockReader {
 public:
  struct Block {
    bool holdsStatements = false;
    bool hasCode = false;
    std::vector<int> statements;
  };

  void read(const std::string& line, int number, bool hasCode) {
    const bool isDirective = line.starts_with('#') || continuesDirective_;
    if (isDirective) {
      readDirective(continuesDirective_ ? "" : line);
      continuesDirective_ = line.ends_with('\\');
      return;
    }
    for (size_t at = 0; at < line.size(); at += std::max<size_t>(1, literalLength(line, at))) {
      // The line of a brace may have the code of either side, so only the other letters count.
      current().hasCode = current().hasCode || (hasCode && line[at] != '{' && line[at] != '}');
      readLetter(line[at], number);
    }
  }

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }

 private:
  Block& current() { return blocks_[open_.back()]; }

  void open(bool holdsStatements) {
    open_.push_back(blocks_.size());
    blocks_.push_back({holdsStatements});
  }

  void readDirective(std::string_view line) {
    if ((line.starts_with("#el") || line.starts_with("#endif")) && !conditionals_.empty()) {
      // The branches of a conditional may each open the same brace. The first one's stays open.
      const size_t branch = conditionals_.back();
      std::erase(open_, branch);
      conditionals_.pop_back();
    }
    if (line.starts_with("#if") || line.starts_with("#el")) {
      open(current().holdsStatements);
      conditionals_.push_back(open_.back());
    }
  }

  void readLetter(char letter, int number) {
    constexpr std::array<std::string_view, 4> kDeclareOnly{"constexpr", "static", "using", "typedef"};
    constexpr std::array<std::string_view, 4> kEndsOfSignature{")", ")const", ")noexcept", ")override"};
    if (letter == '{') {
      open(current().holdsStatements || std::any_of(kEndsOfSignature.begin(), kEndsOfSignature.end(),
                                                    [&](std::string_view end) { return statement_.ends_with(end); }));
    } else if (letter == '}') {
      const auto brace = std::find_if(open_.rbegin(), open_.rend() - 1, [&](size_t block) {
        return std::find(conditionals_.begin(), conditionals_.end(), block) == conditionals_.end();
      });
      if (brace != open_.rend() - 1) {
        open_.erase(std::next(brace).base());
      }
    } else if (letter != ';') {
      statement_ += letter;
      return;
    } else if (current().holdsStatements && !statement_.empty() && !startsWithAnyOf(statement_, kDeclareOnly)) {
      current().statements.push_back(number);
    }
    statement_.clear();
  }

  std::vector<Block> blocks_{1};
  std::vector<size_t> open_{0};
  std::vector<size_t> conditionals_;
  std::string statement_;
  bool continuesDirective_ = false;
};

}  // namespace

std::vector<std::string> codeLines(std::string_view text) {
  std::vector<std::string> lines(1);
  bool inComment = false;
  for (size_t at = 0, length = 1; at < text.size(); at += length) {
    const std::string_view rest = text.substr(at);
    length = 1;
    if (rest.front() == '\n') {
      lines.emplace_back();
    } else if (rest.starts_with(inComment ? "*/" : "/*")) {
      inComment = !inComment;
      length = 2;
    } else if (!inComment && rest.starts_with("//")) {
      length = std::min(rest.find('\n'), rest.size());
    } else if (!inComment && std::isspace(static_cast<unsigned char>(rest.front())) == 0) {
      length = std::max<size_t>(1, literalLength(text, at));
      lines.back() += rest.substr(0, length);
    }
  }
  return lines;
}

std::set<int> uncompiledStatements(std::string_view text, const std::map<int, bool>& compiled) {
  BlockReader reader;
  int number = 0;
  for (const std::string& line : codeLines(text)) {
    ++number;
    reader.read(line, number, compiled.contains(number));
  }
  std::set<int> lines;
  for (const BlockReader::Block& block : reader.blocks()) {
    if (!block.hasCode) {
      lines.insert(block.statements.begin(), block.statements.end());
    }
  }
  return lines;
}

}  // namespace kfcheck
