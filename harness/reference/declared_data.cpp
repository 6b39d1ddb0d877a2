#include "harness/reference/declared_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

[[noreturn]] void refuseData(const Scenario& scenario, const TensorDecl& tensor, std::string_view cause) {
  const std::string& file = tensor.contents->file;
  throw InputError(
      scenario.file, tensor.line,
      fmt::format("tensor '{}'{}: {}", tensor.name, file.empty() ? "" : fmt::format(" from '{}'", file), cause));
}

class ContentsEncoder {
 public:
  ContentsEncoder(const Scenario& scenario, const TensorDecl& tensor, const ElementCodec& codec)
      : scenario_(scenario),
        tensor_(tensor),
        contents_(*tensor.contents),
        codec_(codec),
        bits_(bitsOf(codec.storage)),
        count_(contents_.count(bits_)) {}

  [[nodiscard]] std::optional<std::span<const std::byte>> asTheyLie() const {
    if (contents_.isRaw()) {
      if (contents_.bytes.empty() || contents_.bytes.size() % bytesOf(codec_.storage, 1) != 0) {
        fail(fmt::format("{} bytes of data are not a whole, positive number of {} elements", contents_.bytes.size(),
                         codec_.name));
      }
      return std::as_bytes(std::span(contents_.bytes));
    }
    if (count_ == 0) {
      fail("the array is empty");
    }
    if (!liesAsTheTensorDoes()) {
      return std::nullopt;
    }
    return std::as_bytes(std::span(contents_.bytes))
        .subspan(contents_.array->dataOffset, bytesOf(codec_.storage, count_));
  }

  [[nodiscard]] std::vector<std::byte> encode() const {
    if (const std::optional<std::span<const std::byte>> given = asTheyLie()) {
      return {given->begin(), given->end()};
    }
    const bool patterns = holdsBitPatterns();
    std::vector<std::byte> bytes(bytesOf(codec_.storage, count_));
    for (int64_t index = 0; index < count_; ++index) {
      storeBits(bytes, codec_.storage, index, patterns ? pattern(index) : number(index));
    }
    return bytes;
  }

 private:
  [[nodiscard]] bool is(ElementType type) const { return codec_.name == spell(type); }
  [[nodiscard]] bool liesAsTheTensorDoes() const {
    const std::optional<ArrayLayout>& array = contents_.array;
    if (!array || array->bigEndian || array->columnMajor || 8 * static_cast<int64_t>(array->elementBytes) != bits_) {
      return false;
    }
    return array->kind == ArrayLayout::Kind::Float
               ? is(ElementType::Half) || is(ElementType::Float)
               : array->kind == ArrayLayout::Kind::Signed && (is(ElementType::Int8) || is(ElementType::Int32));
  }
  [[nodiscard]] bool allWithin(Number magnitude) const {
    for (int64_t index = 0; index < count_; ++index) {
      if (std::fabs(contents_.at(index)) > magnitude) {
        return false;
      }
    }
    return true;
  }

  /// NumPy has no bfloat16 and nothing narrower, so people save their bits: as void, or viewed as integers.
  [[nodiscard]] bool holdsBitPatterns() const {
    if (is(ElementType::Uint64) && !(contents_.array && contents_.array->kind == ArrayLayout::Kind::Opaque)) {
      return true;
    }
    if (!contents_.array || contents_.array->kind == ArrayLayout::Kind::Float) {
      return false;
    }
    const ArrayLayout& array = *contents_.array;
    if (array.kind == ArrayLayout::Kind::Opaque) {
      const bool fits =
          array.elementBytes == 2 ? is(ElementType::Bfloat16) : is(ElementType::Int4) || codec_.isMinifloat;
      if (!fits) {
        fail(fmt::format("its elements are {}, and the tensor's are {}; convert the array, or change the type",
                         array.elementBytes == 2 ? "bfloat16" : "a 4-bit or 8-bit type of ml_dtypes", codec_.name));
      }
      return true;
    }
    // Up to these magnitudes every integer is exact, and as bits it would be next to zero or no number.
    constexpr Number kExactInBfloat16 = 256;
    constexpr Number kExactInHalf = 2048;
    if (array.elementBytes == 2 && is(ElementType::Half) && !allWithin(kExactInHalf)) {
      fail(
          "its elements are large 16-bit integers, which may be the bits of half or of bfloat16; save them as float16");
    }
    if (array.elementBytes == 1 && codec_.isMinifloat && !allWithin(16)) {
      fail(fmt::format(
          "its elements are 8-bit integers, which may be numbers or the bits of {}; save floats, or a raw file",
          codec_.name));
    }
    return array.elementBytes == 2 && is(ElementType::Bfloat16) &&
           (array.kind == ArrayLayout::Kind::Unsigned || !allWithin(kExactInBfloat16));
  }

  [[nodiscard]] Bits pattern(int64_t index) const {
    const Number value = contents_.at(index);
    if (value != std::trunc(value) || value < -0x1p63L || value >= 0x1p64L) {
      cannotHold(index);
    }
    const auto word = static_cast<uint64_t>(value < 0 ? value + 0x1p64L : value);
    // A 4-bit element has a byte to itself, whose upper half is empty or extends the sign.
    if (bits_ == 4 && word > 0x0F && word < 0xF8) {
      cannotHold(index);
    }
    return Bits{bits_ == 64 ? word : word % (uint64_t{1} << bits_)};
  }

  [[nodiscard]] Bits number(int64_t index) const {
    const auto value = static_cast<double>(contents_.at(index));
    const std::optional<Bits> bits = codec_.encode(value);
    // Rounding moves a number by less than half of itself, or else it is below 1. Beyond the range, a float saturates.
    if (!bits ||
        (std::isfinite(value) && !(std::fabs(codec_.decode(*bits) - value) <= std::max(1.0, std::fabs(value) / 2)))) {
      cannotHold(index);
    }
    return *bits;
  }

  [[noreturn]] void cannotHold(int64_t index) const {
    fail(fmt::format("element {} is {}, which {} cannot hold", index, static_cast<double>(contents_.at(index)),
                     codec_.name));
  }
  [[noreturn]] void fail(std::string_view cause) const { refuseData(scenario_, tensor_, cause); }

  const Scenario& scenario_;
  const TensorDecl& tensor_;
  const TensorContents& contents_;
  const ElementCodec& codec_;
  int64_t bits_;
  int64_t count_;
};

}  // namespace

ElementCodec ElementCodec::of(ElementType type) {
  const auto toBits = [type](double value) {
    const Bits bits = kfcheck::encode(type, value);
    return isFloating(type) || valueOf(type, bits) == value ? std::optional(bits) : std::nullopt;
  };
  return {spell(type), type, kfcheck::isMinifloat(type), toBits, [type](Bits bits) { return valueOf(type, bits); }};
}

std::vector<std::byte> encodeContents(const Scenario& scenario, const TensorDecl& tensor, const ElementCodec& codec) {
  return ContentsEncoder(scenario, tensor, codec).encode();
}

std::optional<std::span<const std::byte>> contentsAsTheyLie(const Scenario& scenario, const TensorDecl& tensor,
                                                            const ElementCodec& codec) {
  return ContentsEncoder(scenario, tensor, codec).asTheyLie();
}

void requireShape(const Scenario& scenario, const TensorDecl& tensor, StoredMatrix matrix) {
  if (!tensor.contents || !tensor.contents->array || tensor.elements || matrix.rows == 1 || matrix.pitch <= 1) {
    return;
  }
  std::vector<int64_t> shape = tensor.contents->array->shape;
  std::erase(shape, 1);
  // A row may span several axes, as in BSND. The last axis may also hold whole matrices.
  bool fits = shape.size() < 2 || shape.back() % (matrix.rows * matrix.pitch) == 0;
  int64_t row = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    row *= shape[axis];
    fits = fits || row == matrix.pitch;
  }
  if (!fits) {
    refuseData(scenario, tensor,
               fmt::format("the array has shape ({}), but it is read as {} rows of {}; transpose it, or give "
                           "`elements` to take it as it lies",
                           fmt::join(tensor.contents->array->shape, ", "), matrix.rows, matrix.pitch));
  }
}

void requireRawSize(const Scenario& scenario, const TensorDecl& tensor, ElementType type,
                    std::span<const int64_t> expected) {
  if (!tensor.contents || !tensor.contents->isRaw() || tensor.elements) {
    return;
  }
  const int64_t fileBits = 8 * std::ssize(tensor.contents->bytes);
  if (std::find(expected.begin(), expected.end(), fileBits / bitsOf(type)) != expected.end()) {
    return;
  }
  for (const int64_t elements : expected) {
    for (const int64_t bits : {8, 16, 32, 64}) {
      if (elements * bits == fileBits) {
        refuseData(scenario, tensor,
                   fmt::format("its size, {} bytes, suits {} elements of {} bits, but {} has {}; convert the file, or "
                               "give `elements` if its type is right",
                               fileBits / 8, elements, bits, spell(type), bitsOf(type)));
      }
    }
  }
}

}  // namespace kfcheck
