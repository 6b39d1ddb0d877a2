#include "harness/triage/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {

Baseline Baseline::load(const std::filesystem::path& path) {
  const std::string text = readText(path);
  Baseline baseline;
  try {
    // Copying a value recurses, so the depth is limited while parsing.
    const nlohmann::json json = nlohmann::json::parse(text, [&](int depth, auto /*event*/, auto& /*value*/) {
      if (depth > limits::kNesting) {
        throw InputError(path.string(), 0, "not a baseline: it is nested too deeply");
      }
      return true;
    });
    if (json.contains("verdict")) {
      throw InputError(path.string(), 0, "not a baseline but a report of --json. --write-baseline writes a baseline");
    }
    if (const int version = json.at("version"); version > kFormatVersion) {
      throw InputError(path.string(), 0,
                       fmt::format("the baseline has format version {}; this kfcheck reads up to version {}", version,
                                   kFormatVersion));
    }
    for (const nlohmann::json& entry : json.at("findings").get<nlohmann::json::array_t>()) {
      baseline.entries_.insert(
          std::array<std::string, 3>{entry.at("check"), entry.at("function"), entry.at("subject")});
    }
  } catch (const nlohmann::json::parse_error& error) {
    const auto end = text.begin() + static_cast<ptrdiff_t>(std::min(text.size(), error.byte));
    throw InputError(path.string(), 1 + static_cast<int>(std::count(text.begin(), end, '\n')),
                     "not a baseline: the JSON is malformed");
  } catch (const nlohmann::json::exception& error) {
    const std::string_view reason = error.what();
    throw InputError(path.string(), 0, fmt::format("not a baseline:{}", reason.substr(reason.find(']') + 1)));
  }
  return baseline;
}

void Baseline::save(const std::filesystem::path& path) const {
  nlohmann::ordered_json json{{"version", kFormatVersion}, {"findings", nlohmann::ordered_json::array()}};
  for (const auto& [check, function, subject] : entries_) {
    json["findings"].push_back({{"check", check}, {"function", function}, {"subject", subject}});
  }
  writeFile(path, json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n");
}

void Baseline::add(const Finding& finding) {
  entries_.insert({std::string(name(finding.check)), finding.code.function, finding.subject.key()});
}

bool Baseline::contains(const Finding& finding) const {
  const std::string id(name(finding.check));
  return std::any_of(entries_.lower_bound({id, "", ""}), entries_.end(), [&](const auto& entry) {
    const auto& [check, function, subject] = entry;
    return check == id &&
           haveOneCause({.check = finding.check, .subject = Subject(subject), .code = {.function = function}}, finding);
  });
}

}  // namespace kfcheck
