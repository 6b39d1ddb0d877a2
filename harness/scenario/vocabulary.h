// How scenario files spell the model's enumerators and fields. The first spelling of a value is the one we print.
#pragma once

#include <span>

#include "harness/support/spelling.h"
#include "model/client/client_endpoint.h"
#include "model/matmul/settings.h"

namespace kfcheck {

/// Random picks any enabled actor at each step. Pct ranks the actors, and changes a rank at a few random steps.
enum class Policy : uint8_t { Random, Pct };

template <class Value>
struct Word {
  std::string_view spelling;
  Value value;
};

template <class Value>
using Words = std::span<const Word<Value>>;

Words<ElementType> words(ElementType);
Words<Position> words(Position);
Words<Format> words(Format);
Words<Layout> words(Layout);
Words<Role> words(Role);
Words<Chip> words(Chip);
Words<TransportKind> words(TransportKind);
Words<ClientKind> words(ClientKind);
Words<ConfigTemplate> words(ConfigTemplate);
Words<IterateOrder> words(IterateOrder);
Words<BatchMode> words(BatchMode);
Words<IterateMode> words(IterateMode);
Words<Policy> words(Policy);

/// The on-off fields of MatmulConfig.
Words<bool MatmulConfig::*> configSwitches();
/// The vendor's name for the BasicBlock template with blocks of 128.
constexpr std::string_view kBasicBlock128 = "MM_CFG_BB";
/// The fields that choose a template.
Words<ConfigTemplate> templateSwitches();

struct ConfigOptionSpec {
  std::string_view name;
  /// 1 for an on-off field.
  uint32_t max = 1;
  /// If its type is an enumeration: the names of the type and of its values.
  std::string_view enumeration;
  std::vector<std::string_view> enumerators;
};
/// In the order of ConfigOption.
std::span<const ConfigOptionSpec> configOptions();

struct GivenOption {
  std::string_view name;
  /// As C++: `true`, `2` or `ScheduleType::OUTER_PRODUCT`.
  std::string value;
};
std::vector<GivenOption> givenOptions(const MatmulConfig& config);

/// In the order of the words of a Tiling.
std::span<const std::string_view, kTilingWords> tilingFields();
/// What later releases call the last of them.
constexpr std::string_view kMxTilingField = "mxTypePara";

template <class Value>
std::string_view spell(Value value) {
  for (const Word<Value>& word : words(value)) {
    if (word.value == value) {
      return word.spelling;
    }
  }
  return "?";
}

/// Any letter case and any C++ prefix will do.
template <class Value>
std::optional<Value> lookUp(std::string_view spelling) {
  for (const Word<Value>& word : words(Value{})) {
    if (equalIgnoringCase(word.spelling, unqualified(spelling))) {
      return word.value;
    }
  }
  return std::nullopt;
}

template <class Value>
std::vector<std::string_view> spellings(Words<Value> table) {
  std::vector<std::string_view> result;
  for (const Word<Value>& word : table) {
    result.push_back(word.spelling);
  }
  return result;
}

}  // namespace kfcheck
