#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "model/cube/data_type.h"

namespace kfcheck::kernel {

/// A file that the program writes, and one that has what it should hold.
struct Golden {
  std::filesystem::path output;
  std::filesystem::path expected;
  /// By default that of the instruction which wrote the output, and a tolerance that goes with the type.
  std::optional<DataType> type;
  std::optional<double> tolerance;
  /// What messages call the two.
  std::string outputName = output;
  std::string expectedName = expected;
};

struct KernelSettings {
  uint64_t seed = 1;
  /// For each launch. By default as many as fit into a fixed amount of work.
  std::optional<int64_t> schedules;
  /// Only the first so many run.
  std::optional<uint32_t> blocks;
  std::vector<Golden> golden;
  bool keepsTimeline = false;
  /// Gets a scenario of one core's Matmul calls, if they have broken a rule or given a wrong result.
  std::function<void(const std::string&)> takeFailedCalls;
};

}  // namespace kfcheck::kernel
