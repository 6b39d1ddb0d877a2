// Shorthand for changing the vendor's headers, and running what results.
#pragma once

#include "harness/foreign/headers/header_target.h"
#include "tests/support/trials.h"

namespace kfcheck {

inline HeaderEdit inQueue(std::string after, std::string from, std::string to) {
  return {std::string(kQueueHeaderName), std::move(after), std::move(from), std::move(to)};
}

inline HeaderEdit inService(std::string after, std::string from, std::string to) {
  return {std::string(kServiceHeaderName), std::move(after), std::move(from), std::move(to)};
}

/// Puts code in front of `place`, on the same line.
inline HeaderEdit addToService(std::string after, const std::string& place, const std::string& code) {
  return inService(std::move(after), place, code + " " + place);
}

/// One header, with the model standing in for the other. That halves the time to compile.
inline HeaderFiles headerAlone(const std::filesystem::path& folder, std::string_view name) {
  return name == kQueueHeaderName ? HeaderFiles::find({}, folder / name) : HeaderFiles::find({}, {}, folder / name);
}

inline Trial trialOnHeaders(HeaderFiles files, const Scenario& scenario) {
  HeaderTarget target(std::move(files));
  return trialOn(target, scenario);
}

/// Compiles all that the scenarios need in one go.
inline void prepareAll(Target& target, const std::vector<Scenario>& scenarios) {
  target.prepare(Target::Need::ofAll(scenarios));
}

}  // namespace kfcheck
