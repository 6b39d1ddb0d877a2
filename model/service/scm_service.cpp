#include "model/service/scm_service.h"

#include <algorithm>

#include "model/queue/ssbuf_layout.h"
#include "model/service/l1_copy.h"

namespace kfcheck {
namespace {

template <class Copy>
void copy(ServerEndpoint& sender, SlotReader& message) {
  const auto body = message.payload<ScmBody<Copy>>();
  if (sender.usesSsbuf()) {
    sender.core().waitEvent(pairFlag(ssbuf::kGmWrittenFlag, sender.client()));
  }
  if (!L1Copy(sender.core(), sender.signals(), body.l1Offset, body.source).run(body.copy, body.elementBytes)) {
    sender.refuse(Refusal::BadCopy);
  }
}

}  // namespace

void serveScm(ServerEndpoint& sender, Address slot, FunctionCode function) {
  const WireFormat& wire = sender.transport().wire();
  SlotReader message(sender.core(), wire, slot);
  if (function == codeOf(wire, Function::CopyToL1)) {
    copy<BlockCopy>(sender, message);
  } else if (function == codeOf(wire, Function::CopyToL1AsNz)) {
    copy<NdToNzCopy>(sender, message);
  } else {
    sender.refuse(Refusal::UnknownFunction);
  }
  if (const Mark mark = message.mark(); mark != Mark::None) {
    sender.release(mark);
  }
}

}  // namespace kfcheck
