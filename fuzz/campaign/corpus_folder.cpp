#include "fuzz/campaign/corpus_folder.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {

CorpusFolder::CorpusFolder(std::filesystem::path kept) : root_(std::move(kept)) {
  for (const Fuzzer& fuzzer : allFuzzers()) {
    inputs_[&fuzzer];
    if (isKept()) {
      load(fuzzer);
    }
  }
}

void CorpusFolder::load(const Fuzzer& fuzzer) {
  const std::filesystem::path folder = root_ / fuzzer.name;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK) != 0) {
    throw InputError(folder.string(), 0,
                     "cannot write to the corpus: " + (error ? error.message() : std::strerror(errno)));
  }
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.is_regular_file(error)) {
      files.insert(entry.path());
    }
  }
  for (const std::filesystem::path& file : files) {
    try {
      const std::string bytes = readFile(file, limits::kFileBytes);
      // This refuses a newer format.
      fuzzerOfInput(file, bytes);
      add(fuzzer, {file.filename(), bytes.substr(0, kInputTagBytes + fuzzer.maxBytes)});
    } catch (const InputError& damage) {
      // Another campaign may have pruned it.
      if (std::filesystem::exists(file, error)) {
        unreadable_.emplace_back(damage.what());
      }
    }
  }
}

void CorpusFolder::save(const Fuzzer& fuzzer, const Input& input) {
  const std::filesystem::path file = pathOf(fuzzer, input);
  std::error_code ignored;
  if (!isKept() || contents_.contains({&fuzzer, input.bytes}) || std::filesystem::exists(file, ignored)) {
    return;
  }
  try {
    writeFile(file, input.bytes);
    written_.insert(file);
  } catch (const InputError& error) {
    unsaved_.emplace_back(error.what());
  }
}

void CorpusFolder::add(const Fuzzer& fuzzer, Input input) {
  if (!input.bytes.empty() && contents_.emplace(&fuzzer, input.bytes).second) {
    inputs_[&fuzzer].push_back(std::move(input));
  }
}

void CorpusFolder::prune(const Fuzzer& fuzzer, const std::function<bool(Bytes)>& addsNothing) {
  std::vector<Input>& inputs = inputs_[&fuzzer];
  const auto isOwn = [&](const Input& input) { return written_.contains(pathOf(fuzzer, input)); };
  std::stable_sort(inputs.begin(), inputs.end(), [&](const Input& left, const Input& right) {
    return std::pair(isOwn(left), left.bytes.size()) < std::pair(isOwn(right), right.bytes.size());
  });
  std::vector<Input> kept;
  for (Input& input : inputs) {
    if (std::error_code ignored; addsNothing(asBytes(input.bytes)) && isOwn(input)) {
      std::filesystem::remove(pathOf(fuzzer, input), ignored);
    } else {
      kept.push_back(std::move(input));
    }
  }
  inputs = std::move(kept);
}

}  // namespace kfcheck
