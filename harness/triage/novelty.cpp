#include "harness/triage/novelty.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace kfcheck {
namespace {

enum class Detail : uint8_t { Call, CallAndValues };
using OccurrenceKey = std::tuple<std::optional<CoreId>, CallNumber, size_t>;
using OccurrenceKeys = std::set<OccurrenceKey>;

OccurrenceKeys keysOf(const Finding& finding, Detail detail) {
  OccurrenceKeys keys;
  for (const Occurrence& each : finding.occurrences()) {
    keys.emplace(each.core, each.call, detail == Detail::CallAndValues ? each.values : 0);
  }
  return keys;
}

template <class Predicate>
OccurrenceKeys keysIn(const FindingList& run, Detail detail, const Predicate& counts) {
  OccurrenceKeys keys;
  for (const Finding& finding : run) {
    if (counts(finding)) {
      keys.merge(keysOf(finding, detail));
    }
  }
  return keys;
}

bool isSameKind(const Finding& left, const Finding& right) {
  return left.check == right.check && left.subject == right.subject;
}

bool isSameIdentity(const Finding& left, const Finding& right) {
  return isSameKind(left, right) && left.code.function == right.code.function;
}

/// Whether a finding of the old code can be what `finding` was before the change.
bool isCounterpart(const Finding& old, const Finding& finding, const FindingList& now) {
  if (old.check != finding.check || old.severity < finding.severity) {
    return false;
  }
  if (old.subject == finding.subject) {
    return true;
  }
  return finding.traits().likeness == Likeness::CallAndQuotation && old.place.core == finding.place.core &&
         old.place.call == finding.place.call &&
         std::none_of(now.begin(), now.end(), [&](const Finding& each) { return isSameKind(each, old); });
}

/// Where the finding comes up in every run of the new code, and in no run of the old.
OccurrenceKeys addedOccurrences(const Finding& finding, const Evidence& evidence, Detail detail) {
  const FindingList& first = evidence.now.front();
  OccurrenceKeys added = keysOf(finding, detail);
  for (const FindingList& run : evidence.now) {
    const OccurrenceKeys again =
        keysIn(run, detail, [&](const Finding& each) { return isSameIdentity(each, finding); });
    std::erase_if(added, [&](const OccurrenceKey& key) { return !again.contains(key); });
  }
  for (const FindingList& run : evidence.before) {
    for (const Finding& old : run) {
      if (added.empty() || !isCounterpart(old, finding, first)) {
        continue;
      }
      // A function that still fails at a call has not been renamed, so a second one that fails there is a second fault.
      const OccurrenceKeys stillFails = keysIn(first, detail, [&](const Finding& each) {
        return isSameIdentity(each, old) && !isSameIdentity(each, finding);
      });
      for (const OccurrenceKey& key : keysOf(old, detail)) {
        if (!stillFails.contains(key)) {
          added.erase(key);
        }
      }
    }
  }
  return added;
}

/// Where the old code did harm that the new code no longer does. What came after it may differ for that alone.
struct RepairedHarm {
  OccurrenceKey key;
  bool endedCase;
};

std::vector<RepairedHarm> repairedHarm(const Evidence& evidence) {
  std::vector<RepairedHarm> repaired;
  for (const Finding& old : evidence.before.front()) {
    OccurrenceKeys gone = old.traits().harms() != kNoDamage ? keysOf(old, Detail::Call) : OccurrenceKeys();
    for (const FindingList& run : evidence.now) {
      for (const OccurrenceKey& key :
           keysIn(run, Detail::Call, [&](const Finding& each) { return isSameKind(each, old); })) {
        gone.erase(key);
      }
    }
    for (const OccurrenceKey& key : gone) {
      repaired.push_back({key, (old.traits().harms() & kEndOfCase) != 0});
    }
  }
  return repaired;
}

enum class SameCall : uint8_t { Counts, DoesNotCount };

/// Calls of different cores have no order, and nor has a finding that belongs to no call.
bool mayPrecede(const RepairedHarm& harm, const OccurrenceKey& key, SameCall sameCall) {
  const auto [harmCore, harmCall, harmValues] = harm.key;
  const auto [core, call, values] = key;
  if (harmCore != core || call == CallNumber{} || harmCall < call) {
    return true;
  }
  return sameCall == SameCall::Counts && (harmCall == call || harm.endedCase);
}

bool mayFollowFromRepair(const Finding& finding, const OccurrenceKeys& keys, const Evidence& evidence,
                         SameCall sameCall) {
  const std::vector<RepairedHarm> repaired = repairedHarm(evidence);
  // An effect may be noticed at another call than the one that it comes from.
  if (!finding.cause.empty()) {
    return !repaired.empty();
  }
  return std::all_of(keys.begin(), keys.end(), [&](const OccurrenceKey& key) {
    return std::any_of(repaired.begin(), repaired.end(),
                       [&](const RepairedHarm& harm) { return mayPrecede(harm, key, sameCall); });
  });
}

/// A known stale read finds a zero before a field is moved and a one after, and only then is the result wrong.
bool mayFollowFromOtherGarbage(const Finding& finding, const Evidence& evidence) {
  const FindingList& first = evidence.now.front();
  return !evidence.sameGarbage && !finding.cause.empty() &&
         std::any_of(first.begin(), first.end(), [](const Finding& each) { return each.traits().usesGarbage; });
}

/// Known code takes a scalar from beyond its message. The old queue leaves a zero there, which is right if the caller
/// asked for 0. A queue that frees its slots in another way leaves other bytes, and only then is the scalar lost.
bool mayBeValueOfKnownStrayRead(const Finding& finding, const Evidence& evidence) {
  if ((finding.traits().follows & kWrongValues) == 0) {
    return false;
  }
  const auto isStrayRead = [&](const Finding& each) {
    return each.traits().usesGarbage && (each.traits().harmsOwnCore & kWrongValues) != 0 && !isSameKind(each, finding);
  };
  const OccurrenceKeys now = keysIn(evidence.now.front(), Detail::Call, isStrayRead);
  const OccurrenceKeys before = keysIn(evidence.before.front(), Detail::Call, isStrayRead);
  const OccurrenceKeys own = keysOf(finding, Detail::Call);
  return std::all_of(own.begin(), own.end(),
                     [&](const OccurrenceKey& key) { return now.contains(key) && before.contains(key); });
}

}  // namespace

const Finding* findSameKind(const FindingList& run, const Finding& wanted) {
  const auto found = std::find_if(run.begin(), run.end(), [&](const Finding& finding) {
    return isSameKind(finding, wanted) && finding.severity >= wanted.severity;
  });
  return found == run.end() ? nullptr : &*found;
}

Novelty noveltyOf(const Finding& finding, const Evidence& evidence) {
  const bool givenBefore = std::any_of(evidence.before.begin(), evidence.before.end(), [&](const FindingList& run) {
    return std::any_of(run.begin(), run.end(),
                       [&](const Finding& old) { return isCounterpart(old, finding, evidence.now.front()); });
  });
  if (evidence.before.empty() || !evidence.sameLimits || mayFollowFromOtherGarbage(finding, evidence) ||
      mayBeValueOfKnownStrayRead(finding, evidence)) {
    return givenBefore ? Novelty::Known : Novelty::Unclear;
  }
  if (!givenBefore) {
    return mayFollowFromRepair(finding, keysOf(finding, Detail::Call), evidence, SameCall::Counts) ? Novelty::Unclear
                                                                                                   : Novelty::New;
  }
  const OccurrenceKeys atOtherCalls = addedOccurrences(finding, evidence, Detail::Call);
  if (!atOtherCalls.empty() && !mayFollowFromRepair(finding, atOtherCalls, evidence, SameCall::Counts)) {
    return Novelty::Worse;
  }
  // Code that is known to read a scalar from the wrong field of a message finds another value once the fields have
  // moved.
  if (finding.traits().likeness != Likeness::Values || !finding.cause.empty() || !evidence.sameGarbage) {
    return Novelty::Known;
  }
  OccurrenceKeys withOtherValues = addedOccurrences(finding, evidence, Detail::CallAndValues);
  std::erase_if(withOtherValues, [&](const OccurrenceKey& key) {
    return atOtherCalls.contains({std::get<0>(key), std::get<1>(key), 0});
  });
  return withOtherValues.empty() || mayFollowFromRepair(finding, withOtherValues, evidence, SameCall::DoesNotCount)
             ? Novelty::Known
             : Novelty::Worse;
}

}  // namespace kfcheck
