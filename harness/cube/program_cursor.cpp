#include "harness/cube/program_cursor.h"

#include <fmt/core.h>

#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {

int64_t ProgramStep::valueOf(const Expr& expr, const std::string& file) const {
  const std::optional<int64_t> value = evaluate(expr, indices);
  if (!value) {
    throw InputError(file, statement->line, "an expression overflows or divides by zero");
  }
  return *value;
}

ProgramCursor::ProgramCursor(const Scenario& scenario, CoreId core) : file_(scenario.file) {
  if (scenario.launch.launches(core)) {
    frames_.push_back({&scenario.cube->of(core)});
  }
}

std::optional<ProgramStep> ProgramCursor::next() {
  while (!frames_.empty()) {
    Frame& frame = frames_.back();
    if (frame.position == frame.block->size()) {
      if (frame.loop != nullptr && ++frame.index < frame.end) {
        count(frame.loop->line);
        frame.position = 0;
      } else {
        frames_.pop_back();
      }
      continue;
    }
    const CubeStatement& statement = (*frame.block)[frame.position++];
    count(statement.line);
    ProgramStep step = stepAt(statement);
    if (!statement.isLoop()) {
      return step;
    }
    const Frame inner{&statement.body, 0, &statement, step.valueOf(statement.from, file_),
                      step.valueOf(statement.to, file_)};
    if (inner.index < inner.end) {
      count(statement.line);
      frames_.push_back(inner);
    }
  }
  return std::nullopt;
}

ProgramStep ProgramCursor::stepAt(const CubeStatement& statement) const {
  ProgramStep step{&statement};
  for (const Frame& frame : frames_) {
    if (frame.loop != nullptr && !frame.loop->indexName.empty()) {
      step.indices.push_back(frame.index);
    }
  }
  return step;
}

void ProgramCursor::count(int line) {
  if (++steps_ > limits::kCalls) {
    throw InputError(file_, line, fmt::format("the program takes more steps than the limit of {}", limits::kCalls));
  }
}

}  // namespace kfcheck
