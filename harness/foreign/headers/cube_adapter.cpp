#include "harness/foreign/headers/cube_adapter.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include <algorithm>
#include "harness/support/input_error.h"
#include "harness/support/process.h"

namespace kfcheck {
namespace {

constexpr const char* kAbsentStruct = "struct";

/// The first line of a struct that has one of the texts, tried in order. Else the line of its name.
SourceLocation findInHeader(const HeaderFile& header, std::string_view scope, const std::vector<std::string>& texts) {
  const std::string_view all = header.text;
  size_t begin = all.find(fmt::format("{} {{", scope));
  begin = begin != std::string_view::npos ? begin : all.find(scope);
  size_t found = begin;
  for (const std::string& text : texts) {
    const size_t at = all.find(text, begin);
    if (begin != std::string_view::npos && at < all.find("\n};", begin)) {
      found = at;
      break;
    }
  }
  const auto line = found == std::string_view::npos ? 0 : std::count(all.begin(), all.begin() + found, '\n') + 1;
  return {header.path.string(), static_cast<int>(line), std::string(scope)};
}

/// Whether `probe` returns, in a process of its own. A constructor that overruns or never ends must not take kfcheck
/// with it.
template <class Probe>
bool survives(const Probe& probe) {
  Child child([&] {
    for (const int fatal : {SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE, SIGXCPU}) {
      std::signal(fatal, [](int) { _exit(1); });
    }
    const rlimit seconds{2, 3};
    setrlimit(RLIMIT_CPU, &seconds);
    probe();
    return std::string();
  });
  return child.waitStatus() == 0;
}

struct BuiltStruct {
  FieldValues values;
  const char* missing;
};

BuiltStruct buildStruct(void* function, CubeStruct kind, int constructor, const FieldValues& asked, uint32_t written,
                        uint8_t garbage) {
  alignas(64) std::array<uint8_t, kStructRoomBytes> room;
  room.fill(garbage);
  BuiltStruct built{asked, nullptr};
  built.missing = reinterpret_cast<BuildStruct>(function)(static_cast<int>(kind), constructor, asked.data(), written,
                                                          room.data(), built.values.data());
  return built;
}

BufferView viewOfBuffer(void* function, Space space, int64_t elementBytes, int64_t offset) {
  BufferView view{};
  reinterpret_cast<GetBufferView>(function)(static_cast<int>(space), static_cast<int>(elementBytes),
                                            static_cast<uint32_t>(offset), &view);
  return view;
}

void callEverything(void* function, bool structs) {
  for (size_t kind = 0; structs && kind < kVendorStructCount; ++kind) {
    const CubeStructSpec& spec = cubeStructs()[kind];
    for (int constructor = -1; constructor < std::ssize(spec.constructors); ++constructor) {
      buildStruct(function, static_cast<CubeStruct>(kind), constructor, spec.defaults(), UINT32_MAX, 0);
    }
  }
  for (size_t space = 0; !structs && space <= ordinal(Space::L0c); ++space) {
    viewOfBuffer(function, static_cast<Space>(space), 0, 0);
  }
}

/// Whether a constructor can give every field that is not at its default.
bool canBuild(const CubeStructSpec& spec, const CubeConstructor& constructor, const FieldValues& asked) {
  FieldValues reached = spec.defaults();
  for (const size_t field : constructor.fields) {
    reached[field] = asked[field];
  }
  return reached == asked;
}

Finding parameterFinding(const HeaderFile& header, const CubeStructSpec& spec, int constructor,
                         const BuiltStruct& built, const FieldValues& asked, uint32_t given) {
  Finding finding{.check = Check::CubeParameter};
  if (built.missing != nullptr && built.missing == spec.name) {
    finding.subject = kAbsentStruct;
    finding.message = fmt::format("{} declares no {}.", header.path.filename().string(), spec.name);
    finding.code = findInHeader(header, spec.name, {});
    return finding;
  }
  if (built.missing != nullptr) {
    finding.subject = *built.missing == 0 ? "constructor" : built.missing;
    finding.message = *built.missing == 0
                          ? fmt::format("{} has lost a constructor that kernels call.", spec.name)
                          : fmt::format("{} has no field {} that a kernel can set.", spec.name, built.missing);
    finding.code = findInHeader(header, spec.name, {});
    return finding;
  }
  const auto index =
      static_cast<size_t>(std::mismatch(asked.begin(), asked.end(), built.values.begin()).first - asked.begin());
  const std::string_view field = spec.fields[index].name;
  const std::string_view member = field.substr(0, field.find('['));
  const bool isGiven = (given >> index & 1) != 0;
  finding.subject = Subject(member);
  finding.message =
      isGiven ? fmt::format("{} is {} {} = {}, but holds {}.", spec.name,
                            constructor < 0 ? "assigned" : "constructed with", field, asked[index], built.values[index])
              : fmt::format("In a new {}, {} is {}; its documented default is {}.", spec.name, field,
                            built.values[index], asked[index]);
  std::vector<std::string> texts{fmt::format(" {} = ", member), fmt::format(" {}[", member),
                                 fmt::format(" {};", member)};
  if (isGiven && constructor >= 0) {
    texts.insert(texts.begin(), fmt::format(" {}(", member));
  }
  finding.code = findInHeader(header, spec.name, texts);
  return finding;
}

struct WrongStruct {
  Finding finding;
  FieldValues values;
};

// A kernel may fill the struct either way, so every way that can express the request is tried. Two patterns of garbage
// show a member that nothing sets.
std::optional<WrongStruct> buildEveryWay(const HeaderFile& header, void* function, Chip chip, CubeStruct kind,
                                         const FieldValues& asked, uint32_t written) {
  const CubeStructSpec& spec = specOf(kind);
  for (int index = -1; index < std::ssize(spec.constructors); ++index) {
    uint32_t given = written;
    if (index >= 0) {
      const CubeConstructor& constructor = spec.constructors[static_cast<size_t>(index)];
      if (constructor.chip.value_or(chip) != chip || !canBuild(spec, constructor, asked)) {
        continue;
      }
      given = std::accumulate(constructor.fields.begin(), constructor.fields.end(), 0U,
                              [](uint32_t bits, size_t field) { return bits | 1U << field; });
    }
    for (const uint8_t garbage : {uint8_t{0xA5}, uint8_t{0x5A}}) {
      const BuiltStruct built = buildStruct(function, kind, index, asked, written, garbage);
      if (built.missing != nullptr || built.values != asked) {
        return WrongStruct{parameterFinding(header, spec, index, built, asked, given), built.values};
      }
    }
  }
  return std::nullopt;
}

/// Tries each field at both ends of its range, with the others left alone. A working program sets most fields and
/// keeps them small, so it would show few wrong defaults or widths.
std::optional<Finding> inspectStruct(const HeaderFile& header, void* function, Chip chip, CubeStruct kind) {
  const CubeStructSpec& spec = specOf(kind);
  for (size_t i = 0; i < spec.fields.size(); ++i) {
    const CubeField& field = spec.fields[i];
    for (const int64_t value : {field.lowest, field.highest}) {
      FieldValues asked = spec.defaults();
      asked[i] = field.chip.value_or(chip) == chip ? value : asked[i];
      if (std::optional<WrongStruct> wrong = buildEveryWay(header, function, chip, kind, asked, 1U << i)) {
        return std::move(wrong->finding);
      }
    }
  }
  return std::nullopt;
}

Space spaceOfPosition(int64_t position) {
  using enum Space;
  constexpr std::array kSpaces{Gm, L1, L0a, L1, L0b, L1, BiasTable, L0c, Ub, Ub, Ub, Ub, L1, L1};
  return position >= 0 && position < std::ssize(kSpaces) ? kSpaces[static_cast<size_t>(position)] : Gm;
}

/// What is wrong with a view, if anything.
std::optional<std::string> viewFault(const BufferView& view, Chip chip, CubeHeaders::Place asked,
                                     int64_t elementBytes) {
  if (spaceOfPosition(view.position) != asked.space) {
    return view.bytes + view.address == 0 ? "a tensor that was never set up"
                                          : fmt::format("a tensor in {}", name(spaceOfPosition(view.position)));
  }
  if (view.address != asked.offset) {
    return fmt::format("byte {}", view.address);
  }
  if (const int64_t capacity = capacityOf(asked.space, chip); view.address + view.bytes != capacity) {
    return fmt::format("a tensor that ends at byte {}, although the buffer has {}", view.address + view.bytes,
                       capacity);
  }
  return view.elementBytes != elementBytes
             ? std::optional(fmt::format("elements of {} bytes instead of {}", view.elementBytes, elementBytes))
             : std::nullopt;
}

}  // namespace

CubeAdapter::CubeAdapter(std::optional<HeaderFile> structs, std::optional<HeaderFile> buffers, Severity ofAbsentStruct)
    : structs_(std::move(structs)), buffers_(std::move(buffers)), ofAbsentStruct_(ofAbsentStruct) {}

CubeAdapter::~CubeAdapter() {
  for (const auto& [chip, entries] : chips_) {
    for (const Entry& entry : entries) {
      if (entry.library != nullptr) {
        dlclose(entry.library);
      }
    }
  }
}

void CubeAdapter::prepare(Chip chip) {
  if (chips_.contains(chip) || (!structs_ && !buffers_)) {
    return;
  }
  std::vector<HeaderFile> files;
  for (const std::optional<HeaderFile>* file : {&structs_, &buffers_}) {
    if (*file) {
      files.push_back(**file);
    }
  }
  const LooseHeaders& loose = loose_ ? *loose_ : loose_.emplace(std::move(files));
  std::vector<CompileCache::Unit> units;
  for (size_t i = 0; buffers_ && i < kBufferBuilds.size(); ++i) {
    units.push_back(buffersUnit(loose.include(*buffers_), chip, kBufferBuilds[i]));
  }
  if (structs_) {
    units.push_back(structsUnit(loose.include(*structs_), chip));
  }
  Entries entries;
  size_t index = buffers_ ? 0 : kBufferBuilds.size();
  for (const CompileCache::Result& compiled : loose.cache().compile(units)) {
    entries[index] = load(compiled, index == kBufferBuilds.size(), chip);
    ++index;
  }
  chips_[chip] = entries;
}

std::vector<SourceFile> CubeAdapter::testedFiles() const {
  std::vector<SourceFile> tested;
  for (const std::optional<HeaderFile>* file : {&structs_, &buffers_}) {
    if (*file && !chips_.empty()) {
      tested.push_back({(*file)->path, (*file)->path.filename(), (*file)->text});
    }
  }
  return tested;
}

CubeAdapter::Entry CubeAdapter::load(const CompileCache::Result& compiled, bool structs, Chip chip) const {
  const std::filesystem::path& path = (structs ? structs_ : buffers_)->path;
  const auto broken = [&](Check check, const std::string& cause) {
    return Finding{.check = check,
                   .subject = Subject(path.filename().string()),
                   .message = fmt::format("On chip {}, {} {}.", profile(chip).name, path.filename().string(), cause),
                   .code = {path.string()}};
  };
  if (compiled.output.empty()) {
    return {.broken = broken(structs ? Check::CubeParameter : Check::CubeBuffer,
                             "lacks something that kernels use: " + loose_->cache().blameFailure(compiled))};
  }
  Entry entry{.library = dlopen(compiled.output.c_str(), RTLD_NOW | RTLD_LOCAL)};
  if (entry.library == nullptr || (entry.function = dlsym(entry.library, "kfcheck_cube")) == nullptr) {
    throw InputError(path.string(), 0, fmt::format("cannot load the compiled header: {}", dlerror()));
  }
  if (!survives([&] { callEverything(entry.function, structs); })) {
    entry.broken = broken(Check::CrashSignal, "has a constructor that leaves an array, crashes or never ends");
  }
  return entry;
}

FieldValues CubeAdapter::build(Chip chip, CubeStruct kind, const FieldValues& asked, uint32_t written,
                               std::vector<Finding>& findings) {
  if (!structs_ || ordinal(kind) >= kVendorStructCount) {
    return asked;
  }
  prepare(chip);
  const Entry& entry = chips_[chip].back();
  if (entry.broken) {
    findings.push_back(*entry.broken);
    return asked;
  }
  const auto [inspected, isFirstUse] = structFaults_.try_emplace({chip, kind});
  if (isFirstUse) {
    inspected->second = inspectStruct(*structs_, entry.function, chip, kind);
  }
  if (std::optional<WrongStruct> wrong = buildEveryWay(*structs_, entry.function, chip, kind, asked, written)) {
    if (wrong->finding.subject == Subject(kAbsentStruct)) {
      wrong->finding.severity = ofAbsentStruct_;
      wrong->values = asked;
    }
    findings.push_back(std::move(wrong->finding));
    return wrong->values;
  }
  if (inspected->second) {
    findings.push_back(*inspected->second);
  }
  return asked;
}

CubeHeaders::Place CubeAdapter::place(Chip chip, Place asked, DataType type, std::vector<Finding>& findings) {
  if (!buffers_ || asked.space > Space::L0c) {
    return asked;
  }
  prepare(chip);
  const BufferBuild owner = asked.space == Space::Ub ? BufferBuild::VectorCore : BufferBuild::CubeCore;
  for (const BufferBuild build : {owner, BufferBuild::HostSimulation}) {
    const Entry& entry = chips_[chip][ordinal(build)];
    if (entry.broken) {
      findings.push_back(*entry.broken);
      return asked;
    }
    const int64_t elementBytes = byteCount(type, 1);
    const BufferView view =
        viewOfBuffer(entry.function, asked.space, type == DataType::Half ? 0 : elementBytes, asked.offset);
    const auto report = [&](const char* function, const std::string& message) {
      findings.push_back({.check = Check::CubeBuffer,
                          .subject = Subject(name(asked.space)),
                          .message = message,
                          .code = findInHeader(*buffers_, function, {})});
    };
    if (const std::optional<std::string> fault = viewFault(view, chip, asked, elementBytes)) {
      report("AsdopsBuffer",
             fmt::format("{}GetBuffer is asked for byte {} of {}, and gives {}.",
                         build == owner ? "" : "In the host simulation, ", asked.offset, name(asked.space), *fault));
      return spaceOfPosition(view.position) == asked.space ? Place{asked.space, view.address} : asked;
    }
    if (spaceOfPosition(view.namedPosition) != asked.space) {
      report("GetPosition",
             fmt::format("GetPosition puts {} in {}.", name(asked.space), name(spaceOfPosition(view.namedPosition))));
      return asked;
    }
  }
  return asked;
}

}  // namespace kfcheck
