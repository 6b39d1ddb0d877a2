#include "harness/foreign/release/release_sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "harness/foreign/includes.h"
#include "harness/foreign/release/generated_headers.h"
#include "harness/support/not_modelled.h"

namespace kfcheck {
namespace {

namespace fs = std::filesystem;

/// Those of a source checkout, and those of an installed toolkit.
constexpr std::array kIncludeFolders{
    "",     "include",   "include/basic_api",   "include/adv_api", "include/utils", "impl/basic_api",   "impl/utils",
    "impl", "basic_api", "basic_api/interface", "basic_api/impl",  "highlevel_api", "highlevel_api/lib"};
constexpr std::string_view kEngineHeader = "matmul.h";
constexpr std::string_view kPolicyHeader = "matmul_policy.h";
constexpr std::string_view kDumpHeader = "asc_aicore_dump_impl.h";

std::string adapterInclude(std::string_view name) {
  return fmt::format("#include \"harness/foreign/release/adapters/{}\"\n", name);
}

/// The layer keeps some of its logic among the matmul library's utilities, such as the offsets of an N-batch.
bool isUnderTest(std::string_view name) {
  const fs::path path = name;
  const bool isUtility = name.find("matmul/") != std::string_view::npos && name.ends_with("matmul_utils.h");
  return name.starts_with("root-") && (Release::isProtocolFile(path) || isUtility);
}

}  // namespace

ReleaseSources::ReleaseSources(const Release& release, std::span<const EmbeddedFile> support)
    : release_(release), cache_(makeView(), support) {}

ReleaseSources::ReleaseSources(const Release& release, ReleaseHardware hardware)
    : release_(release),
      vectorUnit_(&hardware.vectorUnit),
      cubeUnit_(hardware.cubeUnit),
      cache_(makeView(), hardware.vectorUnit.headers()) {}

std::string ReleaseSources::nameOf(std::string_view file) const {
  const std::optional<fs::path> path = release_.file(file);
  if (!path) {
    throw NotModelled(fmt::format("{} has no {}; {}.", release_.root().string(), file, Release::kKnownReleases));
  }
  return SourceView::nameIn(0, *path);
}

std::string ReleaseSources::include(std::string_view file) const {
  return fmt::format("#include \"{}\"\n", nameOf(file));
}

// The configuration, the tiling and the types stay the release's own.
std::string ReleaseSources::inPlaceOfEngine() const {
  std::string text = "#pragma once\n";
  for (const std::string& included : includedNames(release_.read(*release_.file(kEngineHeader)))) {
    if (fs::path(included).filename().string().find("matmul_impl") == std::string::npos) {
      text += fmt::format("#include \"{}\"\n", included);
    }
  }
  return text + include("matmul_utils.h") + adapterInclude("engine.h");
}

SourceView ReleaseSources::makeView() const {
  SourceView view{.roots = {release_.root()}, .isUnderTest = isUnderTest, .defersUnknownCalls = true};
  if (cubeUnit_ != nullptr) {
    view.isUnderTest = [](std::string_view name) {
      return isUnderTest(name) || (name.starts_with("root-") && Release::isEngineFile(name));
    };
    view.texts["generated/engine_intrinsics.h"] = cubeUnit_->intrinsics();
  } else {
    view.texts[nameOf(kPolicyHeader)] = adapterInclude("policy.h");
    const std::string engine = nameOf(kEngineHeader);
    view.texts[engine] = inPlaceOfEngine();
  }
  if (vectorUnit_ != nullptr) {
    view.texts["generated/vector_intrinsics.h"] = vectorUnit_->intrinsics();
  }
  view.texts["generated/builtins.h"] = declareBuiltins(release_);
  if (!release_.file("kernel_tiling.h")) {
    view.texts["generated/kernel_tiling/kernel_tiling.h"] = declareTiling(release_);
  }
  std::map<fs::path, std::vector<fs::path>> byName;
  for (const fs::path& file : release_.files()) {
    byName[file.filename()].push_back(file);
    // The SIMT API is another language, of which the basic API's own headers include a little.
    if (file.string().find("simt") != std::string::npos && file.string().find("basic_api/") == std::string::npos) {
      view.texts[SourceView::nameIn(0, file)] = "";
    } else if (file.filename() == kDumpHeader) {
      view.texts[SourceView::nameIn(0, file)] = adapterInclude("dump.h");
    }
  }
  // A new file can take an include away from another only if it has the same name.
  for (const auto& [name, files] : byName) {
    for (const fs::path& file : files.size() > 1 ? files : std::vector<fs::path>()) {
      view.layout += file.string() + "\n";
    }
  }
  return view;
}

std::vector<std::string> ReleaseSources::stoodIn() const {
  std::vector<std::string> names;
  if (cubeUnit_ == nullptr) {
    names = {std::string(kEngineHeader), std::string(kPolicyHeader)};
  }
  if (release_.file(kDumpHeader)) {
    names.emplace_back(kDumpHeader);
  }
  if (!release_.file("kernel_tiling.h")) {
    names.emplace_back("kernel_tiling.h");
  }
  return names;
}

CompileCache::Unit ReleaseSources::queuePrelude(const Build& build, Side side) const {
  const bool isOlder = build.chip == Chip::Ascend2201;
  const std::string_view core = side == Side::Cube ? "CUBE" : "VEC";
  // Chip 3510 was called 3101 until March 2026.
  const bool hasOldNumber =
      !isOlder && release_.read(*release_.file("matmul_intf.h")).find("3101") != std::string::npos;
  const std::string_view number = hasOldNumber ? "3101" : profile(build.chip).name;
  CompileCache::Unit unit{adapterInclude("prelude.h"), buildFlags(build), {"generated"}};
  unit.flags.insert(
      unit.flags.end(),
      {fmt::format("-D__NPU_ARCH__={}", number), fmt::format("-D__DAV_{}__", core),
       fmt::format("-D__DAV_{}__", isOlder ? "C220" : "C310"),
       fmt::format("-D__DAV_{}_{}__", isOlder ? "C220" : "C310", core), "-Wno-non-pod-varargs", "-Wno-c++11-narrowing",
       // Most of the basic API is templates that nothing instantiates, and that only the device compiler could parse.
       "-fdelayed-template-parsing", "-Xclang", "-fnative-half-type", "-Xclang",
       KFCHECK_LLVM_RELEASE < 16 ? "-fallow-half-arguments-and-returns" : "-fnative-half-arguments-and-returns"});
  if (cubeUnit_ != nullptr ||
      (vectorUnit_ != nullptr && side == Side::Vector && build.transport == TransportKind::Ssbuf)) {
    // Every intrinsic has a result here, and the basic API returns some from functions that have none.
    unit.flags.insert(unit.flags.end(),
                      {cubeUnit_ != nullptr ? "-DKFCHECK_RELEASE_ENGINE" : "-DKFCHECK_VECTOR_UNIT", "-Wno-everything"});
  }
  // The adapter has the later spelling of two names.
  if (release_.read(release_.queues().at(build.chip)).find("MsgUBAvalied") != std::string::npos) {
    unit.flags.insert(unit.flags.end(), {"-DMsgUBAvailable=MsgUBAvalied", "-DGetUBAvailableAddr=GetUBAvaliedAddr"});
  }
  for (const char* folder : kIncludeFolders) {
    if (fs::is_directory(release_.root() / folder)) {
      unit.folders.push_back(SourceView::nameIn(0, folder));
    }
  }
  return unit;
}

CompileCache::Unit ReleaseSources::matmulPrelude(const Build& build, Side side) const {
  CompileCache::Unit unit = queuePrelude(build, side);
  unit.source += include("matmul_intf.h");
  unit.blanked = {nameOf(side == Side::Cube ? "matmul_client.h" : "matmul_server_aux.h")};
  return unit;
}

CompileCache::Unit ReleaseSources::kernelModule(const Build& build, Side side) const {
  CompileCache::Unit unit = queuePrelude(build, side);
  if (build.transport == TransportKind::Ssbuf) {
    // Its registration sets up a queue of the engine's.
    unit.source += include(kEngineHeader);
  }
  unit.source += include("kfc_register_obj.h") + include("kernel_kfc.h") + adapterInclude("kernel_adapter.h");
  unit.blanked = {nameOf("matmul_client.h"), nameOf("matmul_server_aux.h")};
  unit.isModule = true;
  return unit;
}

CompileCache::Unit ReleaseSources::objectModule(const InstanceBatch& batch, Side side) const {
  CompileCache::Unit unit = matmulPrelude(batch.build, side);
  if (std::any_of(batch.signatures.begin(), batch.signatures.end(), std::mem_fn(&Signature::isScaled))) {
    unit.flags.emplace_back("-DKFCHECK_SCALES");
  }
  unit.source +=
      adapterInclude(side == Side::Cube ? "service_adapter.h" : "client_adapter.h") +
      describeInstances(batch, "kfcheck::table::Object", "AscendC::kfcheck_adapter::describe", ConfigFields::All);
  unit.isModule = true;
  return unit;
}

std::string firstErrorOf(const CompileCache::Result& result) {
  const std::string& text = result.diagnostics;
  const size_t error = std::min(text.find("error: "), text.size());
  const size_t lineStart = text.rfind('\n', error) + 1;
  return text.substr(lineStart, text.find('\n', error) - lineStart);
}

void ReleaseSources::failToCompile(const CompileCache::Result& result) const {
  const std::string first = firstErrorOf(result);
  if (cubeUnit_ != nullptr) {
    (void)cache_.blameFailure(result);
    throw NotModelled(
        fmt::format("kfcheck cannot compile the engine of {} on this host; {}. The compiler stopped at {}",
                    release_.root().string(), Release::kKnownReleases, first));
  }
  // An error that names a stand-in says what the stand-in lacks, wherever it is.
  const auto names = [&](std::string_view word) {
    return first.find(word, first.find("error: ")) != std::string::npos;
  };
  if (!names("kfcheck_adapter") && !names("MatmulImpl") && !names("EngineFacade") && !names("MatmulPolicy") &&
      !names("GlobalCache")) {
    (void)cache_.blameFailure(result);
  }
  throw NotModelled(fmt::format(
      "kfcheck cannot compile the KFC layer of {} on this host. It looks for the registration, dispatcher, client and "
      "services that its stand-ins fit, over a basic API that clang can parse; {}. The compiler stopped at {}",
      release_.root().string(), Release::kKnownReleases, first));
}

}  // namespace kfcheck
