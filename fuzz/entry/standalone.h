// What the stand-alone fuzzers share. They take their settings from the environment:
//
//   KFCHECK_HEADERS   a folder of headers to test, in place of the model
//   KFCHECK_BASELINE  findings that are known, and so do not stop the fuzzer
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kfcheck {

/// Prints a new error with its scenario, and aborts.
int tryStandalone(std::string_view fuzzer, const uint8_t* data, size_t size);
size_t mutateStandalone(std::string_view fuzzer, uint8_t* data, size_t size, size_t room, unsigned seed);

}  // namespace kfcheck

#define KFCHECK_STANDALONE_FUZZER(name)                                                               \
  extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {                           \
    return kfcheck::tryStandalone(name, data, size);                                                  \
  }                                                                                                   \
  extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) { \
    return kfcheck::mutateStandalone(name, data, size, room, seed);                                   \
  }
