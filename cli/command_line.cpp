#include "cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <sstream>

#include "cli/commands.h"
#include "cli/manual.h"
#include "harness/support/input_error.h"
#include "harness/support/process.h"
#include "harness/support/streams.h"

namespace kfcheck {
namespace {

std::string requirePath(const char* flag, const std::string& given) {
  if (given.empty()) {
    throw InputError(fmt::format("{} needs a path, and got an empty one", flag));
  }
  return given;
}

template <class Value>
Value requireWord(std::string_view kind, const std::string& given) {
  const std::optional<Value> value = lookUp<Value>(given);
  if (!value) {
    throw InputError(fmt::format("--{}: {}", kind, unknownWord(kind, given, spellings(words(Value{})))));
  }
  return *value;
}

EngineKind requireEngine(const std::string& given) {
  if (!equalIgnoringCase(given, "own") && !equalIgnoringCase(given, "release")) {
    throw InputError("--engine: " + unknownWord("engine", given, {"own", "release"}));
  }
  return equalIgnoringCase(given, "own") ? EngineKind::Own : EngineKind::Release;
}

/// A command's options, in the groups that commands share.
class CommandLine {
 public:
  CommandLine(CLI::App& program, Options& options, const char* name, const char* purpose, const char* examples,
              CommandHandler handler, CommandHandler& chosen)
      : app_(*program.add_subcommand(name, purpose)), options_(options) {
    app_.footer(std::string("Examples:\n") + examples);
    app_.callback([&options, &chosen, name, handler] {
      options.command = name;
      chosen = handler;
    });
    text("--seed", "N", "Seed of the test data and the search (default 1)", [&options](const std::string& given) {
      const std::optional<int64_t> seed = parseInteger(given);
      if (!seed) {
        throw InputError(fmt::format("--seed: '{}' is not a whole number", given));
      }
      options.seed = static_cast<uint64_t>(*seed);
    });
    outputFile("--json", options.reports.json, "Write a JSON report; - is standard output");
    outputFile("--junit", options.reports.junit, "Write a JUnit XML report");
    outputFile("--sarif", options.reports.sarif, "Write a SARIF report, for code scanning");
    if (handler != checksCommand) {
      outputFile("--markdown", options.reports.markdown, "Write a summary for a pull request");
    }
  }

  CLI::App& app() { return app_; }

  CLI::Option* path(const char* flag, std::filesystem::path& into, const char* type, const char* help) {
    return text(flag, type, help, [&into, flag](const std::string& given) { into = requirePath(flag, given); });
  }

  template <class Path>
  CLI::Option* outputFile(const char* flag, Path& into, const char* help) {
    return text(flag, "FILE", help, [&into, flag](const std::string& given) {
      // These would lead to standard error, where guardStreams() sends all that is merely printed.
      const bool isStandardOutput = given == "/dev/stdout" || given == "/dev/fd/1" || given == "/proc/self/fd/1";
      into = isStandardOutput ? std::string(kStandardOutput) : requirePath(flag, given);
    });
  }

  CommandLine& withTarget() {
    TargetOptions& target = options_.target;
    path("--headers", target.headers, "DIR", "Test the headers or the release in DIR, not the model");
    path("--queue-header", target.queueHeader, "FILE", "Test this kfc_comm_gm.h");
    path("--service-header", target.serviceHeader, "FILE", "Test this matmul_server.h");
    text("--engine", "own|release", "Whose engine computes for a release (default own)",
         [&target](const std::string& given) { target.engine = requireEngine(given); });
    const auto define = [&target](const std::vector<std::string>& settings) {
      for (const std::string& setting : settings) {
        parseDefine(setting, target.defines);
      }
    };
    app_.add_option_function<std::vector<std::string>>("-D", define, "A build setting, such as MAX_MSG_COUNT=8")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    return *this;
  }

  CommandLine& withOut() {
    path("--out", options_.out, "DIR", "Where reproducers go (default kfcheck-out)");
    return *this;
  }

  CommandLine& withTriage() {
    path("--against", options_.against, "DIR", "The headers before the change; what they give too is known");
    path("--baseline", options_.baseline, "FILE", "Findings that are accepted as known");
    outputFile("--write-baseline", options_.writeBaseline, "Save this run's findings as a baseline");
    withOut();
    app_.add_flag("--fail-fast", options_.failFast, "Stop at the first new error");
    app_.add_flag("--strict", options_.strict, "Count warnings as errors");
    app_.add_flag("--show-known", options_.showKnown, "List the known findings, instead of counting them");
    return *this;
  }

  CommandLine& withChip(const char* help = "Search on this chip alone (default: all that the target has)") {
    text("--chip", "2201|3510", help,
         [&target = options_.target](const std::string& given) { target.chip = requireWord<Chip>("chip", given); });
    text("--transport", "gm|ssbuf", "Search on this transport alone (default: all that the target has)",
         [&target = options_.target](const std::string& given) {
           target.transport = requireWord<TransportKind>("transport", given);
         });
    return *this;
  }

  CommandLine& withCoverage() {
    outputFile("--coverage", options_.reports.coverage, "Write the line coverage of the code under test, as lcov");
    return *this;
  }

  CommandLine& withBudget() {
    text("--time", "TIME", "Search for this long, such as 90, 10m or 8h",
         [&options = options_](const std::string& given) { options.time = parseDuration(given); });
    app_.add_option("--jobs,-j", options_.jobs, "Workers (default: all processors)")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    return *this;
  }

  CommandLine& withClient() {
    text(
        "--client", "intended|shipped", "The client of generated scenarios (default intended)",
        [&options = options_](const std::string& given) { options.client = requireWord<ClientKind>("client", given); });
    return *this;
  }

  CommandLine& withSearch() { return withTarget().withTriage().withBudget().withChip().withCoverage().withClient(); }

 private:
  CLI::Option* text(const char* flag, const char* type, const char* help,
                    const std::function<void(const std::string&)>& take) {
    return app_.add_option_function<std::string>(flag, take, help)->type_name(type);
  }

  CLI::App& app_;
  Options& options_;
};

void addKernelOptions(CommandLine& command, Options& options) {
  command.withChip("The chip that a kernel's source is built for (default 2201)");
  command.app()
      .add_option("-I", options.includeFolders, "A folder with headers of a kernel's source")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command.app()
      .add_option("--golden", options.golden, "Compare a file that the kernel's program writes with one that is right")
      ->type_name("OUT=FILE")
      ->allow_extra_args(false);
  command.app()
      .add_option("--blocks", options.blocks, "Run only the first N blocks of a kernel")
      ->check(CLI::Range(1, UINT16_MAX).description(""))
      ->type_name("N");
}

void addExploreOptions(CommandLine& explore, Options& options) {
  explore.app().add_option("FILE", options.operands, "A scenario file")->required()->expected(1)->type_name("");
  explore.app()
      .add_option("--split-posts", options.splitPosts, "Let posts land in pieces of 64 or 32 bytes, in any order")
      ->check(CLI::IsMember({32, 64}).description(""))
      ->type_name("BYTES");
  explore.app()
      .add_option("--memory", options.memoryBytes, "Room for states, such as 500MB (default 2GB)")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE");
  explore.withOut();
  explore.app().add_flag("--fail-fast", options.failFast, "Stop at the first error");
}

void addCommands(CLI::App& program, Options& options, CommandHandler& chosen) {
  const auto command = [&](const char* name, const char* purpose, const char* examples, CommandHandler handler) {
    return CommandLine(program, options, name, purpose, examples, handler, chosen);
  };

  command("verify", "Check the model or headers: the corpus, the properties, the proofs and the fuzzers",
          "  kfcheck verify\n  kfcheck verify --headers new/ --against old/ --fail-fast", verifyCommand)
      .withSearch();

  CommandLine run =
      command("run", "Run scenarios or a kernel's source, and explain the outcome",
              "  kfcheck run my.toml\n  kfcheck run my.toml --html hang.html\n"
              "  kfcheck run my.toml --headers include/ --dump tensors/\n"
              "  kfcheck run my_kernel.asc --headers asc-devkit/ --chip 2201 --golden output.bin=golden.bin",
              runCommand)
          .withTarget()
          .withCoverage()
          .withClient();
  run.app()
      .add_option("FILE", options.operands, "Scenario files, inputs that a fuzzer saved, or a kernel's source")
      ->required()
      ->type_name("");
  run.app()
      .add_option("--schedules", options.schedules,
                  "Schedules to try if the file pins none (default: about a second's worth)")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->type_name("N");
  addKernelOptions(run, options);
  run.path("--dump", options.dump, "DIR", "Write every GM tensor's final contents as CORE.NAME.npy");
  run.outputFile("--trace", options.reports.trace, "Write a trace of one schedule, for Perfetto");
  run.outputFile("--html", options.reports.html, "Draw one schedule as a page that needs no other file");

  CommandLine fuzz = command("fuzz", "Run a fuzzing campaign",
                             "  kfcheck fuzz --headers include/ --time 8h --corpus corpus/ --baseline known.json\n  "
                             "kfcheck fuzz message --time 10m",
                             fuzzCommand)
                         .withSearch();
  fuzz.app()
      .add_option("FUZZER", options.operands, "scenario, variant, message, queue or cube (default: all)")
      ->type_name("");
  fuzz.path("--corpus", options.corpus, "DIR", "The inputs that are kept between campaigns");

  CommandLine minimize = command("minimize", "Write the smallest scenario with the same finding",
                                 "  kfcheck minimize hang.toml -o small.toml", minimizeCommand)
                             .withTarget()
                             .withClient();
  minimize.app()
      .add_option("FILE", options.operands, "A scenario, an input that a fuzzer saved, or a kernel's source")
      ->required()
      ->expected(1)
      ->type_name("");
  addKernelOptions(minimize, options);
  minimize.outputFile("-o,--output", options.output, "Where to write it; - is standard output")->required();

  CommandLine prove =
      command("prove", "Prove the offset and size arithmetic with Z3",
              "  kfcheck prove --headers new/ --against old/\n  kfcheck prove ring nbatch.offsets", proveCommand)
          .withTarget()
          .withTriage();
  prove.app().add_option("NAME", options.operands, "Obligations, or families such as ring")->type_name("");
  prove.app().add_flag("--all", options.sweep, "Also sweep ring sizes, types and layouts");
  prove.app().add_flag("--audit", options.audit, "Put to Z3 also what the prover settles without it");
  prove.path("--smt2", options.smt2, "DIR", "Write the queries as SMT-LIB files");

  CommandLine explore = command("explore", "Try every schedule of one scenario",
                                "  kfcheck explore my.toml --headers include/ -D MAX_MSG_COUNT=8\n"
                                "  kfcheck explore my.toml --split-posts 64",
                                exploreCommand)
                            .withTarget()
                            .withBudget();
  addExploreOptions(explore, options);

  CommandLine checks = command("checks", "List the checks, or explain one",
                               "  kfcheck checks\n  kfcheck checks contract.C13", checksCommand);
  checks.app().add_option("ID", options.operands, "A check, or a family such as cache")->expected(0, 1)->type_name("");
  checks.app().add_flag("--markdown", options.markdown, "Print tables in Markdown");
}

CommandHelp helpOf(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description(), command.get_footer()};
  for (const CLI::Option* option : command.get_options()) {
    std::vector<std::string> flags;
    for (const std::string& letter : option->get_snames()) {
      flags.push_back("-" + letter);
    }
    for (const std::string& word : option->get_lnames()) {
      flags.push_back("--" + word);
    }
    const std::string value =
        flags.empty() ? option->get_name() : (option->get_expected_max() == 0 ? "" : option->get_type_name());
    if (!option->get_group().empty()) {
      help.options.push_back({flags, value, option->get_description()});
    }
  }
  for (const CLI::App* each : command.get_subcommands([](const CLI::App* app) { return !app->get_group().empty(); })) {
    help.commands.push_back(helpOf(*each));
  }
  return help;
}

}  // namespace

Invocation parseCommandLine(int argc, char** argv) {
  CLI::App program(
      "Verifies and fuzzes KFC, the protocol by which Ascend vector cores ask the cube core for matrix products.",
      "kfcheck");
  program.set_version_flag("--version", "kfcheck " KFCHECK_VERSION);
  program.require_subcommand(0, 1);
  const CLI::Option* manual = program.add_flag("--man-page")->description("Print the manual page and exit");
  const CLI::Option* completion =
      program.add_flag("--bash-completion")->description("Print the completion script and exit");
  program.footer(
      "Examples:\n  kfcheck run my.toml\n  kfcheck verify --headers new/ --against old/\n"
      "  kfcheck fuzz --headers include/ --time 8h\n\n"
      "Exit status: 0 no new error, 1 a new error, 2 bad usage or input, 3 undecided or a fault in kfcheck.");
  Invocation invocation;
  invocation.options.jobs = processorCount();
  addCommands(program, invocation.options, invocation.command);
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    std::ostringstream complaint;
    program.exit(error, help, complaint);
    return {.answer = help.str(), .complaint = complaint.str()};
  }
  if (*manual || *completion) {
    return {.answer = *manual ? manPage(helpOf(program)) : bashCompletion(helpOf(program))};
  }
  if (invocation.command == nullptr) {
    invocation.complaint = program.help();
  }
  return invocation;
}

}  // namespace kfcheck
