#include "harness/checks/catalogue.h"

#include <unordered_map>

#include "harness/checks/cube_checks.h"

namespace kfcheck {

std::span<const CheckInfo> allChecks() {
  static const std::vector<CheckInfo> checks = [] {
    std::vector<CheckInfo> all;
    for (const std::vector<CheckInfo>& part : {invariantChecks(), contractChecks(), tilingChecks(), cubeChecks()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  return checks;
}

const CheckInfo* findCheck(std::string_view id) {
  static const auto byId = [] {
    std::unordered_map<std::string_view, const CheckInfo*> index;
    for (const CheckInfo& check : allChecks()) {
      index.emplace(check.id, &check);
    }
    return index;
  }();
  const auto found = byId.find(id);
  return found == byId.end() ? nullptr : found->second;
}

}  // namespace kfcheck
