#pragma once

#include "tests/support/files.h"

namespace kfcheck {

struct HarmlessEdit {
  std::string name;
  std::vector<HeaderEdit> edits;
};

/// Changes that a maintainer might make, and that break nothing. Each must pass `verify --against`.
std::vector<HarmlessEdit> harmlessEdits();

}  // namespace kfcheck
