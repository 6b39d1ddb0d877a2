// The head word, and the size and layout of a message.
#include "model/queue/wire_format.h"
#include "properties/proofs/obligations/targets/queue.h"

namespace kfcheck::obligations {
namespace {

template <class Ids>
uint32_t anyFunctionId() {
  uint32_t ids[kFunctionCount] = {};
  size_t count = 0;
#define KFCHECK_COLLECT(name, id)                  \
  if constexpr (requires { Ids::id; }) {           \
    ids[count++] = static_cast<uint32_t>(Ids::id); \
  }
  KFCHECK_WIRE_FUNCTIONS(KFCHECK_COLLECT)
#undef KFCHECK_COLLECT
  return ids[any("function", 0, count - 1)];
}

}  // namespace

OBLIGATION(headWord, "message.head-word",
           "Every function id and instance id survives packing, as does the valid bit.") {
  const uint32_t function = anyFunctionId<queue::FunctionId>();
  const uint64_t instance = any("instID", 0, queue::kObjects - 1);
  note("funID", function);

  queue::Message message{};
  message.head = static_cast<decltype(message.head)>(queue::packHead(function, static_cast<uint16_t>(instance)));
  const auto head = queue::unpackHead(message.head);
  requireEqual(head.function, function, Check::QueueHeadWord, "the function id survives packing");
  requireEqual(head.instance, instance, Check::QueueHeadWord, "the instance id survives packing");
  require(head.valid, Check::QueueHeadWord, "a packed head word is valid");
  require(!queue::unpackHead(0).valid, Check::QueueHeadWord, "a cleared head word is not valid");
}

OBLIGATION(messageLayout, "message.layout",
           "A message is one burst, with its head word and mark in the first cache line.") {
  constexpr uint64_t kBurstBytes = 128;
  constexpr uint64_t kLineBytes = 64;
  using queue::Message;
  requireEqual(sizeof(Message), kBurstBytes, Check::QueueLayout, "a message is 128 bytes");
  require(kBurstBytes % alignof(Message) == 0, Check::QueueLayout, "every slot is aligned for a message");
  // Receiving refreshes the first line alone, and freeing writes back no other.
  require(offsetof(Message, head) + sizeof(Message::head) <= kLineBytes, Check::QueueLayout,
          "the head word lies in the first cache line");
  require(offsetof(Message, ubAddr) + sizeof(Message::ubAddr) <= kLineBytes, Check::QueueLayout,
          "the mark lies in the first cache line");

  Message message{};
  const auto mark = static_cast<int64_t>(any("offset in the staging ring", 0, queue::kStagingBytes));
  message.ubAddr = static_cast<decltype(message.ubAddr)>(mark);
  require(message.ubAddr == mark, Check::ArithTruncation, "the mark holds every offset of the staging ring");
}

}  // namespace kfcheck::obligations
