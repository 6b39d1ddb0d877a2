// The types of an operator's arguments, and their elements as bytes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/scenario/tensor_contents.h"
#include "model/cube/data_type.h"

namespace kfcheck::kernel {

struct ArgumentElement {
  std::string_view name;
  /// In C++, and as the vendor's build numbers it.
  std::string_view cppName;
  std::string_view macroName;
  DataType type;
  /// Of an integer type.
  Number lowest = 0;
  Number highest = 0;
};

/// By its own name, its C++ name, or NumPy's.
const ArgumentElement* findElement(std::string_view name);
std::vector<std::string_view> elementNames();

/// Throws InputError, with no place, for a value that the type does not have.
std::string bytesOfValues(const ArgumentElement& element, const TensorContents& contents);

/// Floating-point values lie between -1 and 1, and integers within 4 of 0.
std::string seededBytes(const ArgumentElement& element, int64_t count, uint64_t seed);

}  // namespace kfcheck::kernel
