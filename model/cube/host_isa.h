// The vector instructions of the machine that kfcheck runs on. Every choice gives the same results.
#pragma once

#include <algorithm>
#include <cstdint>

#ifdef __x86_64__
#define KFCHECK_AVX2 gnu::target("avx2,fma,f16c")
#define KFCHECK_AVX512 gnu::target("avx512f,avx512bw,avx512dq,avx512vl,avx2,fma,f16c"), clang::min_vector_width(512)
#endif

namespace kfcheck {

enum class HostIsa : uint8_t { Portable, Avx2, Avx512 };

inline HostIsa bestHostIsa() {
#ifdef __x86_64__
  __builtin_cpu_init();
  // Every processor with these two has F16C.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return wide ? HostIsa::Avx512 : HostIsa::Avx2;
  }
#endif
  return HostIsa::Portable;
}

/// Keeps this thread to a narrower instruction set for as long as it lives.
class HostIsaLimit {
 public:
  explicit HostIsaLimit(HostIsa widest) : previous_(widest_) { widest_ = widest; }
  ~HostIsaLimit() { widest_ = previous_; }
  HostIsaLimit(const HostIsaLimit&) = delete;
  HostIsaLimit& operator=(const HostIsaLimit&) = delete;

  static HostIsa widest() { return widest_; }

 private:
  static inline thread_local HostIsa widest_ = HostIsa::Avx512;
  HostIsa previous_;
};

inline HostIsa hostIsa() {
  static const HostIsa best = bestHostIsa();
  return std::min(best, HostIsaLimit::widest());
}

template <HostIsa Isa>
using IsaTag = std::integral_constant<HostIsa, Isa>;

#ifdef __x86_64__
template <class Body>
[[KFCHECK_AVX2]] void runWithAvx2(const Body& body) {
  body(IsaTag<HostIsa::Avx2>{});
}

template <class Body>
[[KFCHECK_AVX512]] void runWithAvx512(const Body& body) {
  body(IsaTag<HostIsa::Avx512>{});
}
#endif

/// Marks a body for vectorised(), and what it calls: only inlined code is compiled for the wider instruction sets.
#define KFCHECK_INLINE __attribute__((always_inline))

/// Compiles `body(isaTag)` once for each instruction set, and runs the best.
template <class Body>
void vectorised(const Body& body) {
#ifdef __x86_64__
  if (const HostIsa isa = hostIsa(); isa != HostIsa::Portable) {
    return isa == HostIsa::Avx512 ? runWithAvx512(body) : runWithAvx2(body);
  }
#endif
  body(IsaTag<HostIsa::Portable>{});
}

}  // namespace kfcheck
