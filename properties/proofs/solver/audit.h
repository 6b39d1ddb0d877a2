#pragma once

#include <cstdint>

namespace kfcheck::proof {

enum class Audit : uint8_t { No, Yes };

/// What Z3 made of the lemmas that the prover settled without it.
struct AuditTally {
  uint64_t confirmed = 0;
  /// Z3 reached its work limit.
  uint64_t open = 0;
  /// Each is a fault in kfcheck.
  uint64_t contradicted = 0;

  AuditTally& operator+=(const AuditTally& other) {
    confirmed += other.confirmed;
    open += other.open;
    contradicted += other.contradicted;
    return *this;
  }
};

}  // namespace kfcheck::proof
