#pragma once

#include <array>
#include <cstddef>

namespace kfcheck {

/// Tells listeners that something happened. It is the model's only way to speak, and it gets no answer.
template <class... Args>
class Signal {
 public:
  template <auto Method, class Listener>
  void connect(Listener* listener) {
    slots_.at(count_++) = {listener,
                           [](void* self, Args... args) { (static_cast<Listener*>(self)->*Method)(args...); }};
  }

  void operator()(Args... args) const {
    for (size_t i = 0; i < count_; ++i) {
      slots_[i].call(slots_[i].listener, args...);
    }
  }

 private:
  struct Slot {
    void* listener;
    void (*call)(void*, Args...);
  };

  // A fixed capacity, because every case wires all signals afresh.
  std::array<Slot, 10> slots_;
  size_t count_ = 0;
};

}  // namespace kfcheck
