#include "harness/kernel/source/launch_syntax.h"

#include <algorithm>
#include <cctype>

namespace kfcheck::kernel {
namespace {

size_t pastText(std::string_view source, size_t from, std::string_view end) {
  const size_t found = source.find(end, from);
  return found == std::string_view::npos ? source.size() : found + end.size();
}

/// Past the comment, literal or word that begins at `at`, or else past one character.
size_t pastToken(std::string_view source, size_t at) {
  const std::string_view rest = source.substr(at);
  if (rest.starts_with("//") || rest.starts_with("/*")) {
    return pastText(source, at + 2, rest[1] == '/' ? "\n" : "*/");
  }
  if (rest.starts_with("R\"")) {
    const size_t open = pastText(source, at, "(");
    return pastText(source, open, ")" + std::string(source.substr(at + 2, open - at - 3)) + "\"");
  }
  size_t end = at + 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < source.size() && source[end] != rest[0] && source[end] != '\n') {
      end += source[end] == '\\' ? 2U : 1U;
    }
    return std::min(end + 1, source.size());
  }
  const auto isInWord = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  // A number may have apostrophes between its digits.
  const bool isNumber = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
  while (isInWord(rest[0]) && end < source.size() && (isInWord(source[end]) || (isNumber && source[end] == '\''))) {
    ++end;
  }
  return end;
}

/// The first place outside comments, literals and parentheses where `sign` stands, or the end.
size_t findSign(std::string_view source, size_t from, std::string_view sign) {
  for (int depth = 0; from < source.size(); from = pastToken(source, from)) {
    if (depth == 0 && source.substr(from).starts_with(sign)) {
      break;
    }
    depth += source[from] == '(' ? 1 : (source[from] == ')' ? -1 : 0);
  }
  return from;
}

}  // namespace

std::string rewriteLaunches(std::string_view source) {
  std::string rewritten;
  size_t copied = 0;
  for (size_t at = 0; at < source.size(); at = pastToken(source, at)) {
    if (!source.substr(at).starts_with("<<<") || source.substr(0, at).ends_with("operator")) {
      continue;
    }
    size_t close = findSign(source, at + 3, ">>>");
    // In `<<<count<int>>>>`, the last three close the launch.
    while (source.substr(close).starts_with(">>>>")) {
      ++close;
    }
    const size_t open = findSign(source, std::min(close + 3, source.size()), "(");
    const size_t end = findSign(source, std::min(open + 1, source.size()), ")");
    if (end == source.size()) {
      break;
    }
    const std::string_view arguments = source.substr(close + 3, end + 1 - close - 3);
    rewritten.append(source.substr(copied, at - copied)).append(arguments);
    rewritten += ", ::kfcheck::device::Launch{{__FILE__, __LINE__ - " +
                 std::to_string(std::count(arguments.begin(), arguments.end(), '\n')) + "}}(";
    rewritten.append(source.substr(at + 3, close - at - 3)).append(")");
    at = end;
    copied = end + 1;
  }
  return rewritten.append(source.substr(copied));
}

}  // namespace kfcheck::kernel
