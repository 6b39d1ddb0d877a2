// The one case type. Files, generators and fuzzers all produce it, and one runner executes it.
#pragma once

#include <map>
#include <memory>

#include "harness/scenario/cube_program.h"
#include "harness/scenario/pinned_moves.h"
#include "harness/scenario/program.h"
#include "harness/scenario/tensor_contents.h"
#include "harness/scenario/tiling_spec.h"
#include "harness/scenario/vocabulary.h"

namespace kfcheck {

constexpr int64_t kScenarioFormatVersion = 1;

struct ObjectDecl {
  std::string name;
  Signature signature;
  TilingSpec tiling;
  /// A lone object may register without its tiling, and send it with Init.
  bool registersTiling = true;
  int line = 0;

  /// The tiling that it has before any Init.
  [[nodiscard]] std::optional<Tiling> firstTiling() const {
    return registersTiling || signature.config.isStatic ? std::optional(tiling.complete(signature)) : std::nullopt;
  }
};

/// What is not given follows from the tensor's uses.
struct TensorDecl {
  std::string name;
  std::optional<Position> position;
  std::optional<ElementType> type;
  std::optional<int64_t> elements;
  std::optional<bool> shared;
  /// The byte offset in L1 of a TSCM tensor.
  std::optional<int64_t> offset;
  std::shared_ptr<const TensorContents> contents;
  int line = 0;
};

struct Schedule {
  Policy policy = Policy::Random;
  uint64_t seed = 0;
  /// These come first. One that is not possible is skipped, and the policy takes over after the last.
  std::vector<PinnedMove> moves;
  /// After them, these repeat for as long as that is possible and fair.
  std::vector<PinnedMove> loop;
  /// Posts land in pieces of this many bytes, in any order. 0 for all at once.
  uint32_t splitPosts = 0;
  /// Off: the code under test runs as its device build, which does not evaluate the conditions of ASSERT.
  bool assertions = true;

  bool operator==(const Schedule&) const = default;
};

/// Build settings, such as MAX_MSG_COUNT.
using Defines = std::map<std::string, std::string>;

struct Scenario {
  /// For messages.
  std::string file;
  Launch launch;
  /// Whether the file has a `chip` key.
  bool namesChip = false;
  ClientKind client = ClientKind::Shipped;
  Defines defines;
  std::vector<ObjectDecl> objects;
  std::vector<TensorDecl> tensors;
  std::array<Program, kMaxVectorCores> programs;
  /// Whether the programs were written once, as `both`.
  bool sameOnBoth = false;
  /// A kernel that drives the cube core itself. Such a scenario has no objects, and `programs` are empty.
  std::optional<CubeProgram> cube;

  /// "pass" or a check id.
  std::string expect = "pass";
  /// What the vendor's headers give, where that differs.
  std::string expectOnHeaders;
  /// Of the test data.
  std::optional<uint64_t> seed;
  std::optional<Schedule> schedule;

  [[nodiscard]] const ObjectDecl& object(InstanceId id) const { return objects[ordinal(id)]; }
  [[nodiscard]] const TensorDecl& tensor(TensorId id) const { return tensors[ordinal(id)]; }
  [[nodiscard]] const Program& program(CoreId core) const { return programs[ordinal(core)]; }
  /// A program that starts with `return` leaves before registration.
  [[nodiscard]] bool registers(CoreId core) const {
    return program(core).empty() || program(core).front().kind != Statement::Kind::Return;
  }
  /// Declares the tensor if this is its first mention.
  TensorId tensorNamed(std::string_view name, int line = 0);
  /// Whether anything is posted by PostRaw, past the client.
  [[nodiscard]] bool postsRawMessages() const;
  /// Both are said of a kernel if they hold for any of its objects. The rules ask that they hold for all.
  [[nodiscard]] bool isDualMaster() const;
  [[nodiscard]] bool sharesBothInputs() const;
};

/// What a report should say about how the scenario is read.
std::vector<std::string> notesOn(const Scenario& scenario);

/// Checks a build setting. Throws InputError.
void validateDefine(const std::string& name, const std::string& value);

}  // namespace kfcheck
