#include "harness/report/tensor_dump.h"

#include <fmt/core.h>

#include "harness/cube/cube_numbers.h"
#include "harness/scenario/text/npy.h"
#include "harness/support/files.h"

namespace kfcheck {
namespace {

std::string asNpy(DataType type, int64_t elements, std::span<const std::byte> bytes) {
  constexpr std::array<std::string_view, 11> kDescriptions{"<f2", "",    "<f4", "|i1", "|u1", "",
                                                           "<i4", "<u8", "<i2", "<u2", "<u4"};
  if (!isMinifloat(type) && !kDescriptions[ordinal(type)].empty()) {
    return formatNpy(kDescriptions[ordinal(type)], elements, bytes);
  }
  const ElementType wider = type == DataType::Int4 ? ElementType::Int8 : ElementType::Float;
  std::vector<std::byte> widened(bytesOf(wider, elements));
  for (int64_t i = 0; i < elements; ++i) {
    storeBits(widened, wider, i, encode(wider, valueOf(type, loadBits(bytes, storageType(type), i))));
  }
  return asNpy(dataTypeOf(wider), elements, widened);
}

}  // namespace

void dumpTensors(const CubeOutcome& outcome, const std::filesystem::path& folder) {
  for (const CubeOutcome::Tensor& tensor : outcome.tensors) {
    writeFile(folder / fmt::format("{}.{}.npy", name(CoreId::Aic), tensor.name),
              asNpy(tensor.type, tensor.elements, tensor.bytes));
  }
}

void dumpTensors(const Watched& watched, const std::filesystem::path& folder) {
  const Plan& plan = watched.tensors.plan();
  for (size_t id = 0; id < plan.instanceOf.size(); ++id) {
    for (const CoreId core : kVectorCores) {
      const size_t index = plan.instanceOf[id][ordinal(core)];
      if (index != Plan::kUnused && plan.instances[index].position == Position::Gm) {
        writeFile(folder / fmt::format("{}.{}.npy", name(core), watched.scenario.tensors[id].name),
                  asNpy(dataTypeOf(plan.instances[index].type), plan.instances[index].elements,
                        watched.tensors.bytes(index)));
      }
    }
  }
}

}  // namespace kfcheck
