// Finding and shrinking witnesses by evaluation, which is thousands of times cheaper than a query. It proves nothing.
#pragma once

#include <optional>

#include "properties/proofs/solver/answer.h"

namespace kfcheck::proof {

/// Walks at random among values that keep the assumptions. Returns a witness for each question that it stumbled on.
/// The walk is the same in every run.
std::vector<std::optional<Assignment>> searchWitnesses(const Terms& terms, std::span<const Term> assumptions,
                                                       std::span<const Question> questions, unsigned steps);

/// The first of the questions whose event happens.
std::optional<size_t> firstWitnessed(std::span<const Question> questions, const Assignment& assignment);

/// Lowers the variables, those made first above all, while one of the events still happens.
Assignment shrinkWitness(const Terms& terms, std::span<const Question> questions, Assignment witness);

}  // namespace kfcheck::proof
