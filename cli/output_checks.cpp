#include "cli/output_checks.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>

#include "cli/case_file.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/support/input_error.h"
#include "harness/support/streams.h"
#include "harness/triage/baseline.h"

namespace kfcheck {
namespace {

namespace fs = std::filesystem;

/// What kind of the user's files an existing one is.
enum class FileKind : uint8_t { Other, Scenario, Baseline, SourceCode, TensorData };

struct OutputFile {
  std::string_view flag;
  fs::path path;
  /// It may replace another of this kind.
  FileKind kind = FileKind::Other;
};

std::vector<OutputFile> outputFiles(const Options& options) {
  const ReportFiles& reports = options.reports;
  std::vector<OutputFile> files{{"--json", reports.json},
                                {"--junit", reports.junit},
                                {"--sarif", reports.sarif},
                                {"--markdown", reports.markdown},
                                {"--coverage", reports.coverage},
                                {"--trace", reports.trace},
                                {"--html", reports.html},
                                {"--write-baseline", options.writeBaseline, FileKind::Baseline},
                                {"--output", options.output, FileKind::Scenario}};
  std::erase_if(files, [](const OutputFile& file) { return file.path.empty() || file.path == "/dev/null"; });
  return files;
}

bool commandIsOneOf(const Options& options, std::initializer_list<std::string_view> commands) {
  return std::find(commands.begin(), commands.end(), options.command) != commands.end();
}

std::vector<fs::path> outputFolders(const Options& options) {
  std::vector<fs::path> folders{options.dump, options.smt2};
  if (commandIsOneOf(options, {"verify", "fuzz", "prove", "explore"})) {
    folders.push_back(options.out);
  }
  std::erase(folders, fs::path());
  return folders;
}

/// Where a write to the path would land, through every link, even one whose target does not exist yet.
fs::path destinationOf(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path destination = fs::absolute(path);
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(destination, error) && !fs::exists(destination, error);
       ++links) {
    destination = destination.parent_path() / fs::read_symlink(destination, error);
  }
  const fs::path resolved = fs::weakly_canonical(destination, error);
  return error ? destination : resolved;
}

/// Returns an errno value, or 0. Only making a file shows for certain that one can be made, as root or on a full disk.
int errorOfWritingUnder(fs::path folder) {
  std::error_code ignored;
  while (!fs::exists(fs::symlink_status(folder, ignored)) && folder.has_relative_path()) {
    folder = folder.parent_path();
  }
  std::string probe = folder / ".kfcheck-XXXXXX";
  const int file = mkstemp(probe.data());
  if (file < 0) {
    return errno;
  }
  unlink(probe.c_str());
  const int error = writeAll(file, "\n");
  close(file);
  return error;
}

int errorOfWriting(const fs::path& file) {
  if (file == kStandardOutput) {
    return (fcntl(standardOutput(), F_GETFL) & O_ACCMODE) == O_RDONLY ? EBADF : 0;
  }
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (fs::is_directory(status) || !file.has_filename()) {
    return EISDIR;
  }
  if (!fs::exists(status) && error != std::errc::no_such_file_or_directory) {
    return error.value();
  }
  if (fs::exists(status) && access(file.c_str(), W_OK) != 0) {
    return errno;
  }
  // A device or a pipe is written in place.
  return fs::exists(status) && !fs::is_regular_file(status) ? 0
                                                            : errorOfWritingUnder(destinationOf(file).parent_path());
}

void refuseIfUnwritable(const fs::path& path, int error) {
  if (error != 0) {
    throw InputError(path == kStandardOutput ? "standard output" : path.string(), 0,
                     fmt::format("cannot write: {}", std::strerror(error)));
  }
}

bool isSameFile(const fs::path& output, const fs::path& input) {
  std::error_code ignored;
  return output != kStandardOutput && fs::is_regular_file(output, ignored) && fs::equivalent(output, input, ignored);
}

[[noreturn]] void refuseToReplace(const OutputFile& output, std::string_view what) {
  throw InputError(output.path.string(), 0,
                   fmt::format("{} would replace {}. Name another file for it", output.flag, what));
}

void refuseIfInput(const OutputFile& output, const Options& options) {
  std::vector<fs::path> inputs{options.target.headers, options.target.queueHeader, options.target.serviceHeader,
                               options.against};
  if (commandIsOneOf(options, {"run", "explore", "minimize"})) {
    inputs.insert(inputs.end(), options.operands.begin(), options.operands.end());
  }
  // Bringing a baseline up to date is what --write-baseline is for.
  if (output.kind != FileKind::Baseline) {
    inputs.push_back(options.baseline);
  }
  if (std::any_of(inputs.begin(), inputs.end(),
                  [&](const fs::path& input) { return isSameFile(output.path, input); })) {
    refuseToReplace(output, "an input of this command");
  }
}

bool canBeRead(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// A report has a list of findings too, and so only its verdict tells it from a baseline.
bool isBaseline(const fs::path& file) {
  return canBeRead([&] { Baseline::load(file); }) && readText(file).find("\"verdict\"") == std::string::npos;
}

FileKind kindOfExisting(const fs::path& file) {
  static const std::map<std::string, FileKind> kByExtension{
      {".toml", FileKind::Scenario},  {".npy", FileKind::TensorData}, {".npz", FileKind::TensorData},
      {".bin", FileKind::TensorData}, {".h", FileKind::SourceCode},   {".hh", FileKind::SourceCode},
      {".hpp", FileKind::SourceCode}, {".inc", FileKind::SourceCode}, {".inl", FileKind::SourceCode},
      {".c", FileKind::SourceCode},   {".cc", FileKind::SourceCode},  {".cpp", FileKind::SourceCode},
      {".cce", FileKind::SourceCode}, {".asc", FileKind::SourceCode}};
  std::error_code ignored;
  if (file == kStandardOutput || !fs::is_regular_file(file, ignored) || fs::is_empty(file, ignored)) {
    return FileKind::Other;
  }
  if (const auto known = kByExtension.find(destinationOf(file).extension()); known != kByExtension.end()) {
    return known->second;
  }
  if (isBaseline(file)) {
    return FileKind::Baseline;
  }
  return canBeRead([&] { loadScenario(file); }) ? FileKind::Scenario : FileKind::Other;
}

/// `run --json a.toml b.toml` is a slip, although a.toml is then no input.
void refuseIfOtherKind(const OutputFile& output) {
  const FileKind existing = kindOfExisting(output.path);
  switch (existing == output.kind ? FileKind::Other : existing) {
    case FileKind::Other:
      return;
    case FileKind::Scenario:
      refuseToReplace(output, "a scenario");
    case FileKind::Baseline:
      refuseToReplace(output, "a baseline");
    case FileKind::SourceCode:
      refuseToReplace(output, "a header or a source file");
    case FileKind::TensorData:
      refuseToReplace(output, "a data file");
  }
}

bool liesIn(const fs::path& path, const fs::path& folder) {
  return (path / "").string().starts_with((folder / "").string());
}

void refuseClashes(const std::vector<OutputFile>& files, const std::vector<fs::path>& folders) {
  std::vector<fs::path> destinations;
  std::transform(folders.begin(), folders.end(), std::back_inserter(destinations), destinationOf);
  for (const OutputFile& file : files) {
    destinations.push_back(file.path == kStandardOutput ? file.path : destinationOf(file.path));
  }
  for (size_t i = 0; i < files.size(); ++i) {
    const fs::path& own = destinations[folders.size() + i];
    const std::string name = own == kStandardOutput ? "standard output" : files[i].path.string();
    if (std::count(destinations.begin() + std::ssize(folders), destinations.end(), own) > 1) {
      throw InputError(fmt::format("only one report can go to {}", name));
    }
    const auto needsItAsFolder = [&](const fs::path& other) { return &other != &own && liesIn(other, own); };
    if (std::any_of(destinations.begin(), destinations.end(), needsItAsFolder)) {
      throw InputError(name, 0, fmt::format("{} names a file, but another output needs a folder there", files[i].flag));
    }
  }
}

/// --dump writes CORE.NAME.npy, and a later scenario may well read one of those.
bool couldBeDumpedOver(const fs::path& file, const Scenario& scenario, const fs::path& folder) {
  bool could = false;
  forEachTensor(scenario, [&](const auto& tensor) {
    for (const CoreId core : {CoreId::Aic, kVectorCores[0], kVectorCores[1]}) {
      could = could || isSameFile(folder / fmt::format("{}.{}.npy", name(core), tensor.name), file);
    }
  });
  return could;
}

}  // namespace

void checkOutputs(const Options& options) {
  const std::vector<OutputFile> files = outputFiles(options);
  std::vector<fs::path> folders = outputFolders(options);
  for (const fs::path& folder : folders) {
    refuseIfUnwritable(folder, errorOfWritingUnder(fs::absolute(folder)));
  }
  if (!options.corpus.empty()) {
    folders.push_back(options.corpus);
  }
  refuseClashes(files, folders);
  for (const OutputFile& file : files) {
    refuseIfInput(file, options);
    refuseIfOtherKind(file);
    refuseIfUnwritable(file.path, errorOfWriting(file.path));
  }
}

void checkOutputsSpareDataFiles(const Options& options, const Scenario& scenario) {
  forEachTensor(scenario, [&](const auto& tensor) {
    if (!tensor.contents || tensor.contents->file.empty()) {
      return;
    }
    const fs::path data = fs::path(scenario.file).parent_path() / tensor.contents->file;
    const std::string what = fmt::format("the data of tensor '{}' in {}", tensor.name, scenario.file);
    for (const OutputFile& file : outputFiles(options)) {
      if (isSameFile(file.path, data)) {
        refuseToReplace(file, what);
      }
    }
    if (!options.dump.empty() && couldBeDumpedOver(data, scenario, options.dump)) {
      throw InputError(data.string(), 0, fmt::format("--dump would replace {}. Name another folder for it", what));
    }
  });
}

}  // namespace kfcheck
