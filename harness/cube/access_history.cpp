#include "harness/cube/access_history.h"

#include <fmt/core.h>

namespace kfcheck {

void AccessHistory::record(const TensorUse& use, const PipeClock& before, const OperandAccess& access) {
  Spans& spans = buffers_[access.operand.buffer];
  spans.try_emplace(INT64_MIN);
  Walk walk = access.walk;
  // Pieces that touch are one piece.
  for (Stride* stride : {&walk.inner, &walk.outer, &walk.inner}) {
    if (stride->bytes == walk.pieceBytes) {
      walk.pieceBytes *= stride->count;
      *stride = {};
    }
  }
  for (int64_t i = 0; i < walk.outer.count; ++i) {
    for (int64_t j = 0; j < walk.inner.count; ++j) {
      const int64_t begin = access.operand.offset + walk.at(i, j);
      recordBytes(use, before, spans, {begin, begin + walk.pieceBytes});
    }
  }
}

void AccessHistory::recordBytes(const TensorUse& use, const PipeClock& before, Spans& spans, Footprint bytes) {
  const auto splitAt = [&](int64_t at) {
    return spans.try_emplace(at, std::prev(spans.upper_bound(at))->second).first;
  };
  const auto end = splitAt(bytes.end);
  for (auto entry = splitAt(bytes.begin); entry != end; ++entry) {
    Span& span = entry->second;
    if (span.write) {
      requireOrdered(*span.write, use, before);
    }
    if (!use.writes) {
      read(use, span);
      continue;
    }
    for (const TensorUse& reader : span.reads) {
      requireOrdered(reader, use, before);
    }
    if (span.write && span.write->tensor != use.tensor) {
      span.displaced = span.write->tensor;
    }
    span.write = use;
    span.reads.clear();
  }
}

// To fill bytes through one tensor and read them through another is a reinterpretation, and no fault.
void AccessHistory::read(const TensorUse& use, Span& span) {
  std::erase_if(span.reads, [&](const TensorUse& reader) {
    return reader.tick.core == use.tick.core && reader.tick.pipe == use.tick.pipe;
  });
  span.reads.push_back(use);
  if (span.displaced != use.tensor || span.write->tensor == use.tensor) {
    return;
  }
  findings_.add({use.tick.core, use.statement->line},
                {.check = Check::CubeOverlap,
                 .subject = "tensors",
                 .message = fmt::format("{} reads '{}' in {}, where line {} has since written '{}', which overlaps it.",
                                        specOf(*use.statement->op).name, declared(use.tensor).name,
                                        name(declared(use.tensor).space), span.write->statement->line,
                                        declared(span.write->tensor).name),
                 .advice = "Move one of the tensors. An offset counts bytes, and a matrix is padded to whole fractals.",
                 .severity = Severity::Warning,
                 .blame = Blame::Caller});
}

void AccessHistory::requireOrdered(const TensorUse& earlier, const TensorUse& use, const PipeClock& before) {
  const bool sameCore = earlier.tick.core == use.tick.core;
  // A program written as `both` cannot say which part of a tensor in GM is each core's own.
  const bool twins =
      program_.sameOnBoth && !sameCore && earlier.tick.core != CoreId::Aic && use.tick.core != CoreId::Aic;
  if (before.includes(earlier.tick) || twins ||
      (use.handshake != TensorUse::Handshake::None && use.handshake == earlier.handshake)) {
    return;
  }
  const auto who = [&](const TensorUse& one) {
    const std::string_view call = specOf(*one.statement->op).name;
    return sameCore ? fmt::format("{} ({})", call, name(one.tick.pipe))
                    : fmt::format("{}'s {}", name(one.tick.core), call);
  };
  const CubeTensor& tensor = declared(use.tensor);
  findings_.add(
      {use.tick.core, use.statement->line},
      {.check = Check::CubeRace,
       .subject = Subject(fmt::format("{} {}", use.writes ? "write of" : "read of", name(tensor.space))),
       .message = fmt::format("{} {} '{}' while {} on line {} may still be {} it.", who(use),
                              use.writes ? "overwrites" : "reads", tensor.name, who(earlier), earlier.statement->line,
                              earlier.writes ? "writing" : "reading"),
       .advice = sameCore ? fmt::format("Put SetFlag and WaitFlag with HardEvent::{} between them.",
                                        name(PipeEvent{earlier.tick.pipe, use.tick.pipe}))
                          : "Order the two with CrossCoreSetFlag, on the pipe of the first, and CrossCoreWaitFlag.",
       .blame = Blame::Caller});
}

}  // namespace kfcheck
