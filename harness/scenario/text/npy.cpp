#include "harness/scenario/text/npy.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/support/input_error.h"
#include "harness/support/spelling.h"

namespace kfcheck {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

/// The header is a Python dict with three keys.
class Header {
 public:
  Header(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  void readElementType(ArrayLayout& layout) const {
    using enum ArrayLayout::Kind;
    if (valueOf("descr").starts_with('[')) {
      throw InputError(file_, 0, "the array is structured, with named fields; save one field of it");
    }
    const std::string_view descr = between(valueOf("descr"), "'\"", "'\"");
    const std::string_view type = descr.substr(std::min<size_t>(1, descr.size()));
    const auto isOneOf = [&](std::initializer_list<std::string_view> types) {
      return std::find(types.begin(), types.end(), type) != types.end();
    };
    if (isOneOf({"i1", "i2", "i4", "i8"})) {
      layout.kind = Signed;
    } else if (isOneOf({"b1", "u1", "u2", "u4", "u8"})) {
      layout.kind = Unsigned;
    } else if (isOneOf({"f2", "f4", "f8"})) {
      layout.kind = Float;
    } else if (isOneOf({"V1", "V2", "f1"})) {  // As ml_dtypes saves its types.
      layout.kind = Opaque;
    } else {
      throw InputError(
          file_, 0,
          fmt::format("elements of type '{}' are not integers or floats of up to 64 bits", descr.substr(0, 20)));
    }
    layout.elementBytes = static_cast<size_t>(type[1] - '0');
    layout.bigEndian = descr[0] == '>';
  }

  [[nodiscard]] bool columnMajor() const { return valueOf("fortran_order").starts_with("True"); }

  [[nodiscard]] std::vector<int64_t> shape() const {
    std::vector<int64_t> extents;
    std::string_view rest = between(valueOf("shape"), "(", ")");
    while (rest.find_first_not_of(' ') != std::string_view::npos) {
      const size_t end = std::min(rest.size(), rest.find(','));
      const std::optional<int64_t> extent = parseInteger(rest.substr(0, end));
      if (!extent || *extent < 0 || extents.size() == 64) {
        damaged();
      }
      extents.push_back(*extent);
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

}  // namespace

bool isNpy(std::string_view bytes) { return bytes.starts_with(kMagic); }

ArrayLayout readNpyHeader(std::string_view bytes, const std::string& file) {
  constexpr size_t kLengthAt = 8;
  if (!isNpy(bytes) || bytes.size() < kLengthAt + 4) {
    throw InputError(file, 0, "not a .npy file");
  }
  const size_t headerAt = kLengthAt + (bytes[kMagic.size()] == 1 ? 2 : 4);
  size_t headerBytes = 0;
  for (size_t at = headerAt; at > kLengthAt; --at) {
    headerBytes = headerBytes << 8 | static_cast<unsigned char>(bytes[at - 1]);
  }
  const Header header(bytes.substr(headerAt, headerBytes), file);
  ArrayLayout layout;
  header.readElementType(layout);
  layout.columnMajor = header.columnMajor();
  layout.shape = header.shape();
  layout.dataOffset = std::min(bytes.size(), headerAt + headerBytes);
  size_t needed = layout.elementBytes;
  for (const int64_t extent : layout.shape) {
    needed = __builtin_mul_overflow(needed, static_cast<size_t>(extent), &needed) ? SIZE_MAX : needed;
  }
  if (const size_t present = bytes.size() - layout.dataOffset; needed != present) {
    throw InputError(file, 0, fmt::format("the shape needs {} bytes of data, but the file has {}", needed, present));
  }
  layout.elements = static_cast<int64_t>(needed / layout.elementBytes);
  return layout;
}

TensorContents parseNpy(std::string_view bytes, const std::string& file) {
  const TensorContents saved{.bytes = std::string(bytes), .array = readNpyHeader(bytes, file)};
  TensorContents list;
  for (int64_t index = 0; index < saved.array->elements; ++index) {
    list.values.push_back(saved.at(index));
  }
  return list;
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
