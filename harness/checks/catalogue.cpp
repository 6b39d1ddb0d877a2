#include "harness/checks/catalogue.h"

#include <algorithm>
#include <unordered_map>

#include "harness/checks/cube_checks.h"

namespace kfcheck {

std::span<const CheckInfo> allChecks() {
  static const std::vector<CheckInfo> checks = [] {
    std::vector<CheckInfo> all;
    const auto append = [&](const std::vector<CheckInfo>& part, bool areRules, const CheckTraits& usual) {
      for (CheckInfo check : part) {
        const auto row = std::find_if(traitTable().begin(), traitTable().end(),
                                      [&](const TraitsOfCheck& each) { return each.id == check.id; });
        check.isRule = areRules;
        check.traits = row != traitTable().end() ? row->traits : usual;
        all.push_back(check);
      }
    };
    append(invariantChecks(), false, {});
    append(contractChecks(), true, {});
    append(tilingChecks(), true, {});
    // An engine with the wrong settings gives the cube unit instructions that it refuses.
    append(cubeChecks(), false, {.follows = kWrongSettings, .harmsOwnCore = kWrongData});
    append(kernelChecks(), false, {});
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
