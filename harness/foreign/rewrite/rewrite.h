// Makes compiled foreign code tell kfcheck's runtime what it does.
//
// Its local variables move to a stack of their own, so that a loop which has come back to the same state can be
// recognised. Every other load and store goes through the runtime, which knows what memory an address stands for.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kfcheck {

enum class Author : uint8_t {
  /// The code under test. Findings and coverage name its lines.
  Protocol,
  /// What that code calls, such as a release's basic API. A fault there is placed at the call.
  Library,
  /// The adapters and the stand-in API, which may touch the host's memory.
  Kfcheck,
};

/// What a unit holds.
enum class Code : uint8_t {
  /// Functions that kfcheck calls for a scenario.
  Protocol,
  /// A kernel's source, of which the device code is wanted, or that and the host code.
  Device,
  DeviceAndHost,
};

struct RewriteSettings {
  std::function<Author(std::string_view file)> authorOf;
  /// Whether a function that nothing defines matters only when it is called. If not, the module will not load.
  bool defersUnknownCalls = false;
  Code code = Code::Protocol;
};

/// What the compiler needs to write bitcode that can be rewritten.
std::vector<std::string> bitcodeFlags();
/// What it needs to make a module of the result.
std::vector<std::string> moduleFlags(Code code);

/// Throws InputError if the bitcode cannot be read.
void rewriteBitcode(const std::filesystem::path& file, const RewriteSettings& settings);

}  // namespace kfcheck
