// Files that tests read and write.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

namespace kfcheck {

std::filesystem::path sourceDir();
/// KFCHECK_TEST_HEADERS, or else ../shared/headers.
std::filesystem::path vendorHeaders();

/// A whole release of kfcheck's own writing.
inline std::filesystem::path smallRelease() { return sourceDir() / "tests/release/small"; }

/// Skips a test if the vendor's headers are absent. In CI that is a failure.
#define REQUIRE_VENDOR_HEADERS()                                                                     \
  if (!std::filesystem::exists(vendorHeaders() / "matmul_server.h")) {                               \
    ASSERT_EQ(std::getenv("CI"), nullptr) << "CI needs the vendor's headers in " << vendorHeaders(); \
    GTEST_SKIP() << "no vendor headers in " << vendorHeaders() << "; set KFCHECK_TEST_HEADERS";      \
  }

/// A folder that lasts as long as the object.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Returns the file's path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

/// Replaces the first `from` that follows `after`.
struct HeaderEdit {
  std::string file;
  std::string after;
  std::string from;
  std::string to;
};

/// A copy of the vendor's headers, or of another folder, with changes. Throws if the text of an edit is not found.
class EditedHeaders : public TempDir {
 public:
  explicit EditedHeaders(const std::vector<HeaderEdit>& edits, const std::filesystem::path& original = vendorHeaders());

  /// The line of the last edit.
  [[nodiscard]] int line() const { return line_; }

 private:
  int line_ = 0;
};

}  // namespace kfcheck
