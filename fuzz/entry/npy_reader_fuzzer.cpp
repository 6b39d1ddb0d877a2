// Any bytes are either refused with a reason, or read as an array no larger than they are.
#include <cstdlib>

#include "harness/scenario/text/npy.h"
#include "harness/support/input_error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    if (kfcheck::parseNpy({reinterpret_cast<const char*>(data), size}, "input").values.size() > size) {
      std::abort();
    }
  } catch (const kfcheck::InputError&) {
    return 0;
  }
  return 0;
}
