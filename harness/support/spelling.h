// Matching the words that people write against the words that we know.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kfcheck {

bool equalIgnoringCase(std::string_view left, std::string_view right);

/// `CubeFormat::ND` gives `ND`. Space around the word goes too.
std::string_view unqualified(std::string_view word);

/// "unknown call 'Itrate'; did you mean 'Iterate'?", or the list of known words if none is near.
std::string unknownWord(std::string_view kind, std::string_view word, const std::vector<std::string_view>& known);

/// A decimal, hexadecimal or binary integer, with any C++ suffix. Values above INT64_MAX keep their bits.
std::optional<int64_t> parseInteger(std::string_view text);

}  // namespace kfcheck
