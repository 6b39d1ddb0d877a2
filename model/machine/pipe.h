// DMA: work that a core queues, and that lands later, in order, past every scalar cache.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "model/machine/events.h"

namespace kfcheck {

/// Mte3 carries outbound copies and Fix carries results. Inbound copies (Mte2) are done when they are issued, so that
/// pipe holds only notifications.
enum class PipeId : uint8_t { Mte2, Mte3, Fix };
constexpr std::array<PipeId, 3> kPipes{PipeId::Mte2, PipeId::Mte3, PipeId::Fix};

/// Merges an arriving row into the one in memory, for atomic writes.
using Combine = void (*)(std::span<std::byte> inMemory, std::span<const std::byte> arriving);

/// Rows of equal length that become visible all at once.
struct Transfer {
  Address destination;
  std::vector<std::byte> data;
  uint64_t rows = 1;
  /// Bytes from the start of one row to the start of the next.
  uint64_t pitch = 0;
  Combine combine = nullptr;
  /// A message on its way to a slot. A schedule may let it land in pieces.
  bool isPost = false;

  static Transfer of(Address destination, std::span<const std::byte> data) {
    return {.destination = destination, .data = {data.begin(), data.end()}};
  }
  [[nodiscard]] uint64_t rowBytes() const { return data.size() / rows; }
  [[nodiscard]] Range row(uint64_t index) const { return {destination + index * pitch, rowBytes()}; }
  [[nodiscard]] Range extent() const { return {destination, (rows - 1) * pitch + rowBytes()}; }
};

/// The place of an item in the order of its pipe, counted from 1.
enum class Ticket : uint64_t { None = 0 };

class Pipe {
 public:
  using Item = std::variant<Transfer, Notification>;
  /// A core that is this far ahead of a pipe stalls.
  static constexpr size_t kDepth = 32;

  Ticket push(Item item) {
    items_.push_back(std::move(item));
    return lastIssued();
  }
  Item pop() {
    Item item = std::move(items_.front());
    items_.erase(items_.begin());
    ++landed_;
    return item;
  }
  [[nodiscard]] const Item& front() const { return items_.front(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] bool full() const { return items_.size() >= kDepth; }
  [[nodiscard]] Ticket next() const { return Ticket{landed_ + 1}; }
  [[nodiscard]] Ticket lastIssued() const { return Ticket{landed_ + items_.size()}; }
  [[nodiscard]] bool hasLanded(Ticket ticket) const { return ticket < next(); }

 private:
  /// It is short, and most pipes stay empty, for which a deque would allocate all the same.
  std::vector<Item> items_;
  uint64_t landed_ = 0;
};

}  // namespace kfcheck
