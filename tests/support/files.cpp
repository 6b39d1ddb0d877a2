#include "tests/support/files.h"

#include <algorithm>

#include "harness/support/files.h"

namespace kfcheck {

std::filesystem::path sourceDir() { return KFCHECK_SOURCE_DIR; }

std::filesystem::path vendorHeaders() {
  const char* given = std::getenv("KFCHECK_TEST_HEADERS");
  return (sourceDir() / (given != nullptr ? given : "../shared/headers")).lexically_normal();
}

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "kfcheck-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::runtime_error("cannot make " + pattern);
  }
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempDir::write(const std::filesystem::path& name, std::string_view contents) const {
  writeFile(path_ / name, contents);
  return path_ / name;
}

EditedHeaders::EditedHeaders(const std::vector<HeaderEdit>& edits, const std::filesystem::path& original) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(original)) {
    if (entry.is_regular_file()) {
      write(entry.path().lexically_relative(original), readText(entry.path()));
    }
  }
  for (const HeaderEdit& edit : edits) {
    std::string text = readText(path() / edit.file);
    const size_t at = text.find(edit.from, text.find(edit.after));
    if (at == std::string::npos) {
      throw std::runtime_error(edit.file + " has no '" + edit.from + "' after '" + edit.after + "'");
    }
    line_ = 1 + static_cast<int>(std::count(text.begin(), text.begin() + static_cast<ptrdiff_t>(at), '\n'));
    write(edit.file, text.replace(at, edit.from.size(), edit.to));
  }
}

}  // namespace kfcheck
