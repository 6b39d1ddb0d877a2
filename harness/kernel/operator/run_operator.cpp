#include "harness/kernel/operator/run_operator.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/kernel/device/operator_support.h"
#include "harness/kernel/host/host_session.h"
#include "harness/kernel/operator/operator_source.h"
#include "harness/support/input_error.h"
#include "harness/support/temporary_folder.h"

namespace kfcheck::kernel {
namespace {

namespace fs = std::filesystem;

/// The host's side of an operator's launch. The generated `main` calls it, in the child process that runs that.
class OperatorHost {
 public:
  OperatorHost(const OperatorDescription& description, fs::path folder)
      : description_(description), parameters_(parametersOf(description)), folder_(std::move(folder)) {
    current = this;
  }
  ~OperatorHost() { current = nullptr; }
  OperatorHost(const OperatorHost&) = delete;
  OperatorHost& operator=(const OperatorHost&) = delete;

  static inline OperatorHost* current = nullptr;

  [[nodiscard]] fs::path outputFileOf(const OperatorArgument& argument) const {
    return folder_ / std::to_string(&argument - description_.arguments.data());
  }

  uint64_t parameter(size_t index) {
    const OperatorArgument& first = parameters_[index].front();
    uint64_t bits = 0;
    switch (first.kind) {
      case OperatorArgument::Kind::Absent:
        break;
      case OperatorArgument::Kind::Number:
        std::memcpy(&bits, first.contents->data(), first.contents->size());
        break;
      case OperatorArgument::Kind::Tensor:
        return reinterpret_cast<uint64_t>(placeTensor(first));
      case OperatorArgument::Kind::ListedTensor:
        return reinterpret_cast<uint64_t>(placeList(parameters_[index]));
    }
    return bits;
  }

  uint8_t* workspace() {
    return allocate(kSystemWorkspaceBytes + static_cast<uint64_t>(*description_.workspaceBytes), "the workspace");
  }

  [[nodiscard]] const OperatorTiling& tiling() const { return *description_.tiling; }

  void startTiling(std::span<char> bytes) const {
    // The host pads the tiling, and a file may have room for the largest of several.
    if (tiling().bytes && tiling().bytes->size() < bytes.size()) {
      refuse(tiling().line, fmt::format("the tiling's file has {} bytes, and {} has {}", tiling().bytes->size(),
                                        tiling().structName->text, bytes.size()));
    }
    if (tiling().bytes) {
      std::copy_n(tiling().bytes->begin(), bytes.size(), bytes.begin());
    }
  }

  uint8_t* uploadTiling(std::string_view filled) {
    std::string bytes = tiling().bytes.value_or("");
    bytes.replace(0, filled.size(), filled);
    return upload(bytes, "the tiling", tiling().line);
  }

  [[noreturn]] void refuse(int line, const std::string& cause) const {
    HostSession::current->refuseInput(InputError(description_.file, line, cause));
  }

  void launch() {
    hook::launchKernel(description_.blocks, callerAt(description_.entry.line));
    for (const auto& [argument, place] : outputs_) {
      std::string bytes(static_cast<size_t>(argument->bytes()), '\0');
      hook::copyMemory(bytes.data(), place, bytes.size(), callerAt(argument->line));
      try {
        writeFile(outputFileOf(*argument), bytes);
        if (!argument->savedAs.empty()) {
          writeFile(argument->savedAs, bytes);
        }
      } catch (const InputError& error) {
        refuse(argument->line, error.what());
      }
    }
  }

 private:
  [[nodiscard]] hook::Caller callerAt(int line) const { return {description_.file.c_str(), line}; }

  static uint8_t* allocate(uint64_t bytes, const std::string& name) {
    return static_cast<uint8_t*>(HostSession::current->allocateNamed(bytes, name));
  }

  [[nodiscard]] uint8_t* upload(std::string_view bytes, const std::string& name, int line) const {
    uint8_t* place = allocate(bytes.size(), name);
    hook::copyMemory(place, bytes.data(), bytes.size(), callerAt(line));
    return place;
  }

  uint8_t* placeTensor(const OperatorArgument& argument) {
    const std::string name = fmt::format("the argument '{}'", argument.name);
    uint8_t* place = argument.contents ? upload(*argument.contents, name, argument.line)
                                       : allocate(static_cast<uint64_t>(argument.bytes()), name);
    if (argument.isOutput) {
      outputs_.emplace(&argument, place);
    }
    return place;
  }

  /// Words of 64 bits: where the addresses begin; each tensor's rank and index, and its shape; and the addresses.
  uint8_t* placeList(std::span<const OperatorArgument> tensors) {
    std::vector<uint64_t> words{0};
    for (size_t index = 0; index < tensors.size(); ++index) {
      words.push_back(tensors[index].shape.size() | index << 32);
      words.insert(words.end(), tensors[index].shape.begin(), tensors[index].shape.end());
    }
    words.front() = words.size() * sizeof(uint64_t);
    for (const OperatorArgument& tensor : tensors) {
      words.push_back(reinterpret_cast<uint64_t>(placeTensor(tensor)));
    }
    return upload({reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)},
                  fmt::format("the list '{}'", tensors.front().name), tensors.front().line);
  }

  const OperatorDescription& description_;
  std::vector<std::span<const OperatorArgument>> parameters_;
  fs::path folder_;
  std::map<const OperatorArgument*, uint8_t*> outputs_;
};

void takeGoldenOptions(OperatorDescription& description, std::span<const Golden> given) {
  for (const Golden& golden : given) {
    const auto found =
        std::find_if(description.arguments.begin(), description.arguments.end(),
                     [&](const auto& argument) { return argument.isOutput && argument.name == golden.output; });
    if (found == description.arguments.end()) {
      throw InputError(fmt::format("--golden: {} has no output named '{}'", description.file, golden.output.string()));
    }
    if (golden.type && golden.type != found->element->type) {
      throw InputError(fmt::format("--golden: '{}' is of type {}", found->name, found->element->name));
    }
    try {
      found->expected = {golden.expected, readElementsOf(*found, golden.expected), golden.tolerance};
    } catch (const InputError& error) {
      throw InputError(fmt::format("--golden {}: {}", golden.expected.string(), error.what()));
    }
  }
}

void seedInputs(OperatorDescription& description, uint64_t seed, Report& report) {
  std::vector<std::string> seeded;
  for (OperatorArgument& argument : description.arguments) {
    if (argument.isTensor() && !argument.isOutput && !argument.contents) {
      try {
        argument.contents = seededBytes(*argument.element, argument.elements, seed << 16 | seeded.size());
      } catch (const InputError& error) {
        throw InputError(description.file, argument.line, error.what());
      }
      seeded.push_back(argument.name);
    }
  }
  if (!seeded.empty()) {
    report.notes.push_back(
        fmt::format("{} gives no data for {}. kfcheck used seeded values.", description.file, fmt::join(seeded, ", ")));
  }
}

}  // namespace

Timeline runOperator(OperatorDescription description, const KernelSource& given, KernelSettings settings,
                     Report& report) {
  takeGoldenOptions(description, std::exchange(settings.golden, {}));
  seedInputs(description, settings.seed, report);
  const TemporaryFolder folder("operator");
  const OperatorHost host(description, folder.path());
  for (const OperatorArgument& argument : description.arguments) {
    if (argument.expected) {
      const fs::path output = host.outputFileOf(argument);
      const fs::path expected = output.string() + ".golden";
      writeFile(expected, argument.expected->bytes);
      settings.golden.push_back({output, expected, argument.element->type, argument.expected->tolerance, argument.name,
                                 argument.expected->file});
    }
  }
  if (std::none_of(description.arguments.begin(), description.arguments.end(),
                   std::mem_fn(&OperatorArgument::isOutput))) {
    report.undecided.push_back(
        fmt::format("{} marks no argument as an output, so no result was judged.", description.file));
  }
  return runKernel(operatorSource(description, given), settings, report);
}

}  // namespace kfcheck::kernel

namespace kfcheck::hook {

using kernel::OperatorHost;

uint64_t operatorParameter(int index) { return OperatorHost::current->parameter(static_cast<size_t>(index)); }
uint8_t* operatorWorkspace() { return OperatorHost::current->workspace(); }

void startOperatorTiling(void* tiling, uint64_t bytes) {
  OperatorHost::current->startTiling({static_cast<char*>(tiling), bytes});
}

long double operatorTilingField(int index) {
  return OperatorHost::current->tiling().fields[static_cast<size_t>(index)].value;
}

void refuseOperatorTilingField(int index) {
  const kernel::TilingField& field = OperatorHost::current->tiling().fields[static_cast<size_t>(index)];
  OperatorHost::current->refuse(
      field.path.line, fmt::format("the field {} cannot hold {}", field.path.text, static_cast<double>(field.value)));
}

uint8_t* uploadOperatorTiling(const void* tiling, uint64_t bytes) {
  return OperatorHost::current->uploadTiling({static_cast<const char*>(tiling), bytes});
}

void launchOperator() { OperatorHost::current->launch(); }

}  // namespace kfcheck::hook
