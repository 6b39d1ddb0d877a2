#include "model/cube/buffer.h"

#include <algorithm>
#include <vector>

namespace kfcheck {

std::optional<int64_t> ByteWindow::firstUndefined(int64_t at, int64_t bytes) const {
  for (const int64_t end = at + bytes; masks_ != nullptr && at < end; at = (at | 31) + 1) {
    if (const BlockMask missing = ~mask(at) >> (at & 31) & firstBytes(end - at); missing != 0) {
      return at + __builtin_ctz(missing);
    }
  }
  return std::nullopt;
}

void ByteWindow::mark(int64_t at, int64_t bytes, bool defined) const {
  for (const int64_t end = at + bytes; masks_ != nullptr && at < end; at = (at | 31) + 1) {
    const BlockMask part = firstBytes(end - at) << (at & 31);
    setMask(at, defined ? mask(at) | part : mask(at) & ~part);
  }
}

void ByteWindow::copy(int64_t to, const ByteWindow& source, int64_t from, int64_t bytes) const {
  std::memmove(data(to), source.data(from), static_cast<size_t>(bytes));
  if (source.masks_ == nullptr) {
    return mark(to, bytes, true);
  }
  for (int64_t done = 0; masks_ != nullptr && done < bytes; done += kBlockBytes) {
    const BlockMask part = firstBytes(bytes - done);
    setMask(to + done, (mask(to + done) & ~part) | (source.mask(from + done) & part));
  }
}

void ByteWindow::copyFractal(int64_t to, const ByteWindow& source, int64_t from) const {
  std::memcpy(data(to), source.data(from), kFractalBytes);
  if (source.masks_ != nullptr) {
    std::memcpy(masks_ + (to >> 5), source.masks_ + (from >> 5), kFractalSide * sizeof(BlockMask));
  } else {
    std::fill_n(masks_ + (to >> 5), kFractalSide, kWholeBlock);
  }
}

uint32_t ByteWindow::element(int64_t index, int64_t bits) const {
  if (bits == 4) {
    return std::to_integer<uint32_t>(data_[index >> 1]) >> (index & 1) * 4 & 0xF;
  }
  uint32_t value = 0;
  std::memcpy(&value, data(index * bits / 8), static_cast<size_t>(bits / 8));
  return value;
}

void ByteWindow::setElement(int64_t index, int64_t bits, uint32_t value) const {
  if (bits == 4) {
    const int64_t shift = (index & 1) * 4;
    data_[index >> 1] =
        (data_[index >> 1] & ~(std::byte{0xF} << shift)) | static_cast<std::byte>((value & 0xF) << shift);
  } else {
    std::memcpy(data(index * bits / 8), &value, static_cast<size_t>(bits / 8));
  }
}

struct Buffer::Storage {
  alignas(kCacheLineBytes) std::array<std::byte, kLargest> bytes;
  std::array<BlockMask, kLargest / kBlockBytes> masks;
};

/// Storage outlives its buffer, so that the next case neither allocates nor faults pages in.
struct Buffer::Pool {
  std::vector<std::unique_ptr<Storage>> idle;

  static Pool& ofThisThread() {
    static thread_local Pool pool;
    return pool;
  }
  Storage* take() {
    if (idle.empty()) {
      return new Storage;
    }
    Storage* storage = idle.back().release();
    idle.pop_back();
    return storage;
  }
};

Buffer::~Buffer() {
  if (storage_ != nullptr) {
    Pool::ofThisThread().idle.emplace_back(storage_);
  }
}

ByteWindow Buffer::open(int64_t origin, Footprint footprint) {
  if (space_ == Space::Gm) {
    return {global_ + origin, nullptr};
  }
  if (outside_ != nullptr) {
    return {outside_->find({origin + footprint.begin, origin + footprint.end}) - footprint.begin, nullptr};
  }
  if (storage_ == nullptr) {
    storage_ = Pool::ofThisThread().take();
  }
  const ByteWindow whole(storage_->bytes.data(), storage_->masks.data());
  for (int64_t page = (origin + footprint.begin) / kPageBytes; page * kPageBytes < origin + footprint.end; ++page) {
    if (!prepared_[static_cast<size_t>(page)]) {
      prepared_[static_cast<size_t>(page)] = true;
      std::memset(whole.data(page * kPageBytes), std::to_integer<int>(unwritten_.garbage), kPageBytes);
      std::fill_n(storage_->masks.data() + page * kPageBytes / kBlockBytes, kPageBytes / kBlockBytes, 0);
    }
  }
  return {whole.data(origin), storage_->masks.data() + origin / kBlockBytes};
}

}  // namespace kfcheck
