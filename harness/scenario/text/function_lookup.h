#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "model/queue/wire_format.h"

namespace kfcheck {

/// For PostRaw: a function id that the target declares, and that kfcheck has no name for. It may be empty.
using FunctionLookup = std::function<std::optional<FunctionCode>(std::string_view name)>;

}  // namespace kfcheck
