#include "harness/kernel/host/golden.h"

#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <cstdlib>

#include "harness/foreign/compile_cache.h"
#include "harness/kernel/host/numbers.h"
#include "harness/support/input_error.h"

namespace kfcheck::kernel {
namespace {

std::optional<DataType> typeNamed(const std::string& word) {
  const std::map<std::string, std::string> kOtherNames{{"float16", "half"}, {"float32", "float"}, {"int64", "uint64"}};
  const std::string name = kOtherNames.contains(word) ? kOtherNames.at(word) : word;
  const auto* found =
      std::find_if(kDataTypes.begin(), kDataTypes.end(), [&](const DataTypeInfo& type) { return type.name == name; });
  return found != kDataTypes.end() ? std::optional(static_cast<DataType>(found - kDataTypes.begin())) : std::nullopt;
}

/// The download that a file holds, or else the last that a kernel wrote to.
const Download* originOf(const std::string& contents, std::span<const Download> downloads) {
  const std::string hash = contentHash(contents);
  const auto same = std::find_if(downloads.rbegin(), downloads.rend(),
                                 [&](const Download& each) { return each.contentHash == hash; });
  return same != downloads.rend() ? &*same : (downloads.empty() ? nullptr : &downloads.back());
}

}  // namespace

Golden parseGolden(std::string_view text) {
  const size_t equals = text.find('=');
  std::vector<std::string> parts;
  boost::split(parts, text.substr(equals + 1), boost::is_any_of(":"));
  if (equals == std::string_view::npos || equals == 0 || parts[0].empty() || parts.size() > 3) {
    throw InputError(fmt::format("--golden: '{}' is not OUT=FILE, OUT=FILE:TYPE or OUT=FILE:TYPE:TOLERANCE", text));
  }
  Golden golden{text.substr(0, equals), parts[0]};
  if (parts.size() > 1 && !(golden.type = typeNamed(parts[1]))) {
    throw InputError(
        fmt::format("--golden: '{}' is no type. Name one such as half, bfloat16, float, int8 or int32", parts[1]));
  }
  if (parts.size() > 2) {
    char* end = nullptr;
    golden.tolerance = std::strtod(parts[2].c_str(), &end);
    if (parts[2].empty() || *end != '\0' || !(*golden.tolerance >= 0 && *golden.tolerance < 1)) {
      throw InputError(fmt::format("--golden: the tolerance '{}' is not a number from 0 to below 1", parts[2]));
    }
  }
  return golden;
}

void compareWithGolden(const Golden& golden, std::span<const Download> downloads,
                       const std::function<SourceLocation(CodeSite)>& locate, KernelOutcome& outcome) {
  const std::string output = readFile(golden.output, INT64_MAX);
  const std::string wanted = readFile(golden.expected, INT64_MAX);
  const Download* origin = originOf(output, downloads);
  const auto writerOf = [&](size_t offset) {
    return origin != nullptr ? origin->output.writerNear(origin->offset + offset) : ByteWriter{};
  };
  const auto fail = [&](size_t offset, std::string message, std::string advice) {
    outcome.add({.check = Check::ResultMismatch,
                 .subject = Subject(std::filesystem::path(golden.outputName).filename().string()),
                 .message = std::move(message),
                 .advice = std::move(advice),
                 .code = locate(writerOf(offset).site)});
  };
  if (output.size() != wanted.size()) {
    return fail(0,
                fmt::format("{} has {} bytes, and {} has {}.", golden.outputName, output.size(), golden.expectedName,
                            wanted.size()),
                "A golden file holds the bare elements, as NumPy's tofile writes them, in the type and the shape of "
                "the output.");
  }
  if (wanted.find_first_not_of('\0') == std::string::npos) {
    return outcome.undecided.push_back(
        fmt::format("{} has nothing but zeros, so a kernel that did nothing would match it.", golden.expectedName));
  }
  const std::optional<DataType> known = golden.type ? golden.type : writerOf(0).type;
  const DataType type = comparableType(known.value_or(DataType::Uint8));
  const auto actual = std::as_bytes(std::span(output));
  const auto expected = std::as_bytes(std::span(wanted));
  const double tolerance = golden.tolerance.value_or(usualTolerance(type));
  const double typical = typicalMagnitude(expected, type);
  const auto elementBytes = static_cast<size_t>(byteCount(type, 1));
  const size_t elements = ceilDiv(output.size(), elementBytes);
  size_t wrong = 0;
  size_t first = 0;
  for (size_t index = 0; index < elements; ++index) {
    if (!isClose(numberAt(actual, type, index), numberAt(expected, type, index), typical, tolerance)) {
      first = wrong++ == 0 ? index : first;
    }
  }
  const std::string manner = known ? fmt::format("as {} within {}", name(type), tolerance) : "as bytes";
  const auto matchesAs = [&](DataType guess) {
    KernelOutcome trial;
    compareWithGolden({golden.output, golden.expected, guess, golden.tolerance}, downloads, locate, trial);
    return trial.matchedGolden;
  };
  if (wrong != 0 && !known &&
      std::ranges::any_of(std::array{DataType::Float, DataType::Half, DataType::Bfloat16}, matchesAs)) {
    return outcome.undecided.push_back(fmt::format(
        "{} differs from {} only as rounded numbers would, but its type is not known. Give it as OUT=FILE:TYPE.",
        golden.output.string(), golden.expected.string()));
  }
  if (wrong != 0) {
    return fail(
        first * elementBytes,
        fmt::format("{} differs from {} in {} of {} elements, compared {}. Element {} is {:.7g}, and should be {:.7g}.",
                    golden.outputName, golden.expectedName, wrong, elements, manner, first,
                    numberAt(actual, type, first), numberAt(expected, type, first)),
        "This line wrote that element or its nearest neighbour; follow the data back from it. OUT=FILE:TYPE:TOLERANCE "
        "changes the comparison.");
  }
  outcome.matchedGolden = true;
  outcome.summaries.push_back(fmt::format("{} matches {} in all {} elements, compared {}", golden.outputName,
                                          golden.expectedName, elements, manner));
}

}  // namespace kfcheck::kernel
