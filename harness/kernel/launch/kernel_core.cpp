#include "harness/kernel/launch/kernel_core.h"

#include <fmt/core.h>

#include "harness/checks/cube_checks.h"
#include "harness/foreign/runtime/private_memory.h"
#include "harness/kernel/instruction/arguments.h"
#include "harness/kernel/instruction/control.h"
#include "harness/kernel/launch/decoders.h"
#include "harness/kernel/launch/pipe_work.h"
#include "harness/support/not_modelled.h"

namespace kfcheck::kernel {
namespace {

constexpr uint64_t kVariableBytes = 1024 * kKiB;
/// How far the code may run ahead of its pipes: at first, and when they are held up by something that it has yet to do.
constexpr size_t kQueueLimit = 96;
constexpr size_t kLongestQueue = 1 << 16;
constexpr uint64_t kMostTurns = uint64_t{1} << 27;

}  // namespace

KernelCore::KernelCore(Block& block, CoreId id)
    : block_(block),
      number_{block.number, id},
      pipes_(number_),
      loops_(block.machine.core(id)),
      scalarMemory_(*this),
      variables_(new std::byte[kVariableBytes]),
      pausedStackTop_(variables_.get()),
      queueLimit_(kQueueLimit) {
  control = initialControl(block.device.request.chip);
  stack = hostRange(variables_.get(), kVariableBytes);
  fiber_.emplace(number_.index(), [this] { runCode(); });
}

template <class Action>
auto KernelCore::refusing(std::string_view culprit, CodeSite at, Action action) {
  std::optional<Finding> finding;
  try {
    return action();
  } catch (const CubeFault& fault) {
    if (fault.kind() == CubeFault::Kind::Unsupported) {
      throw NotModelledAt(
          NotModelled(fmt::format("kfcheck does not model this form of {}: {}.", culprit, fault.what())), at);
    }
    finding = findingOf(fault, fmt::format("{} on {}", culprit, log().describe(number_)));
  }
  log().halt(number_, at, std::move(*finding));
}

void KernelCore::runCode() {
  const LaunchRequest& request = block_.device.request;
  const KernelEntry& entry = id() == CoreId::Aic ? request.cube : request.vector;
  entry.prologue(request.systemWorkspace.value, request.task.isMix());
  entry.kernel(request.arguments.data());
  for (const auto& [type, unit] : units_) {
    unit->kernelEnded(*this);
  }
  // The vendor's compiler ends a kernel by writing its cache back.
  letPipesCatchUp();
  scalarMemory_.dcciAll();
  log().note(number_, Moment::Kind::Finish, "ends", site());
}

bool KernelCore::canRun() const {
  return !hasEnded() && (wait_ ? wait_->isOver() : block_.machine.core(id()).canRun());
}

void KernelCore::run() {
  struct Registers {
    KernelCore& core;
    std::byte* idleStackTop = std::exchange(kfcheckRtStackTop, core.pausedStackTop_);

    ~Registers() {
      current = nullptr;
      core.pausedSite_ = kfcheckRtSite;
      core.pausedStackTop_ = std::exchange(kfcheckRtStackTop, idleStackTop);
    }
  };
  const Registers registers{*this};
  current = this;
  kfcheckRtSite = pausedSite_;
  try {
    fiber_->resume();
  } catch (const NotModelledAt&) {
    throw;
  } catch (const NotModelled& gap) {
    throw NotModelledAt(gap, site());
  }
}

void KernelCore::pause() { fiber_->suspend(); }

void KernelCore::await(Wait wait) {
  if (!wait.isOver()) {
    wait_ = std::move(wait);
    pause();
    wait_.reset();
  }
}

bool KernelCore::liftWait() {
  if (!wait_ || !wait_->canBeLifted || queueLimit_ > kLongestQueue) {
    return false;
  }
  queueLimit_ = std::max(queueLimit_, 2 * pipes_.pending());
  wait_->isOver = [] { return true; };
  return true;
}

std::vector<std::pair<CodeSite, std::string>> KernelCore::waits() const {
  std::vector<std::pair<CodeSite, std::string>> all;
  for (const CorePipe pipe : kQueuedPipes) {
    if (const auto& queue = pipes_.queue(pipe); !queue.empty() && !queue.front().isReady()) {
      all.emplace_back(queue.front().site, fmt::format("its {} waits for {}", name(pipe), queue.front().awaited->name));
    }
  }
  if (!hasEnded()) {
    all.emplace_back(site(), fmt::format("its code waits for {}",
                                         wait_ ? wait_->what : "another core to write memory that it polls"));
  }
  return all;
}

CodeSite KernelCore::site() const {
  return CodeSite{reinterpret_cast<uint64_t>(current == this ? kfcheckRtSite : pausedSite_)};
}

int KernelCore::line() const { return block_.device.request.locate(site()).line; }

bool KernelCore::isOnHostStack(Range range) const {
  const LaunchRequest& request = block_.device.request;
  return hostRange(fiber_->stack().data(), fiber_->stack().size()).contains(range) ||
         hostRange(request.arguments.data(), request.arguments.size()).contains(range) ||
         request.hostStack.contains(range);
}

uint64_t KernelCore::execute(const char* intrinsic, const ArgumentType* types, std::va_list places) {
  ArgumentRoom room;
  const std::span<const Argument> arguments = readArguments(types, places, room, [&](const void* place, size_t bytes) {
    const Range range = hostRange(place, bytes);
    return isLocal(range) ? hostBytes(range.begin) : load(range);
  });
  const Decoder& decoder = decoderNamed(intrinsic);
  instruction_ = decoder.name;
  constexpr uint64_t kWorkOfAnInstruction = 1024;
  log().work += kWorkOfAnInstruction;
  return refusing(decoder.name, site(), [&] { return decoder.decode(*this, {decoder.name, arguments}); });
}

const std::byte* KernelCore::load(Range range) {
  return refusing("a load", site(), [&] { return scalarMemory_.load(range); });
}

void KernelCore::store(Range range, const std::byte* value) {
  refusing("a store", site(), [&] { scalarMemory_.store(range, value); });
}

void KernelCore::atTopOfLoop(LoopState* state) {
  if (++turns_ > kMostTurns) {
    throw NotModelled(
        fmt::format("The loops of {} have not ended after {} turns.", log().describe(number_), kMostTurns));
  }
  switch (loops_.atTopOfLoop(state, {variables_.get(), kfcheckRtStackTop})) {
    case LoopWatch::Verdict::GoesOn:
      return;
    case LoopWatch::Verdict::Polls:
      return await(
          {[&memory = block_.device.memory, seen = block_.device.memory.version()] { return memory.version() != seen; },
           "a value that its loop keeps reading to change"});
    case LoopWatch::Verdict::Endless:
      halt({Check::LivenessLivelock, "loop",
            fmt::format("A loop on {} comes back to the same state again and again, so it never ends.",
                        log().describe(number_)),
            "Check the loop's condition and its step. Inside AllocTensor, it means that every buffer of the queue is "
            "in use: call FreeTensor."});
  }
}

void KernelCore::report(Finding finding) { log().report(number_, site(), std::move(finding)); }

void KernelCore::halt(Finding finding) { log().halt(number_, site(), std::move(finding)); }

void KernelCore::push(CorePipe pipe, CorePipes::Item item) {
  item.site = site();
  if (item.usesMemory || item.awaited == nullptr || item.awaited->isAcrossCores) {
    loops_.noteProgress();
  }
  if (pipe == CorePipe::Scalar) {
    await({[&] { return item.isReady(); }, item.awaited != nullptr ? std::string_view(item.awaited->name) : ""});
    return pipes_.perform(pipe, item);
  }
  pipes_.push(pipe, std::move(item));
  if (isEager) {
    pipes_.stepAll();
  }
  if (pipes_.pending() >= queueLimit_) {
    await({[this] { return pipes_.pending() < queueLimit_; }, "room in its pipes", true});
  }
}

std::shared_ptr<Flag> KernelCore::mark(CorePipe pipe) {
  auto flag = std::make_shared<Flag>(Flag{.name = std::string(name(pipe)), .staysRaised = true});
  push(pipe, {.action = [flag](Clock& clock, const Flag::Raise*) { flag->raised.push_back({clock}); }});
  return flag;
}

void KernelCore::issue(CorePipe pipe, Work work, std::optional<CorePipe> after) {
  const PipeWork::Origin origin{pipe, site(), instruction_, nextIssue(), ubLayout, handshakes != 0};
  push(pipe, {.awaited = after ? mark(*after) : nullptr,
              .action =
                  [this, origin, work = std::move(work)](Clock& clock, const Flag::Raise*) {
                    refusing(origin.instruction, origin.site, [&] { PipeWork(*this, origin, clock).perform(work); });
                  },
              .usesMemory = true});
}

void KernelCore::issueAndWait(CorePipe pipe, const Work& work) {
  loops_.noteOutsideValue();
  issue(pipe, std::cref(work), std::nullopt);
  while (pipes_.step(pipe)) {
  }
  await({[&] { return pipes_.queue(pipe).empty(); }, name(pipe)});
}

void KernelCore::letPipesCatchUp() {
  if (pipes_.willUseMemory()) {
    pipes_.stepAll();
    await({[this] { return !pipes_.willUseMemory(); }, "its pipes", true});
  }
}

}  // namespace kfcheck::kernel

uint64_t kfcheck::hook::execute(const char* name, const kernel::ArgumentType* types, ...) {
  if (KernelRuntime::current == nullptr) {
    throw NotModelled(fmt::format("Host code executes {}, which kfcheck models only on the device.", name));
  }
  std::va_list places;
  va_start(places, types);
  const uint64_t result = static_cast<kernel::KernelCore*>(KernelRuntime::current)->execute(name, types, places);
  va_end(places);
  return result;
}
