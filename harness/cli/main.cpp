#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "harness/cli/commands.h"
#include "harness/headers/process.h"
#include "harness/scenario/input_error.h"

namespace kfcheck {
namespace {

constexpr int kBadInput = 2;
constexpr int kOwnFault = 3;

/// A command's options, in the groups that commands share.
class CommandLine {
 public:
  using Handler = int (*)(const Options&);

  CommandLine(CLI::App& program, Options& options, const char* name, const char* purpose, const char* examples,
              Handler handler, Handler& chosen)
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
    path("--json", options.reports.json, "FILE", "Write a JSON report; - is standard output");
  }

  CLI::App& app() { return app_; }

  template <class Path>
  CLI::Option* path(const char* flag, Path& into, const char* type, const char* help) {
    return text(flag, type, help, [&into, flag](const std::string& given) {
      if (given.empty()) {
        throw InputError(fmt::format("{} needs a path, and got an empty one", flag));
      }
      into = given;
    });
  }

  CommandLine& withTarget() {
    TargetOptions& target = options_.target;
    path("--headers", target.headers, "DIR", "Test the headers in or under DIR, not the model");
    path("--queue-header", target.queueHeader, "FILE", "Test this kfc_comm_gm.h");
    path("--service-header", target.serviceHeader, "FILE", "Test this matmul_server.h");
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

  CommandLine& withTriage() {
    path("--against", options_.against, "DIR", "The headers before the change; what they give too is known");
    path("--baseline", options_.baseline, "FILE", "Findings that are accepted as known");
    path("--write-baseline", options_.writeBaseline, "FILE", "Save this run's findings as a baseline");
    path("--out", options_.out, "DIR", "Where reproducers go (default kfcheck-out)");
    app_.add_flag("--fail-fast", options_.failFast, "Stop at the first new error");
    app_.add_flag("--strict", options_.strict, "Count warnings as errors");
    return *this;
  }

  CommandLine& withBudget() {
    text("--time", "TIME", "Search budget, such as 90, 10m or 8h",
         [&options = options_](const std::string& given) { options.time = parseDuration(given); });
    app_.add_option("--jobs,-j", options_.jobs, "Workers (default: all processors)")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    return *this;
  }

  CommandLine& withClient() {
    text("--client", "KIND", "The client of generated scenarios: intended (default) or shipped",
         [&options = options_](const std::string& given) {
           const std::optional<ClientKind> client = lookUp<ClientKind>(given);
           if (!client) {
             throw InputError("--client: " + unknownWord("client", given, spellings(words(ClientKind{}))));
           }
           options.client = *client;
         });
    return *this;
  }

 private:
  CLI::Option* text(const char* flag, const char* type, const char* help,
                    const std::function<void(const std::string&)>& take) {
    return app_.add_option_function<std::string>(flag, take, help)->type_name(type);
  }

  CLI::App& app_;
  Options& options_;
};

void addCommands(CLI::App& program, Options& options, CommandLine::Handler& chosen) {
  const auto command = [&](const char* name, const char* purpose, const char* examples, CommandLine::Handler handler) {
    return CommandLine(program, options, name, purpose, examples, handler, chosen);
  };

  CommandLine run =
      command("run", "Run scenarios, and explain the outcome",
              "  kfcheck run my.toml\n  kfcheck run my.toml --headers include/ --dump tensors/", runCommand)
          .withTarget();
  run.app().add_option("FILE", options.operands, "Scenario files")->required()->type_name("");
  run.app()
      .add_option("--schedules", options.schedules,
                  "Schedules to try if the file pins none (default: about a second's worth)")
      ->check(CLI::Range(1, INT32_MAX).description(""))
      ->type_name("N");
  run.path("--dump", options.dump, "DIR", "Write every GM tensor's final contents as CORE.NAME.npy");

  CommandLine checks = command("checks", "List the checks, or explain one",
                               "  kfcheck checks\n  kfcheck checks contract.C13", checksCommand);
  checks.app().add_option("ID", options.operands, "A check, or a family such as cache")->expected(0, 1)->type_name("");
  checks.app().add_flag("--markdown", options.markdown, "Print tables in Markdown");
}

int runProgram(int argc, char** argv) {
  CLI::App program(
      "Verifies and fuzzes KFC, the protocol by which Ascend vector cores ask the cube core for matrix products.",
      "kfcheck");
  program.set_version_flag("--version", "kfcheck " KFCHECK_VERSION);
  program.require_subcommand(0, 1);
  program.footer(
      "Exit status: 0 no new error, 1 a new error, 2 bad usage or input, 3 undecided or a fault in kfcheck.");
  Options options;
  options.jobs = processorCount();
  CommandLine::Handler chosen = nullptr;
  addCommands(program, options, chosen);
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : kBadInput;
  }
  if (chosen == nullptr) {
    fmt::print(stderr, "{}", program.help());
    return kBadInput;
  }
  return chosen(options);
}

}  // namespace
}  // namespace kfcheck

int main(int argc, char** argv) {
  try {
    return kfcheck::runProgram(argc, argv);
  } catch (const kfcheck::InputError& error) {
    fmt::print(stderr, "kfcheck: {}\n", error.what());
    return kfcheck::kBadInput;
  } catch (const std::exception& error) {
    fmt::print(stderr, "kfcheck: internal fault, not a finding: {}\n", error.what());
    return kfcheck::kOwnFault;
  }
}
