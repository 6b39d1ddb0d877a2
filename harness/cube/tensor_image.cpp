#include "harness/cube/tensor_image.h"

namespace kfcheck {

TensorImage::TensorImage(const CubeOperand& operand, Moment moment) : type_(operand.type), window_(nullptr, nullptr) {
  const int64_t begin =
      std::clamp<int64_t>(operand.tensor.begin, 0, operand.buffer->size()) / kBlockBytes * kBlockBytes;
  origin_ = operand.offset - begin;
  size_ = std::clamp(operand.tensor.end, begin, operand.buffer->size()) - begin;
  window_ = operand.buffer->open(begin, {0, size_});
  if (moment == Moment::Frozen) {
    bytes_.assign(window_.data(0), window_.data(size_));
    masks_.resize(operand.space() == Space::Gm ? 0 : static_cast<size_t>(ceilDiv(size_, kBlockBytes)));
    for (size_t block = 0; block < masks_.size(); ++block) {
      masks_[block] = window_.mask(static_cast<int64_t>(block) * kBlockBytes);
    }
    window_ = {bytes_.data(), masks_.empty() ? nullptr : masks_.data()};
  }
}

bool TensorImage::holds(int64_t index) const {
  const int64_t firstBit = 8 * origin_ + index * bitsOf(type_);
  return firstBit >= 0 && firstBit + bitsOf(type_) <= 8 * size_;
}

TensorImage::Element TensorImage::at(int64_t index) const {
  const int64_t byte = origin_ + (index * bitsOf(type_) >> 3);
  const int64_t bytes = byteCount(type_, 1);
  if (!holds(index) || window_.firstUndefined(byte, bytes)) {
    return std::nullopt;
  }
  return loadBits({window_.data(byte), static_cast<size_t>(bytes)}, storageType(type_),
                  bitsOf(type_) == 4 ? index & 1 : 0);
}

double TensorImage::value(int64_t index) const {
  const Element element = at(index);
  return element ? valueOf(type_, *element) : NAN;
}

void TensorImage::set(int64_t index, Element element) {
  if (!holds(index)) {
    return;
  }
  const int64_t byte = origin_ + (index * bitsOf(type_) >> 3);
  const int64_t bytes = byteCount(type_, 1);
  const int64_t nibble = bitsOf(type_) == 4 ? index & 1 : 0;
  storeBits({window_.data(byte), static_cast<size_t>(bytes)}, storageType(type_), nibble, element.value_or(Bits{}));
  window_.mark(byte, bytes, element && (nibble == 0 || window_.isDefined(byte)));
}

std::optional<int64_t> TensorImage::firstDifference(const TensorImage& other) const {
  for (int64_t block = 0; block < size_; block += kBlockBytes) {
    const int64_t bytes = std::min(kBlockBytes, size_ - block);
    const BlockMask defined = window_.mask(block);
    if (defined == other.window_.mask(block) &&
        (defined == 0 ||
         std::memcmp(window_.data(block), other.window_.data(block), static_cast<size_t>(bytes)) == 0)) {
      continue;
    }
    for (int64_t index = (block - origin_) * 8 / bitsOf(type_); index * bitsOf(type_) < (block + bytes - origin_) * 8;
         ++index) {
      if (at(index) != other.at(index)) {
        return index;
      }
    }
  }
  return std::nullopt;
}

}  // namespace kfcheck
