// Any text is either refused with a reason, or read as a scenario that prints back to itself.
#include <cstdlib>

#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kfcheck;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // A scenario may name a data file, and the fuzzer is not to go reading the machine's.
  for (size_t at = 0; at < size; ++at) {
    if (equalIgnoringCase(text.substr(at, 4), "file") || text.substr(at, 2) == "\\u" || text.substr(at, 2) == "\\U") {
      return 0;
    }
  }
  std::string printed;
  try {
    printed = printScenario(parseScenario(text, "input"));
  } catch (const InputError&) {
    return 0;
  }
  if (printScenario(parseScenario(printed, "printed")) != printed) {
    std::abort();
  }
  return 0;
}
