// The files of obligations, and the builds that each is proved for.
#pragma once

#include "harness/sim/target.h"
#include "properties/proofs/program.h"

namespace kfcheck::proof {

/// What a file of obligations is compiled with. The model stands in for a header that is absent.
enum class Subject : uint8_t { Model, Queue, Service };

struct SuiteEntry {
  /// obligations/NAME.cpp, whose obligations are called NAME.something.
  std::string name;
  Subject subject = Subject::Model;
  Build build;
  bool variesWithRing = false;
  bool variesWithRatio = false;
  /// Not the ring size that the user builds with. A header may refuse it.
  bool swept = false;
};

/// The costly entries come first. A setting that is among the defines is not swept.
std::vector<SuiteEntry> suiteEntries(const Defines& defines, bool sweep);

/// The headers that the compiler gets to see, so that a change to another leaves the cached results valid.
std::vector<HeaderFile> headersFor(Subject subject, const HeaderFiles& files);

/// The cache holds headersFor(entry.subject, files).
ObligationProgram programFor(const SuiteEntry& entry, const CompileCache& cache, const HeaderFiles& files, bool sweep);

}  // namespace kfcheck::proof
