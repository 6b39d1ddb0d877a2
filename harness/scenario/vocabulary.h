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
Words<ClientKind> words(ClientKind);
Words<ConfigTemplate> words(ConfigTemplate);
Words<IterateOrder> words(IterateOrder);
Words<BatchMode> words(BatchMode);
Words<IterateMode> words(IterateMode);
Words<Policy> words(Policy);

/// The on-off fields of MatmulConfig.
Words<bool MatmulConfig::*> configSwitches();
/// In the order of the words of a Tiling.
std::span<const std::string_view, kTilingWords> tilingFields();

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
