// Names of real Ascend C that scenarios do not model. They are no misspellings, so nothing is suggested for them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kfcheck {

/// "the call 'Cast' is real, but is not modelled", with a hint if there is one.
std::string notModelled(std::string_view kind, std::string_view name, std::string_view hint = {});

bool isUnmodelled(std::string_view word);

/// Why a word that is not among the known ones is refused: as a real name, or else as a misspelling.
std::string refusalOf(std::string_view kind, std::string_view word, const std::vector<std::string_view>& known);

}  // namespace kfcheck
