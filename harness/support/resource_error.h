#pragma once

#include <stdexcept>
#include <string_view>

namespace kfcheck {

/// The machine lacks memory, address space or processes. The text says what to set.
///
/// It is no InputError, since a search drops a case that gives one of those and goes on.
class ResourceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What to say of a std::bad_alloc.
constexpr std::string_view kOutOfMemory =
    "out of memory. Raise the limit (ulimit -v, ulimit -d or the container's), or lower --jobs or --memory";

}  // namespace kfcheck
