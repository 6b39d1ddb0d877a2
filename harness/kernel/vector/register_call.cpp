#include "harness/kernel/vector/register_call.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/vector/register_lanes.h"

namespace kfcheck::kernel {
namespace {

/// What kfcheck keeps in the variable that is a register. All zeros make one that was never written.
struct StoredRegister {
  std::array<std::byte, simd::kVectorBytes> bytes;
  simd::ByteSet defined;
  std::array<PendingRead, 4> pending;
  DataType writtenAs;
};

/// The compiler's number for the mode that keeps the old value of a lane that is not selected.
constexpr uint64_t kMerging = 1;

}  // namespace

bool RegisterCall::isRegister(size_t index) const {
  return in.at(index).type.kind == ArgumentType::Kind::Object && in.at(index).type.bytes >= sizeof(StoredRegister);
}

std::byte* RegisterCall::placeOf(size_t index) const {
  if (!isRegister(index)) {
    in.refuse(fmt::format("something other than a register for argument {}", index + 1));
  }
  return in.at(index).place;
}

DataType RegisterCall::typeOf(size_t index) const { return in.type(index); }

uint64_t RegisterCall::mode(size_t index) const {
  const ArgumentType& type = in.at(index).type;
  if (type.tag == ArgumentType::Tag::None && type.kind != ArgumentType::Kind::Number) {
    in.refuse(fmt::format("something other than a mode for argument {}", index + 1));
  }
  return type.tag == ArgumentType::Tag::None ? in.word(index) : type.tagValue;
}

std::optional<uint64_t> RegisterCall::mode(ArgumentType::Tag tag) const {
  for (const Argument& argument : in.arguments) {
    if (argument.type.tag == tag) {
      return argument.type.tagValue;
    }
  }
  return std::nullopt;
}

simd::Lanes RegisterCall::read(size_t index) {
  StoredRegister stored;
  std::memcpy(&stored, placeOf(index), sizeof stored);
  for (const PendingRead& read : stored.pending) {
    const auto same = std::find_if(pending_.begin(), pending_.end(), [&](const PendingRead& other) {
      return other.offset == read.offset && other.bytes == read.bytes;
    });
    if (same != pending_.end()) {
      same->liveBytes = std::max(same->liveBytes, read.liveBytes);
    } else if (read.liveBytes > 0) {
      pending_.push_back(read);
    }
  }
  return {typeOf(index), stored.bytes, stored.defined};
}

simd::Lanes RegisterCall::readAsWritten(size_t index) {
  StoredRegister stored;
  std::memcpy(&stored, placeOf(index), sizeof stored);
  return read(index).as(bitsOf(stored.writtenAs) == bitsOf(typeOf(index)) ? stored.writtenAs : typeOf(index));
}

simd::Lanes RegisterCall::readPredicate(size_t index) {
  const simd::Lanes predicate = read(index).as(DataType::Uint8);
  size_t end = simd::kVectorBytes;
  while (end > 0 && predicate.bytes[end - 1] == std::byte{}) {
    --end;
  }
  // The last flag stands for a whole lane of the widest register.
  size_t widest = 1;
  for (size_t other = 0; other < in.arguments.size(); ++other) {
    if (isRegister(other) && in.at(other).type.element != Element::Other) {
      widest = std::max(widest, simd::laneBytes(typeOf(other)));
    }
  }
  limitTo(roundUp(end, widest));
  return predicate;
}

void RegisterCall::limitTo(size_t bytes) {
  for (PendingRead& read : pending_) {
    read.liveBytes = static_cast<uint16_t>(std::min<size_t>(read.liveBytes, bytes));
  }
}

void RegisterCall::write(size_t index, const simd::Lanes& lanes) {
  StoredRegister stored{lanes.bytes, lanes.defined, {}, lanes.type};
  if (pending_.size() > stored.pending.size()) {
    settleReads();
  }
  std::copy(pending_.begin(), pending_.end(), stored.pending.begin());
  std::memcpy(placeOf(index), &stored, sizeof stored);
}

void RegisterCall::writeMixed(size_t index, const simd::Lanes& lanes) {
  settleReads();
  write(index, lanes);
}

void RegisterCall::writeSelected(size_t index, const simd::Lanes& lanes, size_t predicate) {
  if (predicate == in.arguments.size()) {
    return write(index, lanes);
  }
  const simd::Lanes flags = simd::flagsOfLanes(readPredicate(predicate), lanes.type);
  const bool merges = mode(ArgumentType::Tag::Merging) == kMerging;
  write(index, simd::select(flags, lanes, merges ? read(index).as(lanes.type) : simd::Lanes{lanes.type}));
}

void RegisterCall::settleReads() {
  if (!pending_.empty()) {
    access([](CubeState&) {});
  }
}

void RegisterCall::access(const std::function<void(CubeState&)>& work) {
  core.issueAndWait(CorePipe::Vector, [&](Datapath& path) {
    for (const PendingRead& read : pending_) {
      const auto bytes = ceilDiv<int64_t>(int64_t{read.bytes} * read.liveBytes, simd::kVectorBytes);
      if (bytes > 0) {
        simd::openUb(path.state(), DataType::Uint8, simd::runAt(read.offset, bytes), Use::Read, 1);
      }
    }
    work(path.state());
  });
  pending_.clear();
}

void RegisterCall::load(int64_t offset, size_t bytes, const std::function<void(CubeState&)>& work) {
  access([&](CubeState& state) {
    const size_t before = state.accesses != nullptr ? state.accesses->size() : 0;
    work(state);
    if (state.accesses != nullptr) {
      state.accesses->resize(before);
    }
  });
  pending_.push_back({static_cast<int32_t>(offset), static_cast<uint16_t>(bytes), simd::kVectorBytes});
}

}  // namespace kfcheck::kernel
