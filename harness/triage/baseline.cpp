#include "harness/triage/baseline.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/support/files.h"
#include "harness/support/input_error.h"

namespace kfcheck {

Baseline Baseline::load(const std::filesystem::path& path) {
  const std::string text = readText(path);
  Baseline baseline;
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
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

void Baseline::add(const Finding& finding) { entries_.insert({finding.check, finding.code.function, finding.subject}); }

bool Baseline::contains(const Finding& finding) const {
  return entries_.contains({finding.check, finding.code.function, finding.subject});
}

}  // namespace kfcheck
