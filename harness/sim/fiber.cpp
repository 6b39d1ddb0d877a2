#include "harness/sim/fiber.h"

#include <sys/mman.h>

#include <utility>
#include <vector>

#include "harness/support/resource_error.h"

// Present only when a sanitizer's runtime is linked.
extern "C" __attribute__((weak)) void __sanitizer_start_switch_fiber(void** fakeStack, const void* bottom,
                                                                     size_t bytes);
extern "C" __attribute__((weak)) void __sanitizer_finish_switch_fiber(void* fakeStack, const void** bottom,
                                                                      size_t* bytes);

namespace kfcheck {
namespace {

void beginSwitch(void** fakeStack, const void* bottom, size_t bytes) {
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(fakeStack, bottom, bytes);
  }
}

void endSwitch(void* fakeStack, const void** bottom, size_t* bytes) {
  if (__sanitizer_finish_switch_fiber != nullptr) {
    __sanitizer_finish_switch_fiber(fakeStack, bottom, bytes);
  }
}

std::span<std::byte> newStack(size_t gapBytes) {
  constexpr size_t kStackBytes = kKiB * kKiB;
  void* mapping = mmap(nullptr, gapBytes + kStackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED ||
      mprotect(static_cast<std::byte*>(mapping) + gapBytes, kStackBytes, PROT_READ | PROT_WRITE) != 0) {
    throw ResourceError("not enough address space for the stack of a core. Raise ulimit -v to 8000000 or more");
  }
  return {static_cast<std::byte*>(mapping) + gapBytes, kStackBytes};
}

std::span<std::byte> stackOf(size_t core) {
  static std::vector<std::span<std::byte>> stacks;
  while (stacks.size() <= core) {
    // The gap below is wide, so that a huge local array in header code faults instead of reaching other memory.
    stacks.push_back(newStack((stacks.size() < kCoreCount ? 64 : 1) * kKiB * kKiB));
  }
  return stacks[core];
}

struct LentStack {
  std::span<std::byte> stack;

  [[nodiscard]] boost::context::stack_context allocate() const {
    boost::context::stack_context context;
    context.size = stack.size();
    context.sp = stack.data() + stack.size();
    return context;
  }
  void deallocate(boost::context::stack_context& /*context*/) const {}
};

}  // namespace

Fiber::Fiber(size_t core, std::function<void()> body)
    : body_(std::move(body)),
      stack_(stackOf(core)),
      other_(std::allocator_arg, LentStack{stack_},
             [this](boost::context::fiber&& caller) { return enter(std::move(caller)); }) {}

Fiber::~Fiber() {
  cancelled_ = true;
  if (!finished_) {
    resume();
  }
}

boost::context::fiber Fiber::enter(boost::context::fiber&& caller) {
  endSwitch(nullptr, &callerStack_, &callerStackBytes_);
  other_ = std::move(caller);
  try {
    if (!cancelled_) {
      body_();
    }
  } catch (...) {
    error_ = cancelled_ ? nullptr : std::current_exception();
  }
  finished_ = true;
  return std::move(other_);
}

void Fiber::resume() {
  void* fakeStack = nullptr;
  beginSwitch(&fakeStack, stack_.data(), stack_.size());
  other_ = std::move(other_).resume();
  // A body that ends cannot announce its last switch: that would free the frames which it has yet to return through.
  if (finished_) {
    beginSwitch(nullptr, callerStack_, callerStackBytes_);
  }
  endSwitch(fakeStack, nullptr, nullptr);
  if (error_) {
    std::rethrow_exception(std::exchange(error_, nullptr));
  }
}

void Fiber::suspend() {
  void* fakeStack = nullptr;
  beginSwitch(&fakeStack, callerStack_, callerStackBytes_);
  other_ = std::move(other_).resume();
  endSwitch(fakeStack, &callerStack_, &callerStackBytes_);
  if (cancelled_) {
    throw Cancelled{};
  }
}

}  // namespace kfcheck
