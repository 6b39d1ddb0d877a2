#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace kfcheck {

/// A text file that is compiled into kfcheck.
struct EmbeddedFile {
  /// From the root of the project.
  std::string_view path;
  std::string_view text;
};

/// These throw InputError.
std::string readFile(const std::filesystem::path& path, int64_t limitBytes);
/// Reads UTF-8 text, without a byte-order mark and with LF line ends.
std::string readText(const std::filesystem::path& path);
/// Readers see the old file or the whole new one. Missing folders are made. The path "-" is standard output.
void writeFile(const std::filesystem::path& path, std::string_view contents);

/// These return an errno value or 0, and may be called in a signal handler.
int writeAll(int descriptor, std::string_view contents);
/// A reader may see a part of the contents.
int writeInPlace(const char* path, std::string_view contents);

}  // namespace kfcheck
