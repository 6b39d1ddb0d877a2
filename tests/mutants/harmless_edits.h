#pragma once

#include "tests/mutants/pull_requests.h"

namespace kfcheck {

/// Changes that a maintainer might make, and that break nothing. Each must pass `verify --against`.
std::vector<NamedEdit> harmlessEdits();

}  // namespace kfcheck
