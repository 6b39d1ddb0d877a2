#include "harness/kernel/host/host_session.h"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include <cstring>

#include "harness/foreign/runtime/private_memory.h"
#include "harness/report/summaries.h"
#include "harness/support/input_error.h"

namespace kfcheck::kernel {
namespace {

namespace fs = std::filesystem;

/// Two bytes of fresh host memory. They are finite and not zero in every floating-point type.
uint16_t seededWord(uint64_t seed, uint64_t index) {
  return static_cast<uint16_t>(0x3810 | (scramble(seed + index) & 0x032F));
}

Range stackOfThisThread() {
  pthread_attr_t attributes;
  void* start = nullptr;
  size_t bytes = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  return hostRange(start, bytes);
}

std::optional<fs::file_time_type> timeOf(const fs::path& file) {
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(file, error);
  return error ? std::nullopt : std::optional(time);
}

std::string describeTask(TaskType task) {
  if (task.isMix()) {
    return "a cube core and " + counted(task.vectorCores, "vector core");
  }
  return task.hasCubeCore ? "a cube core" : "a vector core";
}

}  // namespace

HostSession::HostSession(const KernelSource& source, const KernelBuild& build, const KernelSettings& settings,
                         fs::path record)
    : source_(source), build_(build), settings_(settings), record_(std::move(record)) {
  for (const Golden& golden : settings.golden) {
    earlierOutputs_.push_back(timeOf(golden.output));
  }
}

void HostSession::run() {
  current = this;
  save();
  // This comes after the program's own handlers and destructors, and before those of the process that it is a copy of.
  on_exit([](int status, void*) { current->judgeEnd(status); }, nullptr);
  loaded_.emplace(build_);
  const auto main = reinterpret_cast<int (*)(int, char**, char**)>(loaded_->mainFunction());
  if (main == nullptr) {
    throw InputError(source_.file.string(), 0,
                     "it has no main. For a bare kernel, write a TOML file that names it: see docs/operators.md");
  }
  // The release's headers are compiled for one ratio, which only now is known for certain.
  const auto& kernels = loaded_->kernels();
  const auto isMix = [](const auto& entry) { return entry.second.task.isMix(); };
  const auto fitsBuild = [&](const auto& entry) {
    return isMix(entry) && entry.second.task.vectorCores == build_.mixNum;
  };
  if (const auto mix = std::find_if(kernels.begin(), kernels.end(), isMix);
      source_.release && mix != kernels.end() && std::none_of(kernels.begin(), kernels.end(), fitsBuild)) {
    outcome_.neededMixNum = mix->second.task.vectorCores;
    end();
  }
  std::string program = source_.file;
  std::array<char*, 2> words{program.data(), nullptr};
  try {
    std::exit(main(1, words.data(), environ));
  } catch (const NotModelled& gap) {
    leaveUndecided(gap.what());
  } catch (const std::exception& error) {
    outcome_.add({.check = Check::KernelMainFailed,
                  .subject = "exception",
                  .message = fmt::format("An exception leaves main: {}", error.what()),
                  .code = lastLaunch_});
    end();
  }
}

void HostSession::save() {
  if (loaded_) {
    outcome_.coverage = loaded_->code().coverage();
  }
  writeFile(record_, saveOutcome(outcome_));
}

void HostSession::end() {
  outcome_.isComplete = true;
  save();
  std::fflush(nullptr);
  _exit(0);
}

void HostSession::leaveUndecided(std::string reason) {
  outcome_.undecided.push_back(std::move(reason));
  end();
}

void HostSession::refuseInput(const InputError& error) {
  outcome_.inputError = error.what();
  end();
}

SourceLocation HostSession::locate(hook::Caller caller) const {
  const std::optional<fs::path> path = build_.view.testedPath(caller.file);
  return path ? SourceLocation{*path, caller.line} : SourceLocation{source_.file};
}

SourceLocation HostSession::locate(CodeSite site) const {
  const SourceLocation place = loaded_->code().locate(site);
  return place.line != 0 ? place : lastLaunch_;
}

void* HostSession::allocateOnDevice(uint64_t bytes, hook::Caller caller) {
  const SourceLocation place = locate(caller);
  return allocateNamed(bytes,
                       fmt::format("the allocation of {}:{}", fs::path(place.file).filename().string(), place.line));
}

void* HostSession::allocateNamed(uint64_t bytes, const std::string& name) {
  const Allocation* allocation = global_.allocate(bytes, name);
  if (allocation == nullptr) {
    leaveUndecided(fmt::format("With {}, the program needs more than the 4 GiB of simulated memory.", name));
  }
  return hostBytes(allocation->range.begin);
}

// Programs ignore an input file that cannot be read, and zeros would then pass any comparison.
void* HostSession::allocateOnHost(uint64_t bytes) {
  std::vector<uint16_t> words(bytes / 2 + 1);
  for (size_t index = 0; index < words.size(); ++index) {
    words[index] = seededWord(settings_.seed, index);
  }
  void* memory = words.data();
  hostBuffers_[memory] = std::move(words);
  return memory;
}

bool HostSession::freeOnHost(void* memory) { return hostBuffers_.erase(memory) != 0; }

bool HostSession::freeOnDevice(Address address) {
  Allocation* allocation = global_.near(address);
  return allocation != nullptr && allocation->range.begin == address && !std::exchange(allocation->isFreed, true);
}

bool HostSession::isUsable(Range range, hook::Caller caller) {
  const Allocation* allocation = global_.near(range.begin);
  if (allocation == nullptr || (allocation->range.contains(range) && !allocation->isFreed)) {
    return range.begin.value != 0;
  }
  outcome_.add({.check = Check::MemoryOutOfBounds,
                .subject = "host copy",
                .message = allocation->isFreed
                               ? fmt::format("The host uses {} after it has freed it.", allocation->name)
                               : fmt::format("The host uses {} bytes from byte {} of {}, which has {}.", range.bytes,
                                             static_cast<int64_t>(range.begin - allocation->range.begin),
                                             allocation->name, allocation->range.bytes),
                .code = locate(caller)});
  return false;
}

void HostSession::noteUpload(Range from, hook::Caller caller) {
  const auto buffer = hostBuffers_.find(hostBytes(from.begin));
  if (buffer == hostBuffers_.end() || from.bytes < 8) {
    return;
  }
  for (size_t index = 0; index < std::min<size_t>(from.bytes / 2, buffer->second.size()); ++index) {
    if (buffer->second[index] != seededWord(settings_.seed, index)) {
      return;
    }
  }
  const SourceLocation place = locate(caller);
  const std::string note = fmt::format(
      "{}:{} copies host memory that the program never filled. kfcheck gave it seeded values.", place.file, place.line);
  if (std::find(outcome_.notes.begin(), outcome_.notes.end(), note) == outcome_.notes.end()) {
    outcome_.notes.push_back(note);
  }
}

bool HostSession::copy(Range to, Range from, hook::Caller caller) {
  if (to.bytes == 0 || !isUsable(to, caller) || !isUsable(from, caller)) {
    return to.bytes == 0;
  }
  std::memmove(hostBytes(to.begin), hostBytes(from.begin), to.bytes);
  if (Allocation* destination = global_.near(to.begin)) {
    destination->markWritten(to);
    std::erase_if(outputs_[destination].unstable,
                  [&](const WrittenOutput::Unstable& each) { return to.contains(each.range); });
    noteUpload(from, caller);
  } else if (const Allocation* origin = global_.near(from.begin)) {
    judgeDownload(*origin, from);
  }
  return true;
}

bool HostSession::fill(Range to, int value, hook::Caller caller) {
  if (!isUsable(to, caller)) {
    return false;
  }
  std::memset(hostBytes(to.begin), value, to.bytes);
  if (Allocation* destination = global_.near(to.begin)) {
    destination->markWritten(to);
  }
  return true;
}

void HostSession::judgeDownload(const Allocation& allocation, Range range) {
  const WrittenOutput& output = outputs_[&allocation];
  const uint64_t first = range.begin - allocation.range.begin;
  const auto add = [&](uint64_t offset, Finding finding) {
    finding.code = locate(output.writerNear(offset).site);
    outcome_.add(std::move(finding));
  };
  const auto unstable = std::find_if(output.unstable.begin(), output.unstable.end(),
                                     [&](const auto& each) { return each.range.overlaps(range); });
  if (unstable != output.unstable.end()) {
    const uint64_t offset = std::max(unstable->range.begin, range.begin) - allocation.range.begin;
    const bool isGarbage = unstable->cause == WrittenOutput::Cause::Garbage;
    add(offset,
        {Check::KernelUnstableOutput, isGarbage ? "garbage" : "schedule",
         fmt::format(
             "What this writes to byte {} of {} changes with {}, and the host copies it back.", offset, allocation.name,
             isGarbage ? "the contents of memory that nobody has written" : "the order in which cores and pipes run"),
         isGarbage ? "Follow the data back to a buffer that is read further than it was filled, or to a sum that is "
                     "never started."
                   : ""});
  }
  const ByteWindow window(nullptr, const_cast<BlockMask*>(allocation.written.data()));
  if (const auto gap = window.firstUndefined(static_cast<int64_t>(first), static_cast<int64_t>(range.bytes));
      gap && !skippedBlocks_) {
    add(static_cast<uint64_t>(*gap),
        {.check = Check::KernelUnwrittenOutput,
         .subject = "output",
         .message =
             fmt::format("The host copies back {}, of which nothing has written byte {}.", allocation.name, *gap),
         .severity = Severity::Warning});
  }
  if (!output.writers.empty()) {
    downloads_.push_back(
        {contentHash({reinterpret_cast<const char*>(range.begin.value), range.bytes}), first, {output.writers}});
  }
  save();
}

void HostSession::noteKernelCall(const char* symbol, std::span<const std::byte> arguments) {
  calledKernel_ = symbol;
  arguments_.assign(arguments.begin(), arguments.end());
}

LaunchRequest HostSession::requestFor(const LoadedKernels::Kernel& kernel, uint32_t blocks) {
  LaunchRequest request{.chip = source_.chip,
                        .task = kernel.task,
                        .cube = kernel.cube,
                        .vector = kernel.vector,
                        .arguments = arguments_,
                        .blocks = blocks,
                        .blocksRun = std::min(blocks, settings_.blocks.value_or(blocks)),
                        .hostStack = stackOfThisThread(),
                        .locate = [this](CodeSite site) { return locate(site); }};
  // As in the vendor's wrappers, the first part of the workspace is the system's, and the kernel gets the rest.
  if (kernel.workspaceOffset) {
    std::byte* argument = &arguments_.at(*kernel.workspaceOffset);
    std::memcpy(&request.systemWorkspace.value, argument, sizeof(uint64_t));
    const Address own = request.systemWorkspace + (request.systemWorkspace.value != 0 ? kSystemWorkspaceBytes : 0);
    std::memcpy(argument, &own.value, sizeof own.value);
  } else if (kernel.task.isMix() && source_.release) {
    ownWorkspace_ =
        ownWorkspace_ != nullptr ? ownWorkspace_ : global_.allocate(kSystemWorkspaceBytes, "the system workspace");
    request.systemWorkspace = ownWorkspace_ != nullptr ? ownWorkspace_->range.begin : Address{};
  }
  return request;
}

void HostSession::launch(uint64_t blocks, hook::Caller caller) {
  constexpr uint64_t kMostBlocks = 256;
  lastLaunch_ = locate(caller);
  const std::string where = fmt::format("{}:{}", lastLaunch_.file, lastLaunch_.line);
  const auto found = loaded_->kernels().find(std::exchange(calledKernel_, {}));
  if (found == loaded_->kernels().end() || (found->second.task.hasCubeCore && found->second.cube.kernel == nullptr)) {
    leaveUndecided(where + ": What is launched is no __global__ function that both kinds of core compile.");
  }
  const LoadedKernels::Kernel& kernel = found->second;
  if (blocks == 0 || blocks > UINT16_MAX) {
    outcome_.add({.check = Check::KernelLaunch,
                  .subject = "blocks",
                  .message = fmt::format("{} is launched on {} blocks.", kernel.name, blocks),
                  .code = lastLaunch_});
    end();
  }
  if (std::min<uint64_t>(blocks, settings_.blocks.value_or(blocks)) > kMostBlocks) {
    leaveUndecided(fmt::format("{}: The launch has {} blocks, and kfcheck runs at most {}. Pass --blocks.", where,
                               blocks, kMostBlocks));
  }
  const LaunchRequest request = requestFor(kernel, static_cast<uint32_t>(blocks));
  skippedBlocks_ = skippedBlocks_ || request.blocksRun != request.blocks;
  ++outcome_.launches;
  std::fflush(nullptr);
  bool hasEnded = false;
  try {
    LaunchTrial trial(request, settings_, global_, outcome_, source_.file);
    hasEnded = trial.run(outputs_);
    outcome_.schedules += trial.schedules();
    outcome_.summaries.push_back(fmt::format(
        "{} on chip {}: {}{}, each with {}; {}", kernel.name, profile(source_.chip).name,
        request.blocksRun != request.blocks ? fmt::format("{} of ", request.blocksRun) : "",
        counted(request.blocks, "block"), describeTask(kernel.task), counted(trial.schedules(), "schedule")));
  } catch (const NotModelledAt& gap) {
    const SourceLocation place = locate(gap.site);
    leaveUndecided(fmt::format("{}:{}: {}", place.file, place.line, gap.what()));
  } catch (const NotModelled& gap) {
    leaveUndecided(fmt::format("{}: {}", where, gap.what()));
  } catch (const std::exception& fault) {
    leaveUndecided(fmt::format("{}: A fault in kfcheck, not a finding: {}", where, fault.what()));
  }
  hasEnded ? save() : end();
}

void HostSession::judgeEnd(int status) {
  std::fflush(nullptr);
  if (skippedBlocks_) {
    outcome_.notes.emplace_back("Only some blocks ran, so neither the status of main nor a golden file was judged.");
    end();
  }
  if (status != 0) {
    outcome_.add(
        {.check = Check::KernelMainFailed,
         .subject = "status",
         .message = fmt::format("main returns {}.{}", status,
                                downloads_.empty() ? "" : " This line wrote the last output that it copied back."),
         .code = downloads_.empty() ? lastLaunch_
                                    : locate(downloads_.back().output.writerNear(downloads_.back().offset).site)});
  }
  for (size_t i = 0; i < settings_.golden.size(); ++i) {
    const Golden& golden = settings_.golden[i];
    try {
      if (timeOf(golden.output) == earlierOutputs_[i]) {
        outcome_.undecided.push_back(
            fmt::format("The program did not write {}, so it was not compared.", golden.output.string()));
      } else {
        compareWithGolden(
            golden, downloads_, [this](CodeSite site) { return locate(site); }, outcome_);
      }
    } catch (const InputError& error) {
      outcome_.undecided.emplace_back(error.what());
    }
  }
  end();
}

}  // namespace kfcheck::kernel
