#include "harness/scenario/text/toml_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/support/input_error.h"

namespace kfcheck {

void TomlValue::fail(const std::string& cause) const { throw InputError(*file_, std::max(1, line()), cause); }

std::string TomlValue::text() const {
  if (const auto* number = node_->as_integer()) {
    return std::to_string(number->get());
  }
  if (!node_->is_string()) {
    fail(fmt::format("'{}' must be a string", key_));
  }
  return node_->as_string()->get();
}

int64_t TomlValue::integer(int64_t min, int64_t max) const {
  std::optional<int64_t> value;
  if (const auto* number = node_->as_integer()) {
    value = number->get();
  } else if (const auto* quoted = node_->as_string()) {
    value = parseInteger(quoted->get());
  } else if (const auto* truth = node_->as_boolean()) {
    value = truth->get() ? 1 : 0;
  } else if (const auto* real = node_->as_floating_point()) {
    if (std::fabs(real->get()) < 0x1p53 && std::trunc(real->get()) == real->get()) {
      value = static_cast<int64_t>(real->get());
    }
  }
  if (!value || *value < min || *value > max) {
    fail(fmt::format("'{}' must be an integer from {} to {}", key_, min, max));
  }
  return *value;
}

bool TomlValue::flag() const {
  const std::string spelling = node_->is_string() || node_->is_integer() ? text() : "";
  if (node_->is_boolean()) {
    return node_->as_boolean()->get();
  }
  if (spelling == "1" || equalIgnoringCase(spelling, "true")) {
    return true;
  }
  if (spelling != "0" && !equalIgnoringCase(spelling, "false")) {
    fail(fmt::format("'{}' must be true or false", key_));
  }
  return false;
}

void TomlValue::requireIdentifier(std::string_view name) const {
  const bool valid =
      !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
      std::all_of(name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  if (!valid) {
    fail(fmt::format("'{}' is not a C++ name", name));
  }
}

std::filesystem::path TomlValue::path() const { return std::filesystem::path(*file_).parent_path() / text(); }

std::vector<TomlValue> TomlValue::members() const {
  if (!node_->is_table()) {
    fail(fmt::format("'{}' must be a table", key_));
  }
  std::vector<TomlValue> result;
  for (const auto& [key, member] : *node_->as_table()) {
    result.emplace_back(*file_, key.str(), member);
  }
  std::stable_sort(result.begin(), result.end(),
                   [](const TomlValue& left, const TomlValue& right) { return left.line() < right.line(); });
  return result;
}

std::vector<TomlValue> TomlValue::items() const {
  if (!node_->is_array()) {
    return {*this};
  }
  std::vector<TomlValue> result;
  for (const toml::node& item : *node_->as_array()) {
    result.emplace_back(*file_, key_, item);
  }
  return result;
}

TomlTable::TomlTable(const TomlValue& table, const std::vector<std::string_view>& keys)
    : table_(table), members_(table.members()) {
  for (const TomlValue& member : members_) {
    if (std::none_of(keys.begin(), keys.end(),
                     [&](std::string_view key) { return equalIgnoringCase(key, member.key()); })) {
      member.fail(refusalOf("key", member.key(), keys));
    }
    if (find(member.key()) != &member) {
      member.fail(fmt::format("'{}' is given twice", member.key()));
    }
  }
}

const TomlValue* TomlTable::find(std::string_view key) const {
  const auto found = std::find_if(members_.begin(), members_.end(),
                                  [&](const TomlValue& member) { return equalIgnoringCase(member.key(), key); });
  return found == members_.end() ? nullptr : &*found;
}

const TomlValue& TomlTable::required(std::string_view key) const {
  const TomlValue* value = find(key);
  if (value == nullptr) {
    table_.fail(fmt::format("'{}' is missing from {}", key, table_.key()));
  }
  return *value;
}

}  // namespace kfcheck
