#include "harness/foreign/headers/cube_sources.h"

#include <fmt/format.h>

#include <functional>

namespace kfcheck {
namespace {

CompileCache::Unit cubeUnit(Chip chip, const std::string& body) {
  const ChipProfile& sizes = profile(chip);
  return LooseHeaders::unit(
      fmt::format(R"(#define __NPU_ARCH__ {}
#define KFCHECK_UB_BYTES {}
#define KFCHECK_L1_BYTES {}
#define KFCHECK_L0A_BYTES {}
#define KFCHECK_L0B_BYTES {}
#define KFCHECK_L0C_BYTES {}
#include "harness/foreign/headers/shim/cube_basics.h"
#include <algorithm>
#include <cstring>
#define KFCHECK_EXPORT extern "C" __attribute__((visibility("default")))
{})",
                  sizes.name, sizes.ubBytes, sizes.l1Bytes, sizes.l0aBytes, sizes.l0bBytes, sizes.l0cBytes, body),
      {"-O0", "-shared", "-fPIC", "-fvisibility=hidden", "-fsanitize=array-bounds,return,signed-integer-overflow",
       "-fsanitize-trap=all"});
}

std::string constructorSource(const CubeStructSpec& spec, size_t index) {
  std::vector<std::string> arguments;
  std::vector<std::string> pads;
  for (const size_t field : spec.constructors[index].fields) {
    const bool pad = spec.fields[field].name.starts_with("padList");
    if (!pad || pads.empty()) {
      arguments.push_back(pad ? "pads" : fmt::format("asked[{}]", field));
    }
    if (pad) {
      pads.push_back(fmt::format("uint8_t(asked[{}])", field));
    }
  }
  return fmt::format(R"(  if (constructor == {0}) {{
    const uint8_t pads[4] = {{{1}}};
    if constexpr (requires {{ P({2}); }}) p = new (room) P({2});
  }}
)",
                     index, fmt::join(pads, ", "), fmt::join(arguments, ", "));
}

/// Whether a field has a second home in the struct's "WithStride" form, to which a release may have moved it.
bool mayHaveMoved(const CubeStructSpec& spec, size_t field) {
  return spec.fields[field].name == "dstStride" &&
         std::any_of(cubeStructs().begin(), cubeStructs().end(),
                     [&](const CubeStructSpec& other) { return other.name == std::string(spec.name) + "WithStride"; });
}

/// Where the field is gone, so are the constructors that set it. Assignments then take their place.
std::string withoutMovedFields(const CubeStructSpec& spec) {
  std::string source;
  for (size_t constructor = 0; constructor < spec.constructors.size(); ++constructor) {
    for (const size_t field : spec.constructors[constructor].fields) {
      if (mayHaveMoved(spec, field)) {
        source += fmt::format(
            "  if constexpr (!requires(P* q) {{ q->{}; }}) if (constructor == {}) constructor = -1, written = ~0U;\n",
            spec.fields[field].name, constructor);
      }
    }
  }
  return source;
}

// A template, so that a member which the header lacks is an answer and not an error.
std::string builderSource(const CubeStructSpec& spec, size_t kind, Chip chip) {
  std::string source = fmt::format(R"(template <class P>
static const char* kfcheckBuild{}(int constructor, const int64_t* asked, uint32_t written, void* room, int64_t* built) {{
  static_assert(sizeof(P) <= {});
  if (__is_same(P, KfcheckAbsent)) return "{}";
  P* p = nullptr;
{}  if constexpr (requires {{ P(); }}) if (constructor < 0) p = new (room) P;
)",
                                   kind, kStructRoomBytes, spec.name, withoutMovedFields(spec));
  for (size_t i = 0; i < spec.constructors.size(); ++i) {
    source += constructorSource(spec, i);
  }
  source += "  if (p == nullptr) return \"\";\n";
  for (const bool reading : {false, true}) {
    for (size_t i = 0; i < spec.fields.size(); ++i) {
      if (spec.fields[i].chip.value_or(chip) == chip) {
        const std::string use = reading ? fmt::format("built[{}] = p->{};", i, spec.fields[i].name)
                                        : fmt::format("if (constructor < 0 && written >> {0} & 1) p->{1} = asked[{0}];",
                                                      i, spec.fields[i].name);
        const std::string otherwise = mayHaveMoved(spec, i) ? fmt::format("built[{0}] = asked[{0}]", i)
                                                            : fmt::format("return \"{}\"", spec.fields[i].name);
        source += fmt::format("  if constexpr (requires {{ p->{} = asked[0]; }}) {{ {} }} else {};\n",
                              spec.fields[i].name, use, otherwise);
      }
    }
  }
  return source + "  return nullptr;\n}\n";
}

}  // namespace

CompileCache::Unit structsUnit(const std::string& include, Chip chip) {
  std::string absent;
  std::string builders;
  std::string cases;
  for (size_t kind = 0; kind < kVendorStructCount; ++kind) {
    const CubeStructSpec& spec = cubeStructs()[kind];
    if (spec.chip.value_or(chip) == chip) {
      const bool typed = std::any_of(spec.fields.begin(), spec.fields.end(), std::mem_fn(&CubeField::isElement));
      absent += fmt::format("{}using {} = KfcheckAbsent;\n", typed ? "template <class> " : "", spec.name);
      builders += builderSource(spec, kind, chip);
      cases += fmt::format(
          "    case {0}: return kfcheckBuild{0}<AscendC::{1}{2}>(constructor, asked, written, room, built);\n", kind,
          spec.name, typed ? "<uint32_t>" : "");
    }
  }
  // A qualified name follows the using-directive only if the header does not declare it.
  return cubeUnit(chip, fmt::format(R"({}struct KfcheckAbsent {{}};
namespace kfcheck_absent {{
{}}}
namespace AscendC {{ using namespace kfcheck_absent; }}
{}
KFCHECK_EXPORT const char* kfcheck_cube(int kind, int constructor, const int64_t* asked, uint32_t written, void* room, int64_t* built) {{
  switch (kind) {{
{}  }}
  return "";
}}
)",
                                    include, absent, builders, cases));
}

CompileCache::Unit buffersUnit(const std::string& include, Chip chip, BufferBuild build) {
  constexpr std::array<std::string_view, 3> kSelectors{"#define __DAV_C220_CUBE__ 1\n", "#define __DAV_C220_VEC__ 1\n",
                                                       "#undef __clang__\n"};
  return cubeUnit(chip, std::string(kSelectors[ordinal(build)]) + include + R"(
template <BufferType Buffer>
static void kfcheckView(int elementBytes, uint32_t offset, int64_t* view) {
  const AsdopsBuffer<ArchType::ASCEND_V220> buffers;
  const auto tell = [&](auto tensor) {
    const int64_t fields[] = {int64_t(tensor.position), tensor.address, tensor.bytes,
                              sizeof(typename decltype(tensor)::PrimType), int64_t(GetPosition<Buffer>())};
    std::memcpy(view, fields, sizeof fields);
  };
  switch (elementBytes) {
    case 1: return tell(buffers.template GetBuffer<Buffer, int8_t>(offset));
    case 2: return tell(buffers.template GetBuffer<Buffer, half>(offset));
    case 4: return tell(buffers.template GetBuffer<Buffer, float>(offset));
    case 8: return tell(buffers.template GetBuffer<Buffer, uint64_t>(offset));
    default: return tell(buffers.template GetBuffer<Buffer>(offset));
  }
}
KFCHECK_EXPORT void kfcheck_cube(int buffer, int elementBytes, uint32_t offset, int64_t* view) {
  void (*const views[])(int, uint32_t, int64_t*) = {
      kfcheckView<BufferType::ASCEND_UB>, kfcheckView<BufferType::ASCEND_CB>, kfcheckView<BufferType::ASCEND_L0A>,
      kfcheckView<BufferType::ASCEND_L0B>, kfcheckView<BufferType::ASCEND_L0C>};
  views[buffer](elementBytes, offset, view);
}
)");
}

}  // namespace kfcheck
