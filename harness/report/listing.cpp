#include "harness/report/listing.h"

#include <sstream>

#include "harness/scenario/files.h"
#include "harness/scenario/input_error.h"

namespace kfcheck {

Listing Listing::read(const std::string& file) {
  Listing listing{file};
  try {
    std::error_code ignored;
    std::istringstream text(std::filesystem::is_regular_file(file, ignored) ? readText(file) : "");
    for (std::string each; std::getline(text, each);) {
      listing.lines.push_back(std::move(each));
    }
  } catch (const InputError&) {
    listing.lines.clear();
  }
  return listing;
}

std::string_view Listing::line(int number) const {
  return number >= 1 && number <= std::ssize(lines) ? lines[static_cast<size_t>(number - 1)] : std::string_view();
}

}  // namespace kfcheck
