#include "properties/explore/reduction.h"

#include <algorithm>

namespace kfcheck {
namespace {

bool overlapsAny(Range range, const std::vector<Range>& others) {
  return std::any_of(others.begin(), others.end(), [&](Range other) { return other.overlaps(range); });
}

}  // namespace

bool Reduction::Claim::precedes(const MoveFootprint& landing) const {
  return issuedBefore[ordinal(*pipeOf(landing.move))] < landing.ticket;
}

void Reduction::beginRun() {
  for (Claims& own : claims_) {
    own.reads.clear();
    own.writes.clear();
  }
}

bool Reduction::isQuiet(const MoveFootprint& footprint) const {
  const std::vector<Range>& raced = raced_[ordinal(actorOf(footprint.move))];
  return !footprint.contended && std::none_of(raced.begin(), raced.end(), [&](Range range) {
    return overlapsAny(range, footprint.reads) || overlapsAny(range, footprint.writes);
  });
}

void Reduction::findRaces(const MoveFootprint& footprint) {
  for (size_t index = 0; index < kActorCount; ++index) {
    const auto other = static_cast<Actor>(index);
    if (other == actorOf(footprint.move)) {
      continue;
    }
    const auto check = [&](const std::vector<Claim>& claims, const std::vector<Range>& used) {
      for (const Claim& claim : claims) {
        if (overlapsAny(claim.range, used) && !(other == actorOf(footprint.move.core) && claim.precedes(footprint))) {
          newRaces_.emplace_back(other, claim.range);
        }
      }
    };
    check(claims_[index].reads, footprint.writes);
    check(claims_[index].writes, footprint.writes);
    check(claims_[index].writes, footprint.reads);
  }
}

void Reduction::account(const MoveFootprint& footprint, bool quiet) {
  const PinnedMove move = footprint.move;
  Claims& own = claims_[ordinal(actorOf(move))];
  if (quiet) {
    const auto claimAll = [&](const std::vector<Range>& ranges, std::vector<Claim>& claims) {
      for (const Range range : ranges) {
        const Claim claim{range, pipeOf(move) ? decltype(Claim::issuedBefore){} : footprint.issuedBefore};
        if (std::find(claims.begin(), claims.end(), claim) == claims.end()) {
          claims.push_back(claim);
        }
      }
    };
    claimAll(footprint.reads, own.reads);
    claimAll(footprint.writes, own.writes);
    return;
  }
  // A write-back depends on the core's last quiet move, since none follows a store. A clean line's eviction does not.
  if (move.kind != MoveKind::Evict || !footprint.writes.empty()) {
    // Keeping a claim is always safe. A sender keeps its slot until its post lands, so that it makes no difference to
    // the state whether it has had to wait for the next one.
    constexpr size_t kPosts = ordinal(PipeId::Mte3);
    const bool isSender = move.core != CoreId::Aic && !pipeOf(move);
    std::erase_if(own.reads, [&](const Claim& claim) {
      return !isSender || claim.issuedBefore[kPosts] == footprint.issuedBefore[kPosts];
    });
    own.writes.clear();
  }
  if (pipeOf(move)) {
    Claims& core = claims_[ordinal(actorOf(move.core))];
    for (std::vector<Claim>* claims : {&core.reads, &core.writes}) {
      std::erase_if(*claims, [&](const Claim& claim) { return claim.precedes(footprint); });
    }
  }
}

Digest Reduction::claims() const {
  Digest digest;
  for (size_t actor = 0; actor < kActorCount; ++actor) {
    for (const bool writes : {false, true}) {
      for (const auto& [range, issued] : writes ? claims_[actor].writes : claims_[actor].reads) {
        digest.include(Digest::of(actor, writes, range, issued[0], issued[1], issued[2]));
      }
    }
  }
  return digest;
}

bool Reduction::learn() {
  const bool any = !newRaces_.empty();
  for (const auto& [actor, range] : newRaces_) {
    if (std::vector<Range>& raced = raced_[ordinal(actor)];
        std::find(raced.begin(), raced.end(), range) == raced.end()) {
      raced.push_back(range);
    }
  }
  newRaces_.clear();
  return any;
}

}  // namespace kfcheck
