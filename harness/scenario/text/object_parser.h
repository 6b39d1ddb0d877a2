#pragma once

#include "harness/scenario/scenario.h"
#include "harness/scenario/text/toml_reader.h"

namespace kfcheck {

/// One `[[matmul]]`. Throws InputError.
ObjectDecl readObject(const TomlValue& value);

}  // namespace kfcheck
