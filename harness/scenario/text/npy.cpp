#include "harness/scenario/text/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

struct Dtype {
  bool bigEndian = false;
  char kind = 0;
  size_t bytes = 0;
};

uint64_t unsignedAt(std::string_view bytes, bool bigEndian) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[bigEndian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

Number halfValue(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? INFINITY : NAN;
  }
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

Number valueOf(std::string_view element, const Dtype& type) {
  const uint64_t bits = unsignedAt(element, type.bigEndian);
  if (type.kind == 'i') {
    const size_t unused = 64 - 8 * type.bytes;
    return static_cast<Number>(static_cast<int64_t>(bits << unused) >> unused);
  }
  if (type.kind != 'f') {
    return static_cast<Number>(bits);
  }
  if (type.bytes == 2) {
    return halfValue(bits);
  }
  return type.bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

/// The header is a Python dict with three keys.
class Header {
 public:
  Header(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  [[nodiscard]] Dtype dtype() const {
    const std::string_view descr = between(valueOf("descr"), "'\"", "'\"");
    const Dtype type =
        descr.size() == 3 ? Dtype{descr[0] == '>', descr[1], static_cast<size_t>(descr[2] - '0')} : Dtype{};
    const bool sized = type.bytes == 1 || type.bytes == 2 || type.bytes == 4 || type.bytes == 8;
    const bool known = type.kind == 'i' || type.kind == 'u' || (type.kind == 'f' && type.bytes > 1) ||
                       (type.kind == 'V' && type.bytes == 2);
    if (!sized || !known) {
      throw InputError(file_, 0, fmt::format("elements of type '{}' are not plain numbers", descr.substr(0, 20)));
    }
    return type;
  }

  [[nodiscard]] bool columnMajor() const { return valueOf("fortran_order").starts_with("True"); }

  [[nodiscard]] std::vector<size_t> shape() const {
    std::vector<size_t> extents;
    std::string_view rest = between(valueOf("shape"), "(", ")");
    while (rest.find_first_not_of(' ') != std::string_view::npos) {
      const size_t end = std::min(rest.size(), rest.find(','));
      const std::optional<int64_t> extent = parseInteger(rest.substr(0, end));
      if (!extent || *extent < 0 || extents.size() == 64) {
        damaged();
      }
      extents.push_back(static_cast<size_t>(*extent));
      rest.remove_prefix(std::min(rest.size(), end + 1));
    }
    return extents;
  }

 private:
  [[noreturn]] void damaged() const { throw InputError(file_, 0, "the .npy header is damaged"); }

  [[nodiscard]] std::string_view valueOf(std::string_view key) const {
    const size_t colon = text_.find(':', text_.find(key));
    const size_t begin = colon == std::string_view::npos ? colon : text_.find_first_not_of(' ', colon + 1);
    if (begin == std::string_view::npos) {
      damaged();
    }
    return text_.substr(begin);
  }

  [[nodiscard]] std::string_view between(std::string_view value, std::string_view open, std::string_view close) const {
    const size_t end = value.find_first_of(close, 1);
    if (open.find(value[0]) == std::string_view::npos || end == std::string_view::npos) {
      damaged();
    }
    return value.substr(1, end - 1);
  }

  std::string_view text_;
  const std::string& file_;
};

/// Where the element with this row-major index lies in a column-major array.
size_t columnMajorIndex(size_t index, const std::vector<size_t>& shape) {
  size_t result = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    result = result * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return result;
}

}  // namespace

bool isNpy(std::string_view bytes) { return bytes.starts_with(kMagic); }

TensorContents parseNpy(std::string_view bytes, const std::string& file) {
  constexpr size_t kLengthAt = 8;
  if (!isNpy(bytes) || bytes.size() < kLengthAt + 4) {
    throw InputError(file, 0, "not a .npy file");
  }
  const size_t lengthBytes = bytes[kMagic.size()] == 1 ? 2 : 4;
  const size_t headerAt = kLengthAt + lengthBytes;
  const size_t headerBytes = unsignedAt(bytes.substr(kLengthAt, lengthBytes), false);
  const Header header(bytes.substr(headerAt, headerBytes), file);
  const std::string_view data = bytes.substr(std::min(bytes.size(), headerAt + headerBytes));
  const Dtype type = header.dtype();
  const std::vector<size_t> shape = header.shape();
  size_t needed = type.bytes;
  for (const size_t extent : shape) {
    needed = __builtin_mul_overflow(needed, extent, &needed) ? SIZE_MAX : needed;
  }
  if (needed != data.size()) {
    throw InputError(file, 0,
                     fmt::format("the shape needs {} bytes of data, but the file has {}", needed, data.size()));
  }

  TensorContents contents{.couldBeBits = type.bytes == 2 && (type.kind == 'u' || type.kind == 'V')};
  const bool columnMajor = header.columnMajor();
  contents.values.resize(needed / type.bytes);
  for (size_t i = 0; i < contents.values.size(); ++i) {
    contents.values[i] =
        valueOf(data.substr((columnMajor ? columnMajorIndex(i, shape) : i) * type.bytes, type.bytes), type);
  }
  return contents;
}

std::string formatNpy(std::string_view descr, int64_t elements, std::span<const std::byte> data) {
  constexpr size_t kHeaderBytes = 118;  // With the ten bytes before it, the data starts at a multiple of 64.
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", descr, elements);
  std::string file = fmt::format("{}\x01{}{}{}{:<{}}\n", kMagic, '\0', static_cast<char>(kHeaderBytes), '\0', header,
                                 kHeaderBytes - 1);
  return file.append(reinterpret_cast<const char*>(data.data()), data.size());
}

}  // namespace kfcheck
