#pragma once

#include "harness/foreign/compile_cache.h"
#include "harness/foreign/instance_source.h"
#include "harness/foreign/release/release.h"
#include "harness/foreign/release/release_hardware.h"

namespace kfcheck {

/// The device compiler builds each kernel once for each of these.
enum class Side : uint8_t { Cube, Vector };
constexpr std::array kSides{Side::Cube, Side::Vector};

/// The side that clears the rings at start-up, and so can run every function of the queue header.
constexpr Side queueSideOf(Chip chip) { return profile(chip).cubeClearsWorkspace ? Side::Cube : Side::Vector; }

/// The line of the compiler's output.
std::string firstErrorOf(const CompileCache::Result& result);

/// The units that compile a release, on its device branches and over its own basic API.
///
/// Each leaves out the files that it does not need, so that an edit rebuilds only what it touches.
class ReleaseSources {
 public:
  /// For code that is never run. Throws NotModelled.
  ReleaseSources(const Release& release, std::span<const EmbeddedFile> support);
  /// With a cube unit, the release's own engine is under test too. Only the cube side's objects need that.
  ReleaseSources(const Release& release, ReleaseHardware hardware);

  [[nodiscard]] const CompileCache& cache() const { return cache_; }
  /// The files in whose place kfcheck's own text is compiled, by name.
  [[nodiscard]] std::vector<std::string> stoodIn() const;

  /// The beginning of a unit: the basic API with the queue and its endpoints, and in the second Matmul too.
  [[nodiscard]] CompileCache::Unit queuePrelude(const Build& build, Side side) const;
  [[nodiscard]] CompileCache::Unit matmulPrelude(const Build& build, Side side) const;

  /// Modules that fill in the tables of device/tables.h.
  [[nodiscard]] CompileCache::Unit kernelModule(const Build& build, Side side) const;
  [[nodiscard]] CompileCache::Unit objectModule(const InstanceBatch& batch, Side side) const;

  /// Throws InputError for an error in the code under test, and NotModelled for one that says that kfcheck does not
  /// understand this release.
  [[noreturn]] void failToCompile(const CompileCache::Result& result) const;

 private:
  [[nodiscard]] SourceView makeView() const;
  [[nodiscard]] std::string nameOf(std::string_view file) const;
  [[nodiscard]] std::string include(std::string_view file) const;
  [[nodiscard]] std::string inPlaceOfEngine() const;

  const Release& release_;
  const UnitHardware* vectorUnit_ = nullptr;
  /// Null if kfcheck's engine stands in.
  const UnitHardware* cubeUnit_ = nullptr;
  CompileCache cache_;
};

}  // namespace kfcheck
