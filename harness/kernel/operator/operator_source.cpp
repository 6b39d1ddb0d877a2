#include "harness/kernel/operator/operator_source.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>

#include "harness/kernel/operator/source_scans.h"

namespace kfcheck::kernel {
namespace {

/// The values of buffers and fields are not in the text, so that new ones need no new build.
class WrapperWriter {
 public:
  explicit WrapperWriter(const OperatorDescription& description) : description_(description) {
    for (const std::span<const OperatorArgument> parameter : parametersOf(description)) {
      const OperatorArgument& first = parameter.front();
      const std::string name = "parameter" + std::to_string(declared_.size());
      const bool isNumber = first.kind == OperatorArgument::Kind::Number;
      add("uint64_t " + name,
          isNumber ? fmt::format("kfcheck::device::copyOf<{}>(&{})", first.element->cppName, name)
                   : fmt::format("kfcheck::device::AnyPointer{{{}}}", name),
          fmt::format("kfcheck::hook::operatorParameter({})", declared_.size()));
    }
    if (description.workspaceBytes) {
      add("__kfc_workspace__ uint8_t* workspace", "kfcheck::device::AnyPointer{(uint64_t)workspace}",
          "kfcheck::hook::operatorWorkspace()");
    }
    if (description.tiling && description.tiling->structName) {
      add("uint8_t* tiling", "kfcheck::device::TilingArgument<KfcheckTiling>{{(uint64_t)tiling}}",
          "kfcheck::hook::uploadOperatorTiling(&tiling, sizeof tiling)");
    } else if (description.tiling) {
      add("uint8_t* tiling", "kfcheck::device::AnyPointer{(uint64_t)tiling}",
          "kfcheck::hook::uploadOperatorTiling(nullptr, 0)");
    }
  }

  [[nodiscard]] std::string text() const {
    const std::optional<TextAtLine> tiling = description_.tiling ? description_.tiling->structName : std::nullopt;
    std::string text = "#pragma pop_macro(\"__global__\")\n";
    if (tiling) {
      text += at(tiling->line, fmt::format("using KfcheckTiling = {};", tiling->text));
    }
    const std::string task = description_.task.empty() ? "" : fmt::format("KFCHECK_TASK_TYPE({});", description_.task);
    text += fmt::format("namespace kfcheck_operator {{\n__global__ void {}({}) {{ {}\n", kernelName(),
                        fmt::join(declared_, ", "), task);
    text += at(description_.entry.line, fmt::format("::{}({});", description_.entry.text, fmt::join(passed_, ", ")));
    text += "}\n}\nint main() {\n";
    if (tiling) {
      text += "KfcheckTiling tiling{};\nkfcheck::hook::startOperatorTiling(&tiling, sizeof tiling);\n";
      size_t index = 0;
      for (const TilingField& field : description_.tiling->fields) {
        text += at(field.path.line,
                   fmt::format("kfcheck::device::setTilingField(tiling.{}, {});", field.path.text, index++));
      }
    }
    return text + fmt::format("kfcheck_operator::{}({});\nkfcheck::hook::launchOperator();\n}}\n", kernelName(),
                              fmt::join(made_, ", "));
  }

 private:
  void add(std::string declared, std::string passed, std::string made) {
    declared_.push_back(std::move(declared));
    passed_.push_back(std::move(passed));
    made_.push_back(std::move(made));
  }

  [[nodiscard]] std::string kernelName() const {
    const std::string name = description_.entry.text.substr(0, description_.entry.text.find('<'));
    return name.substr(name.rfind(':') + 1);
  }

  /// An error in the code is then one at that line of the operator's file.
  [[nodiscard]] std::string at(int line, const std::string& code) const {
    return lineDirective(description_.file, line) + code + "\n" + lineDirective("generated/operator", 1);
  }

  const OperatorDescription& description_;
  /// For each parameter: in the generated kernel, in its call of the entry, and in `main`.
  std::vector<std::string> declared_;
  std::vector<std::string> passed_;
  std::vector<std::string> made_;
};

Defines macrosOf(const OperatorDescription& description) {
  Defines macros = description.defines;
  macros.emplace("TILING_KEY_VAR", fmt::format("{}UL", description.tilingKey));
  for (const OperatorArgument& argument : description.arguments) {
    if (argument.element != nullptr && argument.kind != OperatorArgument::Kind::Number) {
      const std::string name = boost::to_upper_copy(argument.name);
      macros.emplace("DTYPE_" + name, argument.element->cppName);
      macros.emplace("ORIG_DTYPE_" + name, argument.element->macroName);
      macros.emplace("FORMAT_" + name, "FORMAT_" + argument.format);
    }
  }
  return macros;
}

/// The vendor's build includes the tiling's header before the kernel's source, which therefore need not.
std::string preambleOf(const OperatorDescription& description, bool hasRelease) {
  std::string text = "#define KFCHECK_OPERATOR\n#include \"harness/kernel/device/operator_support.h\"\n";
  if (hasRelease) {
    text += "#include \"kernel_tiling/kernel_tiling.h\"\n";
  } else {
    text += "#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))\n#define KERNEL_TASK_TYPE(key, type)\n";
  }
  if (const std::optional<OperatorTiling>& tiling = description.tiling) {
    text += tiling->definitions + lineDirective("generated/operator", 1);
    text += fmt::format("#define KFCHECK_TILING_STRUCT {}\n",
                        tiling->structName ? tiling->structName->text : "the_tiling_table_names_no_struct");
  }
  return text;
}

}  // namespace

std::vector<std::span<const OperatorArgument>> parametersOf(const OperatorDescription& description) {
  std::vector<std::span<const OperatorArgument>> parameters;
  for (const OperatorArgument& argument : description.arguments) {
    if (!parameters.empty() && parameters.back().front().name == argument.name) {
      parameters.back() = {parameters.back().data(), parameters.back().size() + 1};
    } else {
      parameters.emplace_back(&argument, 1);
    }
  }
  return parameters;
}

KernelSource operatorSource(const OperatorDescription& description, KernelSource given) {
  given.file = description.source;
  given.isOperator = true;
  given.includeFolders.insert(given.includeFolders.end(), description.includeFolders.begin(),
                              description.includeFolders.end());
  given.defines.merge(macrosOf(description));
  given.before = preambleOf(description, given.release.has_value());
  given.after = WrapperWriter(description).text();
  return given;
}

}  // namespace kfcheck::kernel
