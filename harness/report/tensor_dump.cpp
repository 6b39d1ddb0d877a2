#include "harness/report/tensor_dump.h"

#include <fmt/core.h>

#include "harness/reference/elements.h"
#include "harness/scenario/files.h"
#include "harness/scenario/npy.h"

namespace kfcheck {
namespace {

std::string asNpy(ElementType type, int64_t elements, std::span<const std::byte> bytes) {
  constexpr std::array<std::string_view, 8> kDescriptions{"<f2", "<f4", "<f4", "|i1", "|u1", "|i1", "<i4", "<u8"};
  if (type != ElementType::Bfloat16 && type != ElementType::Int4) {
    return formatNpy(kDescriptions[ordinal(type)], elements, bytes);
  }
  const ElementType wider = type == ElementType::Int4 ? ElementType::Int8 : ElementType::Float;
  std::vector<std::byte> widened(bytesOf(wider, elements));
  for (int64_t i = 0; i < elements; ++i) {
    storeBits(widened, wider, i, encode(wider, valueOf(type, loadBits(bytes, type, i))));
  }
  return formatNpy(kDescriptions[ordinal(type)], elements, widened);
}

}  // namespace

void dumpTensors(const Watched& watched, const std::filesystem::path& folder) {
  const Plan& plan = watched.tensors.plan();
  for (size_t id = 0; id < plan.instanceOf.size(); ++id) {
    for (const CoreId core : kVectorCores) {
      const size_t index = plan.instanceOf[id][ordinal(core)];
      if (index != Plan::kUnused && plan.instances[index].position == Position::Gm) {
        writeFile(folder / fmt::format("{}.{}.npy", name(core), watched.scenario.tensors[id].name),
                  asNpy(plan.instances[index].type, plan.instances[index].elements, watched.tensors.bytes(index)));
      }
    }
  }
}

}  // namespace kfcheck
