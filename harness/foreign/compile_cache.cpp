#include "harness/foreign/compile_cache.h"

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <sstream>

#include "harness/support/input_error.h"
#include "harness/support/process.h"

namespace kfcheck {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool isWritableFolder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK) == 0;
}

/// Holds what would be cached, for one run, when the cache cannot be written.
class ScratchFolder {
 public:
  ScratchFolder() : path_(fs::temp_directory_path() / "kfcheck-cache-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw InputError("cannot write to the cache or to a temporary folder; set XDG_CACHE_HOME to a writable one");
    }
    fmt::print(stderr, "kfcheck: the cache cannot be written, so compiled headers are not kept\n");
  }
  ~ScratchFolder() {
    std::error_code ignored;
    if (getpid() == owner_) {
      fs::remove_all(path_, ignored);
    }
  }
  [[nodiscard]] fs::path path() const { return path_; }

 private:
  std::string path_;
  pid_t owner_ = getpid();
};

fs::path cacheFolder(const std::string& key) {
  const std::string given = environment("XDG_CACHE_HOME");
  const std::string home = environment("HOME");
  if (!given.empty() || !home.empty()) {
    fs::path folder = fs::absolute(given.empty() ? fs::path(home) / ".cache" : fs::path(given)) / "kfcheck" / key;
    if (isWritableFolder(folder)) {
      return folder.lexically_normal();
    }
  }
  static const ScratchFolder scratch;
  return scratch.path() / key;
}

/// The file names of the #include lines, whether or not a condition leaves them out.
std::vector<std::string> includedNames(const std::string& text) {
  std::vector<std::string> names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const size_t hash = line.find('#');
    const size_t word = hash == std::string::npos ? hash : line.find_first_not_of(" \t", hash + 1);
    if (word == std::string::npos || line.compare(word, 7, "include") != 0) {
      continue;
    }
    const size_t open = line.find_first_of("\"<", word);
    const size_t close = open == std::string::npos ? open : line.find_first_of("\">", open + 1);
    if (close != std::string::npos) {
      names.push_back(line.substr(open + 1, close - open - 1));
    }
  }
  return names;
}

bool holds(const fs::path& path, std::string_view text) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && fs::file_size(path, ignored) == text.size() &&
         access(path.c_str(), R_OK) == 0 && readFile(path, INT64_MAX) == text;
}

void ensureFile(const fs::path& path, std::string_view text) {
  if (!holds(path, text)) {
    writeFile(path, text);
  }
}

fs::path withSuffix(const fs::path& path, std::string_view suffix) { return path.string() + std::string(suffix); }

/// An output counts only beside a file with its hash, so that a damaged or half-written one is built again.
bool isIntact(const fs::path& output) {
  std::error_code ignored;
  return fs::is_regular_file(output, ignored) &&
         holds(withSuffix(output, ".sum"), contentHash(readFile(output, INT64_MAX)));
}

}  // namespace

std::string contentHash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

const std::string& headerCompiler() {
  static const std::string compiler = [] {
    std::string given = environment("KFCHECK_CXX");
    for (const std::string& known :
         {std::string(KFCHECK_BUILT_WITH), fmt::format("/usr/bin/clang++-{}", __clang_major__)}) {
      given = given.empty() && access(known.c_str(), X_OK) == 0 ? known : given;
    }
    return given.empty() ? "clang++" : given;
  }();
  return compiler;
}

CompileCache::CompileCache(std::vector<HeaderFile> headers, std::span<const EmbeddedFile> support)
    : headers_(std::move(headers)) {
  std::string key = KFCHECK_VERSION + headerCompiler();
  for (const HeaderFile& header : headers_) {
    key += header.path.filename().string() + contentHash(header.text);
  }
  for (const std::span<const EmbeddedFile> files : {shimFiles(), support}) {
    for (const EmbeddedFile& file : files) {
      key += contentHash(file.text);
    }
  }
  folder_ = cacheFolder(contentHash(key));
  stage(support);
}

// Deep, so that an include which climbs a vendor tree stays in the cache.
fs::path CompileCache::copyOf(size_t index) const {
  return folder_ / "copies" / std::to_string(index) / "-/-/-/-/-/-/-/-/-/-" / headers_[index].path.filename();
}

void CompileCache::stage(std::span<const EmbeddedFile> support) const {
  for (const std::span<const EmbeddedFile> files : {shimFiles(), support}) {
    for (const EmbeddedFile& file : files) {
      ensureFile(folder_ / "include" / file.path, file.text);
    }
  }
  for (size_t i = 0; i < headers_.size(); ++i) {
    ensureFile(copyOf(i), headers_[i].text);
    for (const std::string& name : includedNames(headers_[i].text)) {
      // Stubs are searched last, so a standard header is still the real one.
      const fs::path base = name.find("..") == std::string::npos ? folder_ / "stubs" : copyOf(i).parent_path();
      const fs::path stub = (base / name).lexically_normal();
      const auto within = [&](const char* part) { return stub.string().starts_with((folder_ / part / "").string()); };
      if ((within("stubs") || within("copies")) && stub.has_filename() && original(stub.string()) == nullptr &&
          !fs::is_directory(stub)) {
        ensureFile(stub, "");
      }
    }
  }
}

std::string CompileCache::include(const HeaderFile& header) const {
  for (size_t i = 0; i < headers_.size(); ++i) {
    if (headers_[i].path == header.path) {
      return fmt::format("#include \"{}\"\n", copyOf(i).lexically_relative(folder_).string());
    }
  }
  throw std::logic_error(header.path.string() + " was not staged");
}

std::vector<CompileCache::Result> CompileCache::compile(const std::vector<Unit>& units) const {
  std::vector<Result> results;
  std::vector<Command> commands;
  std::vector<size_t> building;
  // Another kfcheck may be building the same unit, so each builds under a name of its own.
  const std::string draft = fmt::format(".{}", getpid());
  for (const Unit& unit : units) {
    const fs::path stem = folder_ / contentHash(fmt::format("{}\n{}", fmt::join(unit.flags, "\n"), unit.source));
    results.push_back({.output = withSuffix(stem, ".out")});
    if (isIntact(results.back().output)) {
      continue;
    }
    ensureFile(withSuffix(stem, ".cpp"), unit.source);
    const std::string own = fmt::format("{}{}-{}", stem.string(), draft, results.size());
    Command command{{headerCompiler(), "-std=c++20", "-w", "-fno-color-diagnostics", "-ferror-limit=3", "-I",
                     folder_ / "include", "-idirafter", folder_ / "stubs", withSuffix(stem, ".cpp"), "-o", own},
                    own + ".log"};
    command.arguments.insert(command.arguments.end(), unit.flags.begin(), unit.flags.end());
    commands.push_back(std::move(command));
    building.push_back(results.size() - 1);
  }

  std::vector<int> statuses;
  try {
    statuses = runCommands(commands);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. Testing headers needs clang: install it, or set KFCHECK_CXX", error.what()));
  }
  for (size_t i = 0; i < commands.size(); ++i) {
    Result& result = results[building[i]];
    const fs::path built = fs::path(commands[i].log).replace_extension();
    result.diagnostics = withOriginalPaths(readFile(commands[i].log, INT64_MAX));
    fs::remove(commands[i].log);
    if (statuses[i] < 0) {
      result.diagnostics = "it was killed, or ran out of time";
    }
    if (statuses[i] == 0 && fs::exists(built)) {
      writeFile(withSuffix(result.output, ".sum"), contentHash(readFile(built, INT64_MAX)));
      fs::rename(built, result.output);
    } else {
      fs::remove(built);
      result.output.clear();
    }
  }
  return results;
}

std::string CompileCache::withOriginalPaths(std::string text) const {
  for (size_t i = 0; i < headers_.size(); ++i) {
    const std::string copy = copyOf(i);
    const std::string original = headers_[i].path;
    for (size_t at = text.find(copy); at != std::string::npos; at = text.find(copy, at + original.size())) {
      text.replace(at, copy.size(), original);
    }
  }
  return text;
}

const HeaderFile* CompileCache::original(std::string_view file) const {
  for (size_t i = 0; i < headers_.size(); ++i) {
    if (file.ends_with(copyOf(i).lexically_relative(folder_).string())) {
      return &headers_[i];
    }
  }
  return nullptr;
}

std::string CompileCache::blameFailure(const Result& result) const {
  const std::string& text = result.diagnostics;
  const size_t error = text.find("error: ");
  const size_t lineStart = error == std::string::npos ? 0 : text.rfind('\n', error) + 1;
  const std::string_view rest = std::string_view(text).substr(lineStart);
  for (const HeaderFile& header : headers_) {
    if (rest.starts_with(header.path.string() + ":")) {
      // The error, the line of source and the caret under it.
      size_t end = 0;
      for (int line = 0; line < 3 && end != std::string_view::npos; ++line) {
        end = rest.find('\n', end + 1);
      }
      throw InputError(std::string(rest.substr(0, end)));
    }
  }
  if (!rest.starts_with(folder_.string())) {
    throw InputError(
        fmt::format("{} failed: {}", headerCompiler(), text.empty() ? "it gave no reason" : text.substr(0, 2000)));
  }
  const size_t cause = error + std::string_view("error: ").size();
  return text.substr(cause, text.find('\n', cause) - cause);
}

}  // namespace kfcheck
