#include "cli/manual.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "harness/checks/catalogue.h"

namespace kfcheck {
namespace {

std::string roff(std::string_view text) {
  std::string result = text.starts_with('.') || text.starts_with('\'') ? "\\&" : "";
  for (const char letter : text) {
    result += letter == '-' ? "\\-" : (letter == '\\' ? "\\e" : std::string(1, letter));
  }
  return result;
}

std::string roffOptions(const CommandHelp& command) {
  std::string page;
  for (const OptionHelp& option : command.options) {
    page +=
        fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(fmt::format("{}", fmt::join(option.flags, ", "))),
                    option.flags.empty() || option.value.empty() ? "" : " ", roff(option.value), roff(option.meaning));
  }
  std::istringstream footer(command.footer);
  for (std::string line; std::getline(footer, line);) {
    if (!line.empty()) {
      page += line.starts_with(' ') ? fmt::format(".EX\n{}\n.EE\n", roff(line)) : fmt::format(".PP\n{}\n", roff(line));
    }
  }
  return page;
}

/// The arguments of compgen for a kind of value. Empty if nothing can be offered.
std::string offersFor(const std::string& value) {
  if (value == "ID") {
    std::vector<std::string_view> ids;
    for (const CheckInfo& check : allChecks()) {
      ids.push_back(check.id);
    }
    return fmt::format("-W '{}'", fmt::join(ids, " "));
  }
  if (value.find('|') != std::string::npos) {
    std::string choices = value;
    std::replace(choices.begin(), choices.end(), '|', ' ');
    return fmt::format("-W '{}'", choices);
  }
  return value == "DIR" ? "-d" : (value == "FILE" || value == "OUT" ? "-f" : "");
}

std::string completionCase(const CommandHelp& command, std::string_view pattern) {
  std::vector<std::string> flags;
  std::vector<std::string> commands;
  std::string values;
  for (const CommandHelp& each : command.commands) {
    commands.push_back(each.name);
  }
  std::string operands = commands.empty() ? "" : fmt::format("-W '{}'", fmt::join(commands, " "));
  for (const OptionHelp& option : command.options) {
    flags.insert(flags.end(), option.flags.begin(), option.flags.end());
    if (option.flags.empty()) {
      operands = offersFor(option.value);
    } else if (!option.value.empty()) {
      values += fmt::format("        {}) offer=({}) ;;\n", fmt::join(option.flags, " | "), offersFor(option.value));
    }
  }
  return fmt::format(
      "    {})\n      case $previous in\n{}        *) if [[ $word == -* ]]; then offer=(-W '{}'); else offer=({}); fi "
      ";;\n"
      "      esac ;;\n",
      pattern, values, fmt::join(flags, " "), operands);
}

}  // namespace

std::string manPage(const CommandHelp& program) {
  std::string page = fmt::format(R"(.TH KFCHECK 1 "" "kfcheck {}" "User Commands"
.SH NAME
kfcheck \- verify and fuzz the KFC protocol of Ascend chips
.SH SYNOPSIS
\fBkfcheck\fR \fICOMMAND\fR [\fIOPTION\fR...] [\fIOPERAND\fR...]
.SH DESCRIPTION
{}
{}.SH COMMANDS
)",
                                 KFCHECK_VERSION, roff(program.purpose), roffOptions(program));
  for (const CommandHelp& command : program.commands) {
    page += fmt::format(".SS kfcheck {}\n{}.\n{}", command.name, roff(command.purpose), roffOptions(command));
  }
  return page + R"(.SH ENVIRONMENT
.TP
.B KFCHECK_CXX
The clang that compiles headers. Compiling a header runs its code.
.TP
.B KFCHECK_CXXFLAGS
More flags for it.
.TP
.B XDG_CACHE_HOME
Compiled headers are kept in its folder kfcheck, which may be deleted. The default is ~/.cache.
.TP
.B NO_COLOR
Any value but an empty one turns colour off.
.SH SEE ALSO
The manual in share/doc/kfcheck, below the prefix of the installation.
)";
}

std::string bashCompletion(const CommandHelp& program) {
  std::string cases;
  for (const CommandHelp& command : program.commands) {
    cases += completionCase(command, command.name);
  }
  return fmt::format(R"(# shellcheck shell=bash
# Written by kfcheck --bash-completion.
_kfcheck() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command='' offer=()
  ((COMP_CWORD > 1)) && command=${{COMP_WORDS[1]}}
  case $command in
{}{}  esac
  COMPREPLY=()
  ((${{#offer[@]}})) || return 0
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$word")
}}
complete -o filenames -F _kfcheck kfcheck
)",
                     cases, completionCase(program, "*"));
}

}  // namespace kfcheck
