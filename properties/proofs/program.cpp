#include "properties/proofs/program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <sstream>

#include <algorithm>
#include "harness/support/process.h"
#include "properties/proofs/execution/execution.h"

namespace kfcheck::proof {
namespace {

constexpr std::string_view kModelFolder = "kfcheck/model/";

CompileCache::Unit withFlags(CompileCache::Unit unit, std::initializer_list<const char*> flags) {
  unit.flags.insert(unit.flags.end(), {"-O0", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics"});
  unit.flags.insert(unit.flags.end(), flags.begin(), flags.end());
  return unit;
}

// Sanitizers see the undefined behaviour. The handlers are those of native.cpp, but for stray accesses.
CompileCache::Unit nativeUnit(CompileCache::Unit unit, bool watchesMemory) {
  unit.source += "#include \"properties/proofs/obligations/native.cpp\"\n";
  unit.flags.emplace_back("-ftrivial-auto-var-init=pattern");
  // Foreign code may name hooks that proofs lack. A path that calls one is undecided, and so is never replayed.
  unit.flags.insert(unit.flags.end(), {"-no-pie", "-Wl,--unresolved-symbols=ignore-in-object-files"});
  return watchesMemory ? withFlags(std::move(unit), {"-fsanitize=address"})
                       : withFlags(std::move(unit), {"-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift",
                                                     "-fno-sanitize-link-runtime"});
}

NativeRun parseNativeOutput(const std::string& output) {
  NativeRun run{"crashed", {}};
  std::istringstream records(output);
  for (std::string record; std::getline(records, record, '\0');) {
    const size_t equals = record.find('=');
    if (record.starts_with("outcome=")) {
      run.outcome = record.substr(equals + 1);
    } else if (equals != std::string::npos) {
      run.notes.emplace_back(record.substr(0, equals), record.substr(equals + 1));
    }
  }
  return run;
}

}  // namespace

CompileCache::Unit ObligationProgram::bitcodeUnit() const {
  return withFlags(unit_, {"-gline-tables-only", "-emit-llvm", "-c"});
}

IrModule ObligationProgram::read(const std::filesystem::path& bitcode) const {
  return readModule(bitcode, [&](const std::string& file) {
    return cache_->view().testedPath(file) || (blamesModel_ && file.starts_with(kModelFolder));
  });
}

SourceLocation ObligationProgram::locate(const CodePlace& place) const {
  if (cache_->view().testedPath(place.file)) {
    return {place.file, place.line, place.function};
  }
  const std::filesystem::path file = place.file;
  return {place.file.starts_with(kModelFolder) ? file.lexically_relative("kfcheck") : file.filename(), place.line,
          place.function};
}

NativeRun ObligationProgram::run(const std::string& obligation, const std::string& awaited,
                                 const NamedValues& inputs) const {
  const CompileCache::Result program =
      cache_->compile({nativeUnit(unit_, awaited == nameOf(Hazard::OutsideObject).native)}).front();
  if (program.output.empty()) {
    const std::string& log = program.diagnostics;
    const size_t error = std::min(log.find("error: "), log.size());
    return {"did not compile: " + log.substr(error, log.find('\n', error) - error), {}};
  }
  const TemporaryFolder folder("replay");
  Command command{{program.output, obligation, awaited}, folder.path() / "log"};
  for (const auto& [name, value] : inputs) {
    command.arguments.push_back(fmt::format("{}={}", name, value));
  }
  runCommands({command});
  const std::string output = readFile(command.log, INT64_MAX);
  // A sanitizer may have written before the first record.
  return parseNativeOutput(output.substr(std::min(output.find('\0'), output.size())));
}

}  // namespace kfcheck::proof
