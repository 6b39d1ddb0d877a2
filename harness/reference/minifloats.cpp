#include "harness/reference/minifloats.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kfcheck {
namespace {

/// Values in the order of their codes: evenly spaced from zero, and then twice as far apart in each binade.
std::vector<double> risingValues(size_t count, size_t perBinade, double smallest) {
  std::vector<double> values{0};
  for (double step = smallest; values.size() < count;) {
    values.push_back(values.back() + step);
    step *= values.size() > 2 * perBinade && (values.size() - 1) % perBinade == 0 ? 2 : 1;
  }
  return values;
}

std::vector<double> hifloat8Values() {
  std::vector<double> values{0};
  for (int exponent = -22; exponent <= -16; ++exponent) {
    values.push_back(std::ldexp(1, exponent));
  }
  // The codes run through these ranges of exponents, first positive and then negative.
  struct Band {
    int lowest, highest, steps;
  };
  for (const Band band : {Band{0, 0, 8}, {1, 1, 8}, {2, 3, 8}, {4, 7, 4}, {8, 15, 2}}) {
    for (int sign = 1; sign >= (band.lowest == 0 ? 1 : -1); sign -= 2) {
      for (int code = 0; code < (band.highest - band.lowest + 1) * band.steps; ++code) {
        values.push_back(std::ldexp(1 + static_cast<double>(code % band.steps) / band.steps,
                                    sign * (band.lowest + code / band.steps)));
      }
    }
  }
  *std::max_element(values.begin(), values.end()) = INFINITY;
  return values;
}

std::vector<double> allValues(DataType type) {
  std::vector<double> values;
  if (type == DataType::Fp8E8m0) {
    for (int code = 0; code < 256; ++code) {
      values.push_back(code == 255 ? NAN : std::ldexp(1, code - 127));
    }
    return values;
  }
  if (type == DataType::Fp8E4m3) {
    values = risingValues(127, 8, 0x1p-9);
    values.push_back(NAN);
  } else if (type == DataType::Fp8E5m2) {
    values = risingValues(124, 4, 0x1p-16);
    values.insert(values.end(), {INFINITY, NAN, NAN, NAN});
  } else if (type == DataType::Hifloat8) {
    values = hifloat8Values();
  } else {
    values = type == DataType::Fp4E2m1 ? risingValues(8, 2, 0.5) : risingValues(8, 4, 0.25);
  }
  for (size_t code = 0, count = values.size(); code < count; ++code) {
    values.push_back(code == 0 && type == DataType::Hifloat8 ? NAN : -values[code]);
  }
  return values;
}

const std::vector<double>& valuesByCode(DataType type) {
  static const auto tables = [] {
    std::array<std::vector<double>, kDataTypeCount> all;
    for (size_t i = ordinal(DataType::Fp8E4m3); i < all.size(); ++i) {
      all[i] = allValues(static_cast<DataType>(i));
    }
    return all;
  }();
  return tables[ordinal(type)];
}

/// A tie goes to the even code.
Bits nearestCode(const std::vector<double>& values, double value) {
  double largest = 0;
  for (const double each : values) {
    largest = std::isfinite(each) ? std::max(largest, each) : largest;
  }
  const auto distance = [&](size_t code) {
    if (values[code] == value || (std::isnan(values[code]) && std::isnan(value))) {
      return -1.0;
    }
    const double apart = std::fabs(values[code] - std::clamp(value, -largest, largest));
    return std::isnan(apart) ? INFINITY : apart;
  };
  size_t best = 0;
  for (size_t code = 1; code < values.size(); ++code) {
    best = std::pair(distance(code), code % 2) < std::pair(distance(best), best % 2) ? code : best;
  }
  return Bits{best};
}

}  // namespace

double decodeMinifloat(DataType type, Bits bits) { return valuesByCode(type)[static_cast<size_t>(bits)]; }

Bits encodeMinifloat(DataType type, double value) { return nearestCode(valuesByCode(type), value); }

}  // namespace kfcheck
