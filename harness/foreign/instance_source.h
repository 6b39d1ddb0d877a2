// A build and a signature, as a kernel's author would write them.
#pragma once

#include <set>

#include <map>
#include "harness/sim/target.h"

namespace kfcheck {

/// The -D options of the chip and of the user's settings.
std::vector<std::string> buildFlags(const Build& build);

/// The shim's MatmulConfig lacks the options that only an engine reads.
enum class ConfigFields : uint8_t { OfTheShim, All };

/// Signatures that are compiled together.
struct InstanceBatch {
  Build build;
  std::vector<Signature> signatures;
};

/// A module's entry point, which fills a table of `tableType` with `describe<A, B, C, Bias, Config>()` for each.
std::string describeInstances(const InstanceBatch& batch, std::string_view tableType, std::string_view describe,
                              ConfigFields fields);

/// Deals each build's signatures evenly into batches of at most `most`.
std::vector<InstanceBatch> dealIntoBatches(const std::map<Build, std::set<Signature>>& wanted, size_t most);

/// The place in its batch of the first instance that the compiler's complaints name.
std::optional<size_t> instanceNamedIn(std::string_view diagnostics);

}  // namespace kfcheck
