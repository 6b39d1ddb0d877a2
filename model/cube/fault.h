#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace kfcheck {

/// Why an instruction was refused. It has then changed no buffer.
class CubeFault : public std::runtime_error {
 public:
  enum class Kind : uint8_t {
    Range,
    Alignment,
    Bounds,
    Undefined,
    WrongCore,
    Path,
    Type,
    Overlap,
    Unsupported,
    UnitFlag,
    Watchpoint,
  };

  CubeFault(Kind kind, std::string_view subject, const std::string& cause)
      : std::runtime_error(cause), kind_(kind), subject_(subject) {}

  [[nodiscard]] Kind kind() const { return kind_; }
  /// A field, a buffer or a type.
  [[nodiscard]] const std::string& subject() const { return subject_; }

 private:
  Kind kind_;
  std::string subject_;
};

/// The cause is made of text and integers.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(CubeFault::Kind kind, std::string_view subject, Parts... parts) {
  std::string cause;
  const auto append = [&](auto part) {
    if constexpr (std::is_integral_v<decltype(part)>) {
      cause += std::to_string(part);
    } else {
      cause += part;
    }
  };
  (append(parts), ...);
  throw CubeFault(kind, subject, cause);
}

}  // namespace kfcheck
