// The built program, run through a shell as a user would run it.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/files.h"

namespace kfcheck {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

/// Each test has a working directory of its own, with `pass.toml` and `hang.toml`, and `kfcheck` on the path.
class ProgramTest : public testing::Test {
 protected:
  ProgramTest();

  /// `$HEADERS` is the folder of the vendor's headers, and `$SOURCE` the checkout.
  [[nodiscard]] Finished shell(const std::string& command) const;
  /// What a jq filter makes of a command's output, without the last line break.
  [[nodiscard]] std::string query(const std::string& command, const std::string& filter) const;
  /// Exit status 2, nothing on standard output, and a message with each of the words.
  void expectRefusal(const std::string& command, const std::vector<std::string>& words) const;

  TempDir folder_;
};

/// One object `mm` of a single tile. The calls start on line 9.
std::string scenarioCalling(const std::string& calls);

}  // namespace kfcheck
