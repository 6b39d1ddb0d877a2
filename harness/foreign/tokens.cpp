#include "harness/foreign/tokens.h"

#include <algorithm>

namespace kfcheck {

std::string_view takeToken(const char*& at, const char* end) {
  while (at < end) {
    const char* const start = at++;
    const char next = at < end ? *at : '\0';
    if (isNameCharacter(*start)) {
      while (at < end && isNameCharacter(*at)) {
        ++at;
      }
    } else if (*start == '/' && (next == '/' || next == '*')) {
      const std::string_view rest(at + 1, end);
      at = rest.data() +
           std::min(rest.size(), next == '/' ? rest.find('\n') : std::min(rest.find("*/"), rest.size()) + 2);
      continue;
    } else if (*start == '"') {
      while (at < end && *at != '"' && *at != '\n') {
        at += *at == '\\' && at + 1 < end ? 2 : 1;
      }
      at += at < end ? 1 : 0;
      continue;
    } else if (static_cast<unsigned char>(*start) <= ' ' || *start == '\\') {
      continue;
    } else if ((*start == '-' && next == '>') || (*start == ':' && next == ':')) {
      ++at;
    }
    return {start, at};
  }
  return {};
}

}  // namespace kfcheck
