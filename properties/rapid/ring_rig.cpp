#include "properties/rapid/ring_rig.h"

#include <utility>

#include "harness/sim/arena.h"

namespace kfcheck {

RingRig::RingRig(Target& target, const Scenario& machine)
    : session_(target.open(Build::of(machine), findings_)),
      transport_(session_->transport()),
      machine_(machine.launch, Arena::memory(),
               {.workspace = {Arena::kWorkspace.begin, transport_.limits().workspaceBytes}}, *this) {
  machine_.memory().reset(*machine.seed);
  Core& sender = machine_.core(CoreId::Aiv0);
  transport_.clearWorkspace(sender, sender.id());
  sender_ = receiver_ = RingCursor::at(transport_.ring(sender, {machine.launch.block, sender.id()}));
}

void RingRig::yield(CoreId core) {
  if (machine_.halted()) {
    throw std::runtime_error(findings_.all().empty() ? "an access outside the workspace"
                                                     : findings_.all().back().message);
  }
  for (const PipeId pipe : kPipes) {
    while (!machine_.core(core).pipe(pipe).empty()) {
      machine_.land(core, pipe);
    }
  }
  if (!machine_.core(core).canRun() && makeRoom_) {
    std::exchange(makeRoom_, {})();
  }
  if (!machine_.core(core).canRun()) {
    throw std::runtime_error(std::string(name(core)) + " spins for ever");
  }
}

void RingRig::post(const Message& message, const std::function<void()>& makeRoom) {
  Core& sender = machine_.core(CoreId::Aiv0);
  makeRoom_ = makeRoom;
  sender.issue(PipeId::Mte3, Transfer::of(transport_.allocate(sender, sender_), message.bytes()));
  if (std::exchange(makeRoom_, {})) {
    throw std::runtime_error("the sender got a slot of a full ring");
  }
  sender.drain(PipeId::Mte3);
}

std::optional<Message> RingRig::receive() {
  const std::optional<Address> slot = transport_.receive(cube(), receiver_);
  if (!slot) {
    return std::nullopt;
  }
  inHand_ = *slot;
  Message message(transport_.wire());
  cube().dcci(*slot + kCacheLineBytes);
  cube().load(*slot, message.bytes());
  return message;
}

void RingRig::free() { transport_.free(cube(), inHand_); }

Message RingRig::numbered(uint64_t number) {
  Message message(transport_.wire());
  message.set(Field::Head, transport_.packHead(cube(), codeOf(transport_.wire(), Function::SetUserDefInfo), {}));
  message.set(Field::UserDefInfo, number);
  return message;
}

}  // namespace kfcheck
