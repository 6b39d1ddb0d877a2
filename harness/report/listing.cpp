#include "harness/report/listing.h"

#include <sstream>

#include "harness/support/files.h"
#include "harness/support/input_error.h"

namespace kfcheck {

Listing Listing::read(const std::string& file) {
  try {
    std::error_code ignored;
    return of(file, std::filesystem::is_regular_file(file, ignored) ? readText(file) : "");
  } catch (const InputError&) {
    return {file};
  }
}

Listing Listing::of(const std::string& file, const std::string& text) {
  Listing listing{file};
  std::istringstream stream(text);
  for (std::string each; std::getline(stream, each);) {
    listing.lines.push_back(std::move(each));
  }
  return listing;
}

std::string_view Listing::line(int number) const {
  return number >= 1 && number <= std::ssize(lines) ? lines[static_cast<size_t>(number - 1)] : std::string_view();
}

}  // namespace kfcheck
