#include <fmt/format.h>

#include <algorithm>

#include "harness/scenario/cube_program.h"
#include "harness/scenario/text/scenario_printer.h"

namespace kfcheck {
namespace {

/// padList is written whole, or not at all.
std::string printGroup(const CubeStatement& call, size_t group, std::span<const std::string> indices) {
  const CubeStructSpec& spec = specOf(specOf(*call.op).structs[group]);
  std::vector<std::string> fields;
  std::vector<std::string> pads;
  for (const CubeArgument& argument : call.arguments) {
    if (argument.group != group) {
      continue;
    }
    const std::string_view field = spec.fields[argument.field].name;
    const std::string value =
        argument.real ? fmt::format("{:#}", *argument.real) : printExpression(argument.value, indices);
    if (field.starts_with("padList")) {
      pads.resize(4, "0");
      pads[argument.field - *spec.find("padList[0]")] = value;
    } else {
      fields.push_back(fmt::format("{}={}", field, value));
    }
  }
  if (!pads.empty()) {
    fields.push_back(fmt::format("padList={{{}}}", fmt::join(pads, ", ")));
  }
  const std::string text = fmt::format("{}", fmt::join(fields, ", "));
  const CubeStruct kind = specOf(*call.op).structs[group];
  const bool loose = spec.name.empty() || kind == CubeStruct::Resets || kind == CubeStruct::Fixpipe;
  return loose ? text : fmt::format("{}{{{}}}", spec.name, text);
}

void printCubeBlock(const CubeProgram& program, const std::vector<CubeStatement>& block,
                    std::vector<std::string> indices, const std::string& indent, std::vector<PrintedLine>& out) {
  for (const CubeStatement& statement : block) {
    if (statement.sync) {
      out.push_back({statement.line, indent + printSync(*statement.sync, indices)});
      continue;
    }
    if (statement.isLoop()) {
      const std::string to = printExpression(statement.to, indices);
      std::vector<std::string> inner = indices;
      if (statement.indexName.empty()) {
        out.push_back({statement.line, fmt::format("{}repeat {} {{", indent, to)});
      } else {
        out.push_back({statement.line, fmt::format("{}for {} in {}..{} {{", indent, statement.indexName,
                                                   printExpression(statement.from, indices), to)});
        inner.push_back(statement.indexName);
      }
      printCubeBlock(program, statement.body, std::move(inner), indent + "    ", out);
      out.push_back({out.back().line + 1, indent + "}"});
      continue;
    }
    std::vector<std::string> parts;
    for (const TensorArgument& argument : statement.tensors) {
      const std::string& name = program.tensors[ordinal(argument.tensor)].name;
      parts.push_back(
          argument.offset == Expr{} ? name : fmt::format("{}[{}]", name, printExpression(argument.offset, indices)));
    }
    for (size_t group = 0; group < specOf(*statement.op).structs.size(); ++group) {
      parts.push_back(printGroup(statement, group, indices));
    }
    std::erase(parts, "");
    out.push_back(
        {statement.line, fmt::format("{}{}({})", indent, specOf(*statement.op).name, fmt::join(parts, ", "))});
  }
}

}  // namespace

std::string printSync(const SyncStatement& sync, std::span<const std::string> indices) {
  const std::string_view call = name(sync.kind);
  const std::string id = printExpression(sync.id, indices);
  switch (sync.kind) {
    case SyncStatement::Kind::PipeBarrier:
      return fmt::format("{}<{}>()", call, name(sync.pipe));
    case SyncStatement::Kind::SetFlag:
    case SyncStatement::Kind::WaitFlag:
      return fmt::format("{}<HardEvent::{}>({})", call, name(sync.event), id);
    case SyncStatement::Kind::CrossCoreSetFlag:
    case SyncStatement::Kind::CrossCoreWaitFlag:
      break;
    case SyncStatement::Kind::SyncAll:
      return fmt::format("{}{}()", call, sync.mode == FlagMode::CubeAndVectorCores ? "<false>" : "");
  }
  const std::string pipe = sync.pipe == CorePipe::All ? "" : fmt::format(", {}", name(sync.pipe));
  return fmt::format("{}<{}{}>({})", call, ordinal(sync.mode), pipe, id);
}

std::vector<PrintedLine> cubeStatementsUpTo(const CubeProgram& program, int line, size_t most) {
  CoreId owner = CoreId::Aic;
  for (const CoreId core : kVectorCores) {
    forEachStatement(program.of(core),
                     [&](const CubeStatement& statement) { owner = statement.line == line ? core : owner; });
  }
  std::vector<PrintedLine> lines;
  printCubeBlock(program, program.of(owner), {}, "", lines);
  std::erase_if(lines, [&](const PrintedLine& printed) { return printed.line > line; });
  lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(std::min(most, lines.size())));
  return lines;
}

std::string printCubePrograms(const CubeProgram& program) {
  std::string out;
  for (const CoreId core : {CoreId::Aic, CoreId::Aiv0, CoreId::Aiv1}) {
    if ((core != CoreId::Aic && program.of(core).empty()) || (core == CoreId::Aiv1 && program.sameOnBoth)) {
      continue;
    }
    std::vector<PrintedLine> lines;
    printCubeBlock(program, program.of(core), {}, "", lines);
    out += fmt::format("{} = \"\"\"\n", core == CoreId::Aiv0 && program.sameOnBoth ? "both" : name(core));
    for (const PrintedLine& printed : lines) {
      out += printed.text + "\n";
    }
    out += "\"\"\"\n";
  }
  return out;
}

}  // namespace kfcheck
