#pragma once

#include <toml++/toml.h>

#include <filesystem>

#include "harness/scenario/unmodelled.h"
#include "harness/scenario/vocabulary.h"

namespace kfcheck {

/// One value of a TOML file. A number may be quoted, and a word need not be. Errors name the file, line and key.
class TomlValue {
 public:
  TomlValue(const std::string& file, std::string_view key, const toml::node& node)
      : file_(&file), key_(key), node_(&node) {}

  [[nodiscard]] int line() const { return static_cast<int>(node_->source().begin.line); }
  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] const toml::node& node() const { return *node_; }
  [[noreturn]] void fail(const std::string& cause) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] int64_t integer(int64_t min, int64_t max) const;
  [[nodiscard]] bool flag() const;
  /// Fails unless the text is a C++ name.
  void requireIdentifier(std::string_view name) const;
  /// A string that names a file, from the folder of the TOML file.
  [[nodiscard]] std::filesystem::path path() const;
  /// In the order of the file.
  [[nodiscard]] std::vector<TomlValue> members() const;
  /// A value that is no array is a list of one.
  [[nodiscard]] std::vector<TomlValue> items() const;

  template <class Value>
  [[nodiscard]] Value word(std::string_view kind) const {
    return word<Value>(kind, text());
  }
  template <class Value>
  [[nodiscard]] Value word(std::string_view kind, std::string_view spelling) const {
    const std::optional<Value> value = lookUp<Value>(spelling);
    if (!value) {
      fail(refusalOf(kind, spelling, spellings(words(Value{}))));
    }
    return *value;
  }

 private:
  const std::string* file_;
  std::string_view key_;
  const toml::node* node_;
};

/// A table whose keys are all known. Letter case does not matter in a key.
class TomlTable {
 public:
  TomlTable(const TomlValue& table, const std::vector<std::string_view>& keys);

  [[nodiscard]] const TomlValue* find(std::string_view key) const;
  [[nodiscard]] const TomlValue& required(std::string_view key) const;

  /// These leave `into` alone if the key is absent.
  template <class Value>
  void word(std::string_view key, std::string_view kind, Value& into) const {
    if (const TomlValue* value = find(key)) {
      into = value->word<Value>(kind);
    }
  }
  template <class Integer>
  void integer(std::string_view key, int64_t min, int64_t max, Integer& into) const {
    if (const TomlValue* value = find(key)) {
      into = static_cast<Integer>(value->integer(min, max));
    }
  }
  template <class Flag>
  void flag(std::string_view key, Flag& into) const {
    if (const TomlValue* value = find(key)) {
      into = value->flag();
    }
  }

 private:
  TomlValue table_;
  std::vector<TomlValue> members_;
};

}  // namespace kfcheck
