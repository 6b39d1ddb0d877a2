#include "harness/kernel/source/kernel_build.h"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "harness/foreign/includes.h"
#include "harness/kernel/source/generated_headers.h"
#include "harness/kernel/source/launch_syntax.h"
#include "harness/kernel/source/tiling_sources.h"
#include "harness/support/input_error.h"
#include "harness/support/not_modelled.h"

namespace kfcheck::kernel {
namespace {

namespace fs = std::filesystem;

/// The release is the first root of the view, if there is one. The kernel's folder and the include folders follow.
constexpr size_t kKernelRoot = 1;

/// Those of a source checkout, and those of an installed toolkit.
constexpr std::array kReleaseFolders{
    "",     "include",   "include/basic_api",   "include/adv_api", "include/utils", "impl/basic_api",   "impl/utils",
    "impl", "basic_api", "basic_api/interface", "basic_api/impl",  "highlevel_api", "highlevel_api/lib"};

std::string includeLine(std::string_view name) { return fmt::format("#include \"{}\"\n", name); }
std::string includeOwn(std::string_view name) { return includeLine(fmt::format("harness/kernel/device/{}", name)); }

/// Renames the release's Matmul, so that one which records its calls can take the name.
std::string withRecordedMatmul(const std::string& header) {
  return fmt::format("#pragma once\n#line 1\n{}\n{}",
                     std::regex_replace(header, std::regex(R"(\busing Matmul\b)"), "using ReleaseMatmul"),
                     includeOwn("recorded_matmul.h"));
}

class KernelBuilder {
 public:
  KernelBuilder(const KernelSource& source, std::span<const std::string> intrinsics) : source_(source) {
    view_.roots = {source.release ? source.release->root() : source.file.parent_path(), source.file.parent_path()};
    view_.roots.insert(view_.roots.end(), source.includeFolders.begin(), source.includeFolders.end());
    view_.defersUnknownCalls = true;
    view_.isUnderTest = [](std::string_view name) { return !name.starts_with("root-0/"); };
    readOwnFile(kKernelRoot, source.file.filename());
    view_.texts["generated/intrinsics.h"] = declareIntrinsics(intrinsics, source.release ? &*source.release : nullptr);
    if (source.release) {
      addRelease(*source.release);
    }
  }

  KernelBuild build(std::optional<uint32_t> mixNum) {
    KernelBuild build{.view = view_, .mixNum = mixNum.value_or(guessMixNum())};
    const CompileCache cache(view_, kernelSupportFiles());
    std::vector<CompileCache::Result> results = compileSides(cache, build.mixNum);
    std::for_each(results.rbegin(), results.rend(), [&](const auto& result) { requireCompiled(cache, result); });
    build.cube = std::move(results[0]);
    build.vector = std::move(results[1]);
    // These read none of the user's own files, so all kernels share them.
    view_.layout.clear();
    const CompileCache shared(view_, kernelSupportFiles());
    for (const CompileCache::Result& library : shared.compile(hostLibraries(build.vector))) {
      requireCompiled(shared, library);
      build.hostLibraries.push_back(library.output);
    }
    for (const std::string& name : build.vector.read) {
      const std::string normal = fs::path(name).lexically_normal();
      if (replaced_.contains(normal) || name.find("/stand_ins/") != std::string::npos) {
        build.stoodIn.insert(fs::path(name).filename());
      }
    }
    return build;
  }

 private:
  /// Follows the includes among the user's own files, since any of them may launch a kernel.
  void readOwnFile(size_t root, const fs::path& relative) {
    const std::string name = fs::path(SourceView::nameIn(root, relative)).lexically_normal();
    if (!ownNames_.insert(fs::weakly_canonical(fs::absolute(view_.roots[root] / relative))).second) {
      return;
    }
    const std::string text = readFile(view_.roots[root] / relative, INT64_MAX);
    ownTexts_.push_back(text);
    if (text.find("<<<") != std::string::npos) {
      view_.texts[name.starts_with("root-") ? name : SourceView::nameIn(root, relative)] = rewriteLaunches(text);
    }
    for (const std::string& included : includedNames(text)) {
      std::vector<std::pair<size_t, fs::path>> places{{root, relative.parent_path() / included}};
      for (size_t folder = kKernelRoot + 1; folder < view_.roots.size(); ++folder) {
        places.emplace_back(folder, included);
      }
      const auto found = std::find_if(places.begin(), places.end(), [&](const auto& place) {
        std::error_code ignored;
        return fs::is_regular_file(view_.roots[place.first] / place.second, ignored);
      });
      if (found != places.end()) {
        // A new file can take an include away from another.
        view_.layout += SourceView::nameIn(found->first, found->second) + "\n";
        readOwnFile(found->first, found->second);
      }
    }
  }

  void replace(const fs::path& file, std::string text) {
    replaced_.insert(SourceView::nameIn(0, file));
    view_.texts[SourceView::nameIn(0, file)] = std::move(text);
  }

  void addRelease(const Release& release) {
    if (!release.queues().contains(source_.chip)) {
      throw InputError(release.root().string(), 0,
                       fmt::format("this release has no chip {}", profile(source_.chip).name));
    }
    for (const fs::path& file : release.files()) {
      const std::string path = file.string();
      // The SIMT API is another language, of which the basic API's own headers include a little.
      // Nor has chip 2201 any use for the register API.
      const bool isSimt = path.find("simt") != std::string::npos && path.find("basic_api/") == std::string::npos;
      if (isSimt || (source_.chip == Chip::Ascend2201 && file.filename() == "kernel_reg_compute_intf.h")) {
        view_.texts[SourceView::nameIn(0, file)] = "";
      } else if (file.filename() == "asc_aicore_dump_impl.h" || file.filename() == "asc_aicore_printf_impl.h") {
        replace(file, includeOwn("printing.h"));
      } else if (file.filename() == "host_log.h") {
        replace(file, includeOwn("host_log.h"));
      } else if (path.ends_with("matmul/matmul_intf.h")) {
        view_.texts[SourceView::nameIn(0, file)] = withRecordedMatmul(release.read(file));
      }
      // An installed toolkit has the high-level API under lib/, and its host side under tiling/.
      if (constexpr std::string_view kHighLevel = "include/adv_api/"; path.starts_with(kHighLevel)) {
        for (const std::string_view folder : {"lib", "tiling"}) {
          installed_[fmt::format("{}/{}", folder, path.substr(kHighLevel.size()))] = SourceView::nameIn(0, file);
        }
      }
    }
    if (installed_.contains("lib/matmul/matmul_intf.h")) {
      installed_["lib/matmul_intf.h"] = installed_["lib/matmul/matmul_intf.h"];
    }
    if (installed_.contains("lib/matmul/tiling.h")) {
      installed_["lib/matrix/matmul/tiling.h"] = installed_["lib/matmul/tiling.h"];
    }
    if (const std::optional<fs::path> file = release.file("template_argument.h")) {
      installed_["ascendc/host_api/tiling/template_argument.h"] = SourceView::nameIn(0, *file);
    }
    for (const std::string& text : ownTexts_) {
      for (const std::string& included : includedNames(text)) {
        if (const auto found = installed_.find(included); found != installed_.end()) {
          view_.texts["generated/" + included] = includeLine(found->second);
        }
      }
    }
    if (!release.file("kernel_tiling.h")) {
      view_.texts["generated/kernel_tiling/kernel_tiling.h"] = declareTilingStructs(release);
    }
  }

  /// Only the compiled kernel says for certain. A wrong guess costs a second build.
  [[nodiscard]] uint32_t guessMixNum() const {
    static const std::regex kOneToOne(R"(__mix__ *\( *1 *, *1 *\)|KERNEL_TYPE_MIX_AIC_1_1)");
    static const std::regex kOneToTwo(R"(__mix__ *\( *1 *, *2 *\)|KERNEL_TYPE_MIX_AIC_1_2)");
    const std::string text = source_.isOperator ? source_.after : ownTexts_.front();
    return std::regex_search(text, kOneToOne) && !std::regex_search(text, kOneToTwo) ? 1 : kMaxVectorCores;
  }

  [[nodiscard]] std::vector<std::string> folders() const {
    std::vector<std::string> folders;
    for (size_t root = kKernelRoot + 1; root < view_.roots.size(); ++root) {
      folders.push_back(SourceView::nameIn(root, ""));
    }
    folders.insert(folders.end(), {"generated", "kfcheck/harness/kernel/device/stand_ins"});
    for (const char* folder : kReleaseFolders) {
      if (source_.release && fs::is_directory(source_.release->root() / folder)) {
        folders.push_back(SourceView::nameIn(0, folder));
      }
    }
    return folders;
  }

  [[nodiscard]] CompileCache::Unit side(Code code, uint32_t mixNum) const {
    const std::string_view family = source_.chip == Chip::Ascend2201 ? "220" : "310";
    const std::string_view core = code == Code::Device ? "CUBE" : "VEC";
    CompileCache::Unit unit{
        .source = includeOwn("prelude.h") + source_.before +
                  includeLine(SourceView::nameIn(kKernelRoot, source_.file.filename())) + source_.after +
                  includeOwn("prologue.h") + includeOwn("probes.h"),
        .flags = {fmt::format("-D__NPU_ARCH__={}", profile(source_.chip).name),
                  fmt::format("-D__CCE_AICORE__={}", family), fmt::format("-D__DAV_{}__", core),
                  fmt::format("-D__DAV_C{}__", family), fmt::format("-D__DAV_C{}_{}__", family, core),
                  // Some warnings are errors by default, such as that for narrowing, which the device compiler allows.
                  "-Wno-everything", "-fexceptions", "-frtti", "-Xclang", "-fnative-half-type", "-Xclang",
                  KFCHECK_LLVM_RELEASE < 16 ? "-fallow-half-arguments-and-returns"
                                            : "-fnative-half-arguments-and-returns"},
        .folders = folders(),
        .isModule = true,
        .code = code};
    if (!source_.isOperator) {
      unit.flags.emplace_back("-D__NPU_DEVICE__");
    }
    if (mixNum == 1) {
      unit.flags.emplace_back("-D__MIX_CORE_AIC_RATION__=1");
    }
    for (const auto& [macro, value] : source_.defines) {
      unit.flags.push_back(fmt::format("-D{}={}", macro, value));
    }
    return unit;
  }

  /// A release may have templates that nothing instantiates, and that only the device compiler could parse. Parsing
  /// bodies late gets round those, and is quicker. But a body then sees names that are declared after it, and many
  /// operators trip over that. So where one way fails, the other is tried.
  [[nodiscard]] std::vector<CompileCache::Result> compileSides(const CompileCache& cache, uint32_t mixNum) const {
    const auto compile = [&](const char* parsing) {
      std::vector<CompileCache::Unit> units{side(Code::Device, mixNum), side(Code::DeviceAndHost, mixNum)};
      for (CompileCache::Unit& unit : units) {
        unit.flags.emplace_back(parsing);
      }
      return cache.compile(units);
    };
    const auto fails = [&](const std::vector<CompileCache::Result>& results, bool inOwnFile) {
      return std::any_of(results.begin(), results.end(), [&](const CompileCache::Result& result) {
        return result.output.empty() && view_.testedPath(result.failedIn).has_value() == inOwnFile;
      });
    };
    std::vector<CompileCache::Result> late;
    if (!source_.isOperator) {
      late = compile("-fdelayed-template-parsing");
      if (!fails(late, true)) {
        return late;
      }
    }
    std::vector<CompileCache::Result> early = compile("-fno-delayed-template-parsing");
    if (!fails(early, false)) {
      return early;
    }
    return late.empty() ? compile("-fdelayed-template-parsing") : late;
  }

  [[nodiscard]] std::vector<std::string> platformFlags() const {
    const ChipProfile& chip = profile(source_.chip);
    // On chip 2201 the last bytes of UB and L1 are kept for KFC's messages.
    const bool isOlder = source_.chip == Chip::Ascend2201;
    const uint64_t reserved = isOlder ? 256 : 0;
    const std::array sizes{chip.l0aBytes,
                           chip.l0bBytes,
                           chip.l0cBytes,
                           chip.l1Bytes - reserved,
                           (isOlder ? 192 : 128) * kKiB * kKiB,
                           chip.ubBytes - reserved,
                           64 * kKiB * kKiB * kKiB,
                           (isOlder ? 2 : 4) * kKiB,
                           chip.biasTableBytes};
    std::vector<std::string> flags{"-O0",
                                   "-shared",
                                   "-fPIC",
                                   fmt::format("-DKFCHECK_CHIP={}", chip.name),
                                   fmt::format("-DKFCHECK_CUBE_CORES={}", cubeCoresOf(source_.chip)),
                                   fmt::format("-DKFCHECK_SYSTEM_WORKSPACE={}", kSystemWorkspaceBytes),
                                   fmt::format("-DKFCHECK_MEMORY_SIZES={}", fmt::join(sizes, ","))};
    if (source_.release->read(*source_.release->file("platform_ascendc.h")).find("GetCurNpuArch") !=
        std::string::npos) {
      flags.emplace_back("-DKFCHECK_HAS_NPU_ARCH");
    }
    return flags;
  }

  [[nodiscard]] std::vector<CompileCache::Unit> hostLibraries(const CompileCache::Result& host) const {
    const auto reads = [&](std::string_view file) {
      return std::any_of(host.read.begin(), host.read.end(),
                         [&](const std::string& name) { return name.starts_with("root-0/") && name.ends_with(file); });
    };
    if (!reads("/platform_ascendc.h")) {
      return {};
    }
    std::vector<std::string> searched = folders();
    std::erase_if(searched, [](const std::string& folder) {
      return folder.starts_with("root-") && !folder.starts_with("root-0/");
    });
    std::vector<CompileCache::Unit> units{{includeOwn("platform.h"), platformFlags(), searched}};
    for (const fs::path& file : tilingSourcesFor(*source_.release, ownTexts_)) {
      units.push_back(
          {"#include <csignal>\n" + includeLine(SourceView::nameIn(0, file)), {"-O0", "-shared", "-fPIC"}, searched});
    }
    return units;
  }

  void requireCompiled(const CompileCache& cache, const CompileCache::Result& result) const {
    if (!result.output.empty()) {
      return;
    }
    const std::string& text = result.diagnostics;
    const size_t error = std::min(text.find("error: "), text.size());
    const std::string cause = text.substr(error, text.find('\n', error) - error);
    if (!source_.release && cause.find("'kernel_operator.h' file not found") != std::string::npos) {
      throw InputError(source_.file.string(), 0,
                       "it includes kernel_operator.h. Name the release that has it with --headers");
    }
    (void)cache.blameFailure(result);
    throw NotModelled(
        fmt::format("kfcheck cannot compile what {} uses of the release on this host. The compiler said:\n{}",
                    source_.file.string(), text.substr(text.rfind('\n', error) + 1, 1500)));
  }

  const KernelSource& source_;
  SourceView view_;
  std::set<fs::path> ownNames_;
  std::vector<std::string> ownTexts_;
  std::set<std::string> replaced_;
  /// By the name that a file has in an installed toolkit: its name in the view.
  std::map<std::string, std::string> installed_;
};

}  // namespace

KernelBuild buildKernel(const KernelSource& source, std::span<const std::string> intrinsics,
                        std::optional<uint32_t> mixNum) {
  return KernelBuilder(source, intrinsics).build(mixNum);
}

}  // namespace kfcheck::kernel
