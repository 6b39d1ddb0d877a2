// The TOML file that says how to launch a kernel which has no `main`. docs/operators.md has its format.
#pragma once

#include <filesystem>
#include <optional>

#include "harness/kernel/operator/element_types.h"
#include "harness/scenario/scenario.h"

namespace kfcheck::kernel {

/// Text that goes into the generated source, and the line that is to blame if it does not compile.
struct TextAtLine {
  std::string text;
  int line = 0;
};

struct ExpectedOutput {
  std::filesystem::path file;
  std::string bytes;
  std::optional<double> tolerance;
};

struct OperatorArgument {
  enum class Kind : uint8_t {
    /// A null pointer, as for an optional input that is not given.
    Absent,
    Number,
    Tensor,
    /// One tensor of a list, which is one parameter. Neighbours of the same name make up the list.
    ListedTensor,
  };

  std::string name;
  int line = 0;
  Kind kind = Kind::Absent;
  const ArgumentElement* element = nullptr;
  std::vector<int64_t> shape;
  int64_t elements = 0;
  std::string format = "ND";
  /// What it holds at the start. Without that, an input gets seeded values and an output is unwritten.
  std::optional<std::string> contents;
  bool isOutput = false;
  std::optional<ExpectedOutput> expected;
  std::filesystem::path savedAs;

  [[nodiscard]] int64_t bytes() const { return byteCount(element->type, elements); }
  [[nodiscard]] bool isTensor() const { return kind == Kind::Tensor || kind == Kind::ListedTensor; }
};

struct TilingField {
  /// Such as `matmul.baseM` or `offsets[3]`.
  TextAtLine path;
  Number value = 0;
};

struct OperatorTiling {
  int line = 0;
  /// What GET_TILING_DATA declares.
  std::optional<TextAtLine> structName;
  /// The text of a header that defines the struct, if the kernel's own sources do not.
  std::string definitions;
  /// The fields are set on top of these bytes.
  std::optional<std::string> bytes;
  std::vector<TilingField> fields;
};

struct OperatorDescription {
  std::string file;
  std::filesystem::path source;
  /// With its template arguments.
  TextAtLine entry;
  std::optional<Chip> chip;
  uint32_t blocks = 1;
  /// The vendor's name for it. Empty if neither the file nor the source says.
  std::string task;
  uint64_t tilingKey = 0;
  std::vector<std::filesystem::path> includeFolders;
  Defines defines;
  std::vector<OperatorArgument> arguments;
  /// Without the system's part.
  std::optional<int64_t> workspaceBytes;
  int workspaceLine = 0;
  std::optional<OperatorTiling> tiling;
};

/// Whether it is such a file, and not a scenario.
bool isOperatorFile(const std::filesystem::path& path);
/// Throws InputError.
OperatorDescription loadOperator(const std::filesystem::path& path);
/// A .npy file or a raw one, which must fit the argument. Throws InputError.
std::string readElementsOf(const OperatorArgument& argument, const std::filesystem::path& file);

}  // namespace kfcheck::kernel
