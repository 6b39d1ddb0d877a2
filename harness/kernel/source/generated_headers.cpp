#include "harness/kernel/source/generated_headers.h"

#include <fmt/core.h>

#include <regex>
#include <sstream>

#include "harness/foreign/release/generated_headers.h"

namespace kfcheck::kernel {

std::string declareIntrinsics(std::span<const std::string> modelled, const Release* release) {
  std::string text = "#pragma once\n";
  for (const std::string& name : modelled) {
    // The release's builtins are declared only where there is no macro of their name.
    text += fmt::format("KFCHECK_INTRINSIC({0})\n#define {0} {0}\n", name);
  }
  return text + (release != nullptr ? declareBuiltins(*release) : "");
}

std::string declareTilingStructs(const Release& release) {
  static const std::regex kMacro(R"(^\s*(BEGIN_|END_)?TILING_DATA_(DEF|FIELD_DEF\w*)\s*(\(([^)]*)\))?)");
  std::string structs;
  std::string exported;
  for (const std::filesystem::path& file : release.files()) {
    std::istringstream lines(file.native().ends_with("tilingdata.h") ? release.read(file) : "");
    std::smatch macro;
    for (std::string line; std::getline(lines, line);) {
      if (line.find("TILING_DATA_") == std::string::npos || !std::regex_search(line, macro, kMacro)) {
        continue;
      }
      if (macro[1] == "BEGIN_") {
        structs += fmt::format("struct {} {{\n", macro.str(4));
        exported += fmt::format("using AscendC::tiling::{};\n", macro.str(4));
      } else {
        structs += macro[1] == "END_" ? "};\n" : fmt::format("  KFCHECK_{}({})\n", macro.str(2), macro.str(4));
      }
    }
  }
  return fmt::format(R"(#pragma once
#include <cstdint>
#define KFCHECK_FIELD_DEF(type, name) type name = 0;
#define KFCHECK_FIELD_DEF_ARR(type, count, name) type name[count] = {{}};
#define KFCHECK_FIELD_DEF_STRUCT(type, name) type name;
namespace AscendC::tiling {{
{}}}
{})",
                     structs, exported);
}

}  // namespace kfcheck::kernel
