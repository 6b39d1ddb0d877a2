#include "harness/checks/catalogue.h"

#include <algorithm>

#include "harness/checks/cube_checks.h"

namespace kfcheck {

std::span<const CheckInfo> allChecks() {
  static const std::vector<CheckInfo> checks = [] {
    std::vector<CheckInfo> all;
    const auto append = [&](const std::vector<CheckInfo>& part, CheckKind kind, const CheckTraits& usual) {
      for (CheckInfo check : part) {
        const auto row = std::find_if(traitTable().begin(), traitTable().end(),
                                      [&](const TraitsOfCheck& each) { return each.check == check.check; });
        check.kind = kind;
        check.traits = row != traitTable().end() ? row->traits : usual;
        all.push_back(check);
      }
    };
    append(invariantChecks(), CheckKind::Invariant, {});
    append(contractChecks(), CheckKind::CallRule, {});
    append(variantChecks(), CheckKind::CallRule, {});
    append(tilingChecks(), CheckKind::TilingRule, {});
    // An engine with the wrong settings gives the cube unit instructions that it refuses.
    append(cubeChecks(), CheckKind::Invariant, {.follows = kWrongSettings, .harmsOwnCore = kWrongData});
    append(kernelChecks(), CheckKind::Invariant, {});
    return all;
  }();
  return checks;
}

const CheckInfo& infoOf(Check check) {
  static constexpr CheckInfo kNone;
  return check == Check::None ? kNone : allChecks()[ordinal(check) - 1];
}

std::optional<Check> checkNamed(std::string_view id) {
  const auto found =
      std::find_if(allChecks().begin(), allChecks().end(), [&](const CheckInfo& each) { return each.id == id; });
  return found != allChecks().end() ? std::optional(found->check) : std::nullopt;
}

}  // namespace kfcheck
