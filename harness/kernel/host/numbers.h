// Outputs as numbers, to compare them within a tolerance.
#pragma once

#include <span>

#include "model/cube/data_type.h"

namespace kfcheck::kernel {

/// A type of 8 bits or fewer that is no plain integer counts as its bytes.
DataType comparableType(DataType type);
/// Of a comparable type.
double numberAt(std::span<const std::byte> bytes, DataType type, size_t index);
/// The root of the mean square of the finite numbers.
double typicalMagnitude(std::span<const std::byte> bytes, DataType type);
double usualTolerance(DataType type);
/// A sum can cancel, so the error may be that share of the expected value, plus that share of a typical one.
bool isClose(double actual, double expected, double typical, double tolerance);

}  // namespace kfcheck::kernel
