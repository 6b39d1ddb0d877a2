#include "harness/scenario/text/data_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/scenario/text/npy.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"
#include "harness/support/spelling.h"

namespace kfcheck {
namespace {

struct OtherFileKind {
  std::string_view name;
  std::array<std::string_view, 4> extensions;
  /// Empty if it has none that is long enough to rule out raw elements.
  std::string_view magic;
};

constexpr std::string_view kTextFile = "a text file";

constexpr auto kOtherFileKinds = std::to_array<OtherFileKind>({
    {"a zip archive, as numpy.savez and torch.save write", {".npz", ".zip", ".pt", ".pth"}, "PK\x03\x04"},
    {"a pickle", {".pkl", ".pickle"}, "\x80\x02\x8a\x0a\x6c\xfc"},
    {"a safetensors file", {".safetensors"}, ""},
    {"an HDF5 or MATLAB file", {".h5", ".hdf5", ".mat"}, "\x89HDF\r\n"},
    {"a compressed file",
     {".gz", ".bz2", ".xz", ".zst"},
     "\xfd"
     "7zXZ"},
    {"a spreadsheet", {".xls", ".xlsx", ".ods"}, ""},
    {"a pointer of Git LFS", {}, "version https://git-lfs"},
    {kTextFile, {".txt", ".csv", ".tsv", ".json"}, ""},
});

/// Raw int8 or uint8 elements could be all digits too, but hardly with separators among them.
bool looksLikeWrittenNumbers(std::string_view bytes) {
  constexpr size_t kFewestBytes = 16;
  return bytes.size() >= kFewestBytes &&
         bytes.find_first_not_of("0123456789+-.eE,;[] \t\r\n") == std::string_view::npos &&
         bytes.find_first_of("0123456789") != std::string_view::npos &&
         bytes.find_first_of(", \n") != std::string_view::npos;
}

std::optional<std::string_view> otherKindOf(const std::string& extension, std::string_view bytes) {
  for (const OtherFileKind& kind : kOtherFileKinds) {
    const bool named = std::any_of(kind.extensions.begin(), kind.extensions.end(), [&](std::string_view usual) {
      return !usual.empty() && equalIgnoringCase(usual, extension);
    });
    if (named || (!kind.magic.empty() && bytes.starts_with(kind.magic))) {
      return kind.name;
    }
  }
  return looksLikeWrittenNumbers(bytes) ? std::optional(kTextFile) : std::nullopt;
}

}  // namespace

TensorContents readDataFile(const std::filesystem::path& path) {
  TensorContents contents{.bytes = readFile(path, limits::kTensorBytes)};
  const std::string extension = path.extension().string();
  const std::optional<std::string_view> other =
      isNpy(contents.bytes) ? std::nullopt : otherKindOf(extension, contents.bytes);
  if (other) {
    throw InputError(
        path.string(), 0,
        fmt::format("this is {}; save the one array with numpy.save, or its raw elements with tofile", *other));
  }
  if (isNpy(contents.bytes) || equalIgnoringCase(extension, ".npy")) {
    contents.array = readNpyHeader(contents.bytes, path.string());
  }
  return contents;
}

}  // namespace kfcheck
