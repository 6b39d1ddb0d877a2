#include "harness/foreign/compile_cache.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <iterator>
#include <set>
#include <sstream>

#include "harness/foreign/rewrite/rewrite.h"
#include "harness/support/input_error.h"
#include "harness/support/process.h"

namespace kfcheck {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashLength = 32;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path chooseCacheFolder() {
  const std::string given = environment("XDG_CACHE_HOME");
  const std::string home = environment("HOME");
  if (!given.empty() || !home.empty()) {
    const fs::path folder = fs::absolute(given.empty() ? fs::path(home) / ".cache" : fs::path(given)) / "kfcheck";
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    if (fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK) == 0) {
      return folder.lexically_normal();
    }
  }
  static const TemporaryFolder scratch = [] {
    fmt::print(stderr, "kfcheck: the cache cannot be written, so compiled headers are not kept\n");
    return TemporaryFolder("cache");
  }();
  return scratch.path();
}

fs::path withSuffix(const fs::path& path, std::string_view suffix) { return path.string() + std::string(suffix); }

std::string contentsOrNothing(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), R_OK) == 0 ? readFile(path, INT64_MAX) : "";
}

/// An output is named by its own hash, and a record says which one a unit has. So a damaged or half-written one is
/// built again, and two processes that build one unit cannot mix their files.
fs::path outputNamed(const fs::path& record, std::string_view hash) {
  return record.parent_path() / (std::string(hash) + ".out");
}

bool isIntact(const fs::path& output) { return output.stem() == contentHash(contentsOrNothing(output)); }

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

std::string normalName(const std::string& name) { return fs::path(name).lexically_normal().string(); }

}  // namespace

/// The units that one call has to build, and the view laid out in a temporary folder for them.
class CompileCache::Batch {
 public:
  explicit Batch(const CompileCache& cache) : cache_(cache), view_(cache.view_) {
    for (size_t root = 0; root < view_.roots.size(); ++root) {
      fs::create_directory_symlink(fs::absolute(view_.roots[root] / "."),
                                   at(SourceView::nameIn(root, "")).parent_path());
    }
    writeFile(at("empty"), "");
    for (const auto& [name, text] : view_.texts) {
      const fs::path file = at(SourceView::isOwn(name) ? name : fmt::format("text-{}", replacing_.size()));
      writeFile(file, text);
      if (!SourceView::isOwn(name)) {
        replacing_[name] = file;
      }
    }
  }

  /// It runs in a process of its own, and returns the compiler's complaints if there is no output.
  [[nodiscard]] std::string build(const Unit& unit, size_t number) const {
    const fs::path stem = at(fmt::format("generated/unit-{}", number));
    writeFile(withSuffix(stem, ".cpp"), unit.source);
    fs::path output = withSuffix(stem, ".out");
    if (std::optional<std::string> complaints = run(compileArguments(unit, stem), stem)) {
      return *complaints;
    }
    if (unit.isModule) {
      rewriteBitcode(output,
                     {[&](std::string_view name) { return authorOf(name); }, view_.defersUnknownCalls, unit.code});
      std::vector<std::string> arguments = moduleFlags(unit.code);
      arguments.insert(arguments.end(), {"-x", "ir", output, "-o", withSuffix(stem, ".so")});
      output = withSuffix(stem, ".so");
      if (std::optional<std::string> complaints = run(arguments, stem)) {
        return *complaints;
      }
    }
    store(unit, output, filesRead(stem));
    return "";
  }

  [[nodiscard]] Result failure(std::string complaints) const {
    boost::replace_all(complaints, at("").string(), "");
    Result result;
    if (const size_t error = complaints.find("error: "); error != std::string::npos) {
      const size_t lineStart = complaints.rfind('\n', error) + 1;
      result.failedIn = complaints.substr(lineStart, complaints.find(':', lineStart) - lineStart);
      if (const std::optional<fs::path> path = view_.testedPath(result.failedIn)) {
        boost::replace_all(complaints, result.failedIn, path->string());
      }
    }
    for (size_t root = 0; root < view_.roots.size(); ++root) {
      boost::replace_all(complaints, SourceView::nameIn(root, ""), (view_.roots[root] / "").string());
    }
    result.diagnostics = std::move(complaints);
    return result;
  }

 private:
  [[nodiscard]] fs::path at(std::string_view name) const { return folder_.path() / name; }

  [[nodiscard]] Author authorOf(std::string_view name) const {
    if (SourceView::isOwn(name)) {
      return Author::Kfcheck;
    }
    return view_.testedPath(name) ? Author::Protocol : Author::Library;
  }

  [[nodiscard]] std::vector<std::string> compileArguments(const Unit& unit, const fs::path& stem) const {
    std::vector<std::string> arguments{"-std=c++20",
                                       "-w",
                                       "-fno-color-diagnostics",
                                       "-ferror-limit=3",
                                       "-ffile-prefix-map=" + at("").string() + "=",
                                       "-fdebug-compilation-dir=.",
                                       "-I",
                                       at("kfcheck"),
                                       "-I",
                                       folder_.path(),
                                       withSuffix(stem, ".cpp"),
                                       "-o",
                                       withSuffix(stem, ".out"),
                                       "-Xclang",
                                       "-sys-header-deps",
                                       "-Xclang",
                                       "-header-include-file",
                                       "-Xclang",
                                       withSuffix(stem, ".read")};
    for (const std::string& folder : unit.folders) {
      arguments.insert(arguments.end(), {"-I", at(folder)});
    }
    for (const std::string& folder : unit.lastFolders) {
      fs::create_directories(at(folder));
      arguments.insert(arguments.end(), {"-idirafter", at(folder)});
    }
    std::map<std::string, fs::path> replacing = replacing_;
    for (const std::string& name : unit.blanked) {
      replacing[name] = at("empty");
    }
    for (const auto& [name, file] : replacing) {
      arguments.insert(arguments.end(), {"-Xclang", "-remap-file", "-Xclang", at(name).string() + ";" + file.string()});
    }
    for (const std::vector<std::string>& flags :
         {unit.isModule ? bitcodeFlags() : std::vector<std::string>(), unit.flags, extraCompilerFlags()}) {
      arguments.insert(arguments.end(), flags.begin(), flags.end());
    }
    return arguments;
  }

  /// Returns what the compiler said, if it failed.
  static std::optional<std::string> run(std::vector<std::string> arguments, const fs::path& stem) {
    arguments.insert(arguments.begin(), headerCompiler());
    const fs::path log = withSuffix(stem, ".log");
    int status = 0;
    try {
      status = runCommands({{std::move(arguments), log}}).front();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}. Testing headers needs clang: install it, or set KFCHECK_CXX", error.what()));
    }
    if (status == 0 && fs::exists(withSuffix(stem, ".out"))) {
      return std::nullopt;
    }
    const std::string said = status < 0 ? "it was killed, or ran out of time" : readFile(log, INT64_MAX);
    return said.empty() ? "it gave no reason" : said;
  }

  [[nodiscard]] std::vector<std::string> filesRead(const fs::path& stem) const {
    std::set<std::string> names;
    for (std::string& line : linesOf(contentsOrNothing(withSuffix(stem, ".read")))) {
      // The compiler writes each name as in a string literal.
      boost::replace_all(line, "\\\"", "\"");
      boost::replace_all(line, "\\\\", "\\");
      boost::replace_first(line, at("").string(), "");
      names.insert(line);
    }
    return {names.begin(), names.end()};
  }

  void store(const Unit& unit, const fs::path& built, const std::vector<std::string>& read) const {
    // A result must not be filed under contents that the compiler may not have seen.
    for (const std::string& name : read) {
      const std::optional<fs::path> path = view_.texts.contains(normalName(name)) ? std::nullopt : view_.pathOf(name);
      const auto known = cache_.hashes_.find(name);
      if (path && known != cache_.hashes_.end() && known->second != contentHash(contentsOrNothing(*path))) {
        throw InputError(path->string(), 0, "it has changed while kfcheck was running");
      }
    }
    const fs::path record = cache_.recordFor(unit, read);
    const std::string bytes = readFile(built, INT64_MAX);
    const fs::path output = outputNamed(record, contentHash(bytes));
    const std::string list = fmt::format("{}", fmt::join(read, "\n"));
    try {
      if (!isIntact(output)) {
        writeFile(output, bytes);
      }
      fs::permissions(output, fs::perms::owner_exec, fs::perm_options::add);
      writeFile(record, contentHash(bytes));
      writeFile(output.parent_path() / (contentHash(list) + ".read"), list);
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}. Make room in the cache, or set XDG_CACHE_HOME to another folder", error.what()));
    }
  }

  const CompileCache& cache_;
  const SourceView& view_;
  TemporaryFolder folder_{"view"};
  /// By the name of a user's file: the file that has the text for it.
  std::map<std::string, fs::path> replacing_;
};

std::string contentHash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

const std::string& headerCompiler() {
  static const std::string compiler = [] {
    std::string given = environment("KFCHECK_CXX");
    for (const std::string& known :
         {std::string(KFCHECK_BUILT_WITH), fmt::format("/usr/bin/clang++-{}", KFCHECK_LLVM_RELEASE)}) {
      given = given.empty() && access(known.c_str(), X_OK) == 0 ? known : given;
    }
    return given.empty() ? "clang++" : given;
  }();
  return compiler;
}

std::vector<std::string> extraCompilerFlags() {
  std::istringstream words(environment("KFCHECK_CXXFLAGS"));
  return {std::istream_iterator<std::string>(words), {}};
}

CompileCache::CompileCache(SourceView view, std::span<const EmbeddedFile> support) : view_(std::move(view)) {
  std::error_code ignored;
  std::string key = fmt::format("{} {} {} {}\n{}", headerCompiler(), fs::file_size(headerCompiler(), ignored),
                                KFCHECK_VERSION, fmt::join(extraCompilerFlags(), " "), view_.layout);
  for (const EmbeddedFile& file : rewriteSources()) {
    key += file.text;
  }
  key_ = contentHash(key);
  for (const std::span<const EmbeddedFile> files : {shimFiles(), support}) {
    for (const EmbeddedFile& file : files) {
      view_.texts["kfcheck/" + std::string(file.path)] = file.text;
    }
  }
}

fs::path CompileCache::folderOf(const Unit& unit) const {
  return chooseCacheFolder() /
         contentHash(fmt::format("{} {} {} {} {} {} {}\n{}", key_, unit.isModule, static_cast<int>(unit.code),
                                 unit.flags, unit.folders, unit.lastFolders, unit.blanked, unit.source));
}

const std::string& CompileCache::hashOf(const std::string& name) const {
  const auto [entry, isNew] = hashes_.try_emplace(name);
  if (isNew) {
    const auto text = view_.texts.find(normalName(name));
    const std::optional<fs::path> path = view_.pathOf(name);
    entry->second = text != view_.texts.end() ? contentHash(text->second)
                                              : (path ? contentHash(contentsOrNothing(*path)) : "absent");
  }
  return entry->second;
}

fs::path CompileCache::recordFor(const Unit& unit, const std::vector<std::string>& read) const {
  std::string contents;
  for (const std::string& name : read) {
    if (std::find(unit.blanked.begin(), unit.blanked.end(), normalName(name)) == unit.blanked.end()) {
      contents += name + hashOf(name);
    }
  }
  return folderOf(unit) / (contentHash(contents) + ".sum");
}

std::optional<CompileCache::Result> CompileCache::cached(const Unit& unit) const {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folderOf(unit), ignored)) {
    if (entry.path().extension() == ".read") {
      Result result{.read = linesOf(contentsOrNothing(entry.path()))};
      const fs::path record = recordFor(unit, result.read);
      result.output = outputNamed(record, contentsOrNothing(record).substr(0, kHashLength));
      if (isIntact(result.output)) {
        std::erase_if(result.read, [&](const std::string& name) {
          return std::count(unit.blanked.begin(), unit.blanked.end(), normalName(name)) != 0;
        });
        return result;
      }
    }
  }
  return std::nullopt;
}

std::vector<CompileCache::Result> CompileCache::compile(const std::vector<Unit>& units) const {
  std::vector<Result> results(units.size());
  std::optional<Batch> batch;
  std::vector<ChildJob> jobs;
  std::vector<size_t> building;
  for (size_t i = 0; i < units.size(); ++i) {
    if (std::optional<Result> result = cached(units[i])) {
      results[i] = std::move(*result);
    } else {
      building.push_back(i);
      jobs.emplace_back([&, i] { return batch->build(units[i], i); });
    }
  }
  if (jobs.empty()) {
    return results;
  }
  batch.emplace(*this);
  const std::vector<std::string> complaints = runJobs(jobs);
  for (size_t job = 0; job < jobs.size(); ++job) {
    const std::optional<Result> result =
        complaints[job].empty() ? cached(units[building[job]]) : batch->failure(complaints[job]);
    if (!result) {
      throw InputError("the sources, or the cache, have changed while kfcheck was compiling");
    }
    results[building[job]] = *result;
  }
  return results;
}

std::string CompileCache::blameFailure(const Result& result) const {
  const std::string& text = result.diagnostics;
  const size_t error = text.find("error: ");
  const bool isInAFile = result.failedIn.find('/') != std::string::npos && error != std::string::npos &&
                         text.find(':', text.rfind('\n', error) + 1) + 2 < error;
  if (!isInAFile) {
    throw InputError(fmt::format("{} failed: {}", headerCompiler(), text.substr(0, 2000)));
  }
  if (view_.testedPath(result.failedIn)) {
    // The error, the line of source and the caret under it.
    std::vector<std::string> lines = linesOf(text.substr(text.rfind('\n', error) + 1));
    lines.resize(std::min<size_t>(lines.size(), 3));
    throw InputError(fmt::format("{}", fmt::join(lines, "\n")));
  }
  const size_t cause = error + std::string_view("error: ").size();
  return text.substr(cause, text.find('\n', cause) - cause);
}

}  // namespace kfcheck
