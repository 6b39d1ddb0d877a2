// C++ as words and signs, for what can be told without a compiler.
#pragma once

#include <string_view>

namespace kfcheck {

constexpr bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// The next word or sign, past spaces, comments and strings. Empty at the end.
std::string_view takeToken(const char*& at, const char* end);

}  // namespace kfcheck
