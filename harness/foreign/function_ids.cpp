#include "harness/foreign/function_ids.h"

#include <regex>

#include "harness/foreign/source_target.h"

namespace kfcheck {
namespace {

std::optional<uint32_t> valueOfEnumerator(const std::string& written, const FunctionIds& earlier) {
  static const std::regex number(R"((0[xX][0-9a-fA-F]{1,4}|[0-9]{1,5})[uU]?)");
  if (std::regex_match(written, number)) {
    return static_cast<uint32_t>(std::stoul(written, nullptr, 0));
  }
  const auto other = earlier.find(written);
  return other == earlier.end() ? std::nullopt : std::optional(static_cast<uint32_t>(other->second));
}

void readEnumerators(const std::string& body, FunctionIds& ids) {
  static const std::regex commentOrDirective(R"(//.*|/\*[^]*?\*/|#.*)");
  static const std::regex enumerator(R"((\w+)\s*(?:=\s*([^,]*[^,\s]))?)");
  const std::string code = std::regex_replace(body, commentOrDirective, " ");
  std::optional<uint32_t> value = 0;
  for (std::sregex_iterator next(code.begin(), code.end(), enumerator), end; next != end; ++next) {
    if ((*next)[2].matched) {
      value = valueOfEnumerator((*next)[2], ids);
    }
    if (value) {
      ids[(*next)[1]] = FunctionCode{(*value)++};
    }
  }
}

}  // namespace

FunctionIds declaredFunctionIds(const std::string& text) {
  constexpr std::string_view kHead = "enum class KFC_Enum";
  FunctionIds ids;
  for (size_t head = text.find(kHead); head != std::string::npos; head = text.find(kHead, head + 1)) {
    if (const size_t open = text.find_first_of("{;", head); open != std::string::npos && text[open] == '{') {
      readEnumerators(text.substr(open + 1, text.find("};", open) - open - 1), ids);
    }
  }
  return ids;
}

FunctionIds unknownFunctionIds(Target& target) {
  FunctionIds ids;
  if (const SourceTarget* sources = target.sources()) {
    for (const SourceFile& file : sources->protocolFiles()) {
      ids.merge(declaredFunctionIds(file.text));
    }
  }
  for (size_t function = 0; function < kFunctionCount; ++function) {
    ids.erase(std::string(name(static_cast<Function>(function))));
  }
  return ids;
}

}  // namespace kfcheck
