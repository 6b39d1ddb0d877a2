// Partial-order reduction. A move that commutes with whatever the others could do first is *quiet*, and is the only
// move tried in its state.
//
// That cannot be known of compiled code in advance, so it is assumed and then checked. A quiet move *claims* the bytes
// that it used, until a move that depends on it is made by choice. Whatever the others could have done before the quiet
// move, they can still do while its claim stands, and there the search tries every move. So if one of them could have
// conflicted, the search meets the conflict. The bytes are then marked as raced for, and the search starts again.
#pragma once

#include "properties/explore/footprint.h"

namespace kfcheck {

class Reduction {
 public:
  void beginRun();
  [[nodiscard]] bool isQuiet(const MoveFootprint& footprint) const;
  /// Notes the claims of others that the move conflicts with.
  void findRaces(const MoveFootprint& footprint);
  /// Adds a quiet move's claims, or drops those that any other move settles.
  void account(const MoveFootprint& footprint, bool quiet);
  /// The standing claims are part of the state.
  [[nodiscard]] Digest claims() const;

  /// Takes in the races found so far. If there are any, what has been searched is void.
  bool learn();

 private:
  struct Claim {
    Range range;
    /// For a core's claim: later items of its pipes depend on the move.
    std::array<Ticket, kPipes.size()> issuedBefore{};

    bool operator==(const Claim&) const = default;
    [[nodiscard]] bool precedes(const MoveFootprint& landing) const;
  };
  struct Claims {
    std::vector<Claim> reads;
    std::vector<Claim> writes;
  };

  std::array<Claims, kActorCount> claims_;
  /// By actor: bytes that it cannot use quietly.
  std::array<std::vector<Range>, kActorCount> raced_;
  std::vector<std::pair<Actor, Range>> newRaces_;
};

}  // namespace kfcheck
