#include "fuzz/campaign/corpus_folder.h"

#include <unistd.h>

#include <cstring>

#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

std::filesystem::path newScratchFolder() {
  std::error_code ignored;
  std::string path = std::filesystem::temp_directory_path(ignored) / "kfcheck-fuzz-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw InputError(path, 0, std::string("cannot make a temporary folder: ") + std::strerror(errno));
  }
  return path;
}

}  // namespace

CorpusFolder::CorpusFolder(const std::filesystem::path& kept) : root_(kept) {
  for (const Fuzzer& fuzzer : kept.empty() ? std::span<const Fuzzer>() : allFuzzers()) {
    std::error_code error;
    std::filesystem::create_directories(inputsOf(fuzzer), error);
    // libFuzzer would drop its new inputs without a word.
    if (error || access(inputsOf(fuzzer).c_str(), W_OK) != 0) {
      throw InputError(inputsOf(fuzzer).string(), 0,
                       "cannot write to the corpus: " + (error ? error.message() : std::strerror(errno)));
    }
    for (const std::filesystem::path& file : list(fuzzer)) {
      fuzzerOfInput(file, readFile(file, limits::kFileBytes));
      inherited_.insert(file);
    }
  }
  scratch_ = newScratchFolder();
  root_ = kept.empty() ? scratch_ : kept;
  for (const Fuzzer& fuzzer : allFuzzers()) {
    std::filesystem::create_directories(inputsOf(fuzzer));
  }
}

CorpusFolder::~CorpusFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(scratch_, ignored);
}

std::vector<std::filesystem::path> CorpusFolder::list(const Fuzzer& fuzzer) const {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(inputsOf(fuzzer), error)) {
    if (entry.is_regular_file(error)) {
      files.push_back(entry.path());
    }
  }
  return files;
}

void CorpusFolder::prune(const Fuzzer& fuzzer, const std::function<bool(Bytes)>& addsNothing) const {
  std::vector<std::tuple<bool, uintmax_t, std::filesystem::path>> order;
  std::error_code ignored;
  for (const std::filesystem::path& file : list(fuzzer)) {
    order.emplace_back(!inherited_.contains(file), std::filesystem::file_size(file, ignored), file);
  }
  std::sort(order.begin(), order.end());
  for (const auto& [isNew, bytes, file] : order) {
    // Another campaign on the same folder may have pruned it.
    if (std::filesystem::exists(file, ignored) && addsNothing(asBytes(readFile(file, limits::kFileBytes))) && isNew) {
      std::filesystem::remove(file, ignored);
    }
  }
}

}  // namespace kfcheck
