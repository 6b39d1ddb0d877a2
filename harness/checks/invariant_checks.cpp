// The catalogue of what the queue and the service must keep to.
#include "harness/checks/catalogue.h"

namespace kfcheck {

namespace {

constexpr Severity kWarning = Severity::Warning;

std::vector<CheckInfo> transportChecks() {
  return {
      {Check::QueueSlotOutsideRing, "queue.slot-outside-ring", "Every slot that is handed out lies in its ring.",
       "Check the wrap test, and where the cursor goes when it wraps."},
      {Check::QueueSlotReused, "queue.slot-reused",
       "No slot is handed to the sender while it holds an unserved message.",
       "Allocating must spin until the valid bit of the slot is clear."},
      {Check::QueueOutOfOrder, "queue.out-of-order", "Messages are served once each, in the order of their posts.",
       "The sender and the receiver must step through the same slots."},
      {Check::QueueRollback, "queue.rollback", "A receive after a rollback gives the same message.",
       "Rolling back must undo a receive exactly, also across slot 0."},
      {Check::QueuePhantom, "queue.phantom", "The receiver gets no message that nobody posted.",
       "Check the test of the valid bit, and that freeing and start-up clear it."},
      {Check::QueueCorrupted, "queue.corrupted", "A message stays as it was posted until it has been served.",
       "Look for a store or a write-back that reaches another slot."},
      {Check::QueueLost, "queue.lost", "Every posted message reaches its service.",
       "Check routing by service id and instance id, and the order of the ring."},
      {Check::QueueNoMessage, "queue.no-message", "Every call that asks for work posts its message before it returns.",
       "Follow the call through the client to its PostMessage, and check the head word that it builds."},
      {Check::QueueNoCall, "queue.no-call", "No request is posted that the caller did not make.",
       "Check the function id, the instance id and the count of tiles in the client."},
      {Check::QueueUnwritten, "queue.unwritten",
       "In the SSBuffer, the cube core reads only those bytes of a slot that the sender has stored for this message.",
       "Have both ends copy the same length, and store the head word last."},
      {Check::QueueFreeNotVisible, "queue.free-not-visible", "A freed slot is visible to the sender when free returns.",
       "Clear the head word, then write its line back with dcci."},
      {Check::QueueHeadWord, "queue.head-word", "The function id, the instance id and the valid bit survive packing.",
       "Check the masks and shifts of the head word against each other."},
      {Check::QueueTurnOrder, "queue.turn-order",
       "IterateAll requests on ibShare objects alternate between the cores, aiv0 first.",
       "Check the comparison with the core that was served last, and its update."},
      {Check::QueueLayout, "queue.layout",
       "A message is 128 bytes. It has every field and function id, and they are distinct.",
       "Compare the message structs and KFC_Enum with what the client writes."},
      {Check::QueueInterface, "queue.interface",
       "The queue header offers the functions and types that the client and the dispatcher use.",
       "Keep their names and parameters."},
      {Check::QueueRefused, "queue.refused", "The dispatcher and the model's service can make sense of every message.",
       "Post only what the object's types and configuration allow."},
      {Check::QueueUnknownAccepted, "queue.unknown-accepted",
       "A message with an unknown function id is refused, not passed over in silence.",
       "Make the assertion at the end of Process one that can fail.", kWarning},

      {Check::CacheStaleRead, "cache.stale-read", "No load hits a cached line that someone has written since.",
       "Invalidate the line with dcci before the load. A message has two lines."},
      {Check::CacheLostWrite, "cache.lost-write", "No write-back undoes another's write to the same line.",
       "Give each writer whole lines, or refresh the line before the store."},
      {Check::CacheDirtyLine, "cache.dirty-line", "No core keeps a store to itself.",
       "Write the line back with dcci after the store."},

      {Check::WorkspaceOverlap, "workspace.overlap", "The regions of all cores and blocks are disjoint.",
       "Check the index arithmetic and the array sizes of the workspace."},
      {Check::WorkspaceMisaligned, "workspace.misaligned",
       "Rings start on 128 bytes, release words on a cache line and staging rings on 32 bytes.",
       "Check the sizes and the order of the workspace's members."},
      {Check::WorkspaceOutOfBounds, "workspace.out-of-bounds", "Every region lies inside the workspace.",
       "Check the array sizes against the core limits."},
      {Check::WorkspaceNotCleared, "workspace.not-cleared",
       "When clearing returns, a core's rings and release word are zero.",
       "Check the addresses, the lengths and the final barrier of the clearing copies."},
      {Check::WorkspaceOverCleared, "workspace.over-cleared",
       "Clearing writes nothing but a core's own rings and release record.",
       "Check the addresses and the lengths of the clearing copies."},

      {Check::StagingOverlap, "staging.overlap",
       "No block of the staging ring is handed out while its contents are needed.",
       "Reserve less than half the ring for a message, and release a block only after its last use."},
      {Check::StagingOutsideRing, "staging.outside-ring",
       "A staged block lies inside the ring, and its data inside the block.",
       "Stage no more than the ring holds, and reserve what is written."},
      {Check::StagingEarlyRelease, "staging.early-release", "A block is released after its last use.",
       "Call FreeUB after the last engine call that reads the block."},
      {Check::StagingWrongOwner, "staging.wrong-owner", "A mark is released to the core that sent it.",
       "Call FreeUB on the endpoint of the core being served."},
      {Check::StagingBadMark, "staging.bad-mark", "Only a mark that a message carried is released.",
       "Pass the message's ubAddr to FreeUB, and only if it is not negative."},
      {Check::StagingUnreleased, "staging.unreleased", "Every mark is released by the time its request is done.",
       "Call FreeUB on every path that consumes a message with a mark."},

      {Check::EventMissing, "event.missing", "Every request gets the events that its caller waits for.",
       "Compare the conditions round NotifyEvent with the caller's sync and wait flags."},
      {Check::EventStray, "event.stray", "No event is sent that the caller does not wait for, or on another's id.",
       "Check the event id and the conditions round NotifyEvent."},
      {Check::EventEarly, "event.early", "An event follows its result into memory.",
       "Notify on PIPE_FIX, after the GetTensorC or IterateBatch that it reports."},
      {Check::EventWrongWake, "event.wrong-wake", "A wait is woken by its own request.",
       "Consume every event before the object's next request, and keep user flags off the matmul ids."},
      {Check::EventOverflow, "event.overflow", "No counter that a core waits on passes 15.",
       "Wait before more than 15 events are outstanding."},
      {Check::EventLeftOver, "event.left-over", "No event is left unconsumed when the kernel ends.",
       "Wait for every request that signals. A left-over event wakes the next kernel early."},

      {Check::LivenessDeadlock, "liveness.deadlock", "No core waits for something that will never come.",
       "See what each core waits for."},
      {Check::LivenessLivelock, "liveness.livelock", "No core works for ever without progress.",
       "See what each core repeats."},

  };
}

std::vector<CheckInfo> serviceChecks() {
  return {
      {Check::IterateCallOrder, "iterate.call-order", "The engine is called in an order that its state allows.",
       "Fetch each tile once, and set operands and shapes before a run starts."},
      {Check::IterateTakenOver, "iterate.taken-over", "An object keeps the cube's buffers until its run ends.",
       "End a run before another object or core computes, and hold the queue lock meanwhile."},
      {Check::IterateSettingLost, "iterate.setting-lost",
       "The engine computes with every setting that the caller made.",
       "Follow the setting from its field of the message to its call of the engine."},
      {Check::IterateTileCount, "iterate.tile-count",
       "A request makes as many tiles or batches as the caller asked for.",
       "Check the loop round Iterate and GetTensorC, and the dispatch on the function id."},
      {Check::IterateInterface, "iterate.interface",
       "The service header offers the class and the methods that the dispatcher uses.",
       "Keep their names and parameters."},
      {Check::IterateQuirk, "iterate.quirk",
       "The scenario does not rely on a point where the vendor's engine differs from its manual.",
       "kfcheck computes what the manual says. The device may give something else.", kWarning},

      {Check::ResultMismatch, "result.mismatch", "Every output equals the reference when the caller may use it.",
       "Look first at any other finding of the same case."},
      {Check::ResultStrayWrite, "result.stray-write", "Nothing but the outputs is written.",
       "Check the output address, its leading dimension and the tensor's size."},

      {Check::MemoryOutOfBounds, "memory.out-of-bounds", "Every access stays inside its tensor, block or array.",
       "Check the address, the shape and the size of the operand."},
      {Check::MemoryOutsideMessage, "memory.outside-message",
       "The service reads only the message in hand and what it staged.",
       "Check pointer arithmetic on the message and its fields."},
      {Check::MemoryWildAccess, "memory.wild-access",
       "Header code touches only its own object, its stack and global memory.", "Check where the pointer comes from."},
      {Check::MemoryUndefined, "memory.undefined", "Nothing is used before it is set, or after it is gone.",
       "Initialise the member on every path that reads it."},
      {Check::MemoryUnorderedCopy, "memory.unordered-copy",
       "A copy waits for the pipe that fills its source, and its reader waits for the copy.",
       "Put SetFlag and WaitFlag between them: S_MTE3 after scalar stores, V_MTE3 before an input leaves UB, and "
       "MTE2_V "
       "after a result has come into it."},
      {Check::MemoryViewLength, "memory.view-length", "An L1 view is as long as the elements it was made for.",
       "Multiply the element count by the size of the view's own type.", kWarning},

      {Check::ArithOverflow, "arith.overflow", "No signed arithmetic overflows, and no shift is out of range.",
       "Widen the operands before the operation."},
      {Check::ArithDivisionByZero, "arith.division-by-zero", "No divisor is zero.",
       "Refuse the message before dividing."},
      {Check::ArithTruncation, "arith.truncation", "Every value fits the field or variable that holds it.",
       "Widen the field."},
      {Check::ArithOffset, "arith.offset", "The engine gets each operand at the offset that its layout gives.",
       "Compare the offset arithmetic with the layout's formula."},

      {Check::CrashAssertion, "crash.assertion", "No assertion fails.",
       "Assertions are compiled out on the device, so kfcheck goes on and shows what follows."},
      {Check::CrashSignal, "crash.signal", "Header code raises no signal.",
       "Check the pointers and the recursion at that line."},
      {Check::CrashSanitizer, "crash.sanitizer", "Header code reaches no point that the language leaves undefined.",
       "Return a value on every path."},
  };
}

}  // namespace

std::vector<CheckInfo> invariantChecks() {
  std::vector<CheckInfo> checks = transportChecks();
  const std::vector<CheckInfo> more = serviceChecks();
  checks.insert(checks.end(), more.begin(), more.end());
  return checks;
}

}  // namespace kfcheck
