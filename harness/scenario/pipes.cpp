#include "harness/scenario/pipes.h"

#include <fmt/core.h>

#include "harness/support/spelling.h"

namespace kfcheck {
namespace {

constexpr std::string_view kPipePrefix = "PIPE_";
constexpr std::array<std::string_view, kCorePipeCount + 1> kPipeNames{"PIPE_S",    "PIPE_V",    "PIPE_M",   "PIPE_MTE1",
                                                                      "PIPE_MTE2", "PIPE_MTE3", "PIPE_FIX", "PIPE_ALL"};

}  // namespace

std::string_view name(CorePipe pipe) { return kPipeNames[ordinal(pipe)]; }

std::string name(PipeEvent event) {
  return fmt::format("{}_{}", name(event.from).substr(kPipePrefix.size()), name(event.to).substr(kPipePrefix.size()));
}

std::optional<CorePipe> pipeNamed(std::string_view word) {
  for (size_t pipe = 0; pipe < kPipeNames.size(); ++pipe) {
    if (equalIgnoringCase(kPipeNames[pipe], word)) {
      return static_cast<CorePipe>(pipe);
    }
  }
  return std::nullopt;
}

std::optional<PipeEvent> pipeEventNamed(std::string_view word) {
  const size_t joint = word.find('_');
  if (joint == std::string_view::npos) {
    return std::nullopt;
  }
  const std::optional<CorePipe> from = pipeNamed(fmt::format("{}{}", kPipePrefix, word.substr(0, joint)));
  const std::optional<CorePipe> to = pipeNamed(fmt::format("{}{}", kPipePrefix, word.substr(joint + 1)));
  if (!from || !to || from == CorePipe::All || to == CorePipe::All) {
    return std::nullopt;
  }
  return PipeEvent{*from, *to};
}

}  // namespace kfcheck
