#include "harness/cube/cube_tensors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/checks/cube_checks.h"
#include "harness/cube/cube_call.h"
#include "harness/cube/cube_numbers.h"
#include "harness/reference/declared_data.h"
#include "harness/reference/tensor_store.h"
#include "harness/reference/test_data.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {
namespace {

ElementCodec codecOf(DataType type) {
  if (type <= DataType::Uint64) {
    return ElementCodec::of(storageType(type));
  }
  return {name(type), storageType(type), isMinifloat(type), [type](double value) { return encode(type, value); },
          [type](Bits bits) { return valueOf(type, bits); }};
}

/// What an output starts as, by tensor. Nothing for one that is read first.
std::vector<std::optional<std::byte>> outputFillings(const CubeProgram& program) {
  std::vector<std::optional<std::byte>> fillings(program.tensors.size());
  std::vector<bool> seen(program.tensors.size());
  for (const CoreId core : {CoreId::Aic, CoreId::Aiv0, CoreId::Aiv1}) {
    Atomic atomic = Atomic::Store;
    forEachStatement(program.of(core), [&](const CubeStatement& statement) {
      if (!statement.op) {
        return;
      }
      atomic = atomicSetBy(*statement.op).value_or(atomic);
      for (size_t i = 0; i < statement.tensors.size(); ++i) {
        const size_t tensor = ordinal(statement.tensors[i].tensor);
        if (!seen[tensor] && i == 0 && writesTensor(*statement.op)) {
          fillings[tensor] = atomic != Atomic::Store ? std::byte{0} : TensorStore::kSentinel;
        }
        seen[tensor] = true;
      }
    });
  }
  return fillings;
}

}  // namespace

void fillWithCubeData(std::span<std::byte> bytes, DataType type, uint64_t seed) {
  if (type <= DataType::Uint64) {
    return fillWithTestData(bytes, storageType(type), ElementType::Int8, seed);
  }
  static const auto choices = [] {
    std::array<std::array<Bits, 8>, kDataTypeCount> all{};
    for (size_t index = 0; index < all.size(); ++index) {
      const auto each = static_cast<DataType>(index);
      for (size_t i = 0; i < all[index].size(); ++i) {
        const double value = std::array{1.0, 2.0, 3.0, 4.0, -1.0, -2.0, -3.0, 1.5}[i];
        all[index][i] = encode(each, each == DataType::Fp8E8m0 ? std::fabs(value) : value).value_or(Bits{i + 1});
      }
    }
    return all;
  }();
  for (int64_t i = 0; i < std::ssize(bytes) * 8 / bitsOf(type); ++i) {
    storeBits(bytes, storageType(type), i, choices[ordinal(type)][scramble(seed + static_cast<uint64_t>(i)) % 8]);
  }
}

CubeTensors::CubeTensors(const Scenario& scenario, CoreStates& states, CubeHeaders* headers, uint64_t dataSeed,
                         std::vector<Finding>& findings)
    : secondUb_(states[ordinal(CoreId::Aiv1)].view(Space::Ub, {}).buffer) {
  const CubeProgram& program = *scenario.cube;
  CubeState& state = states[ordinal(CoreId::Aic)];
  readContents(scenario);
  const std::vector<int64_t> offsets = chooseOffsets(program);
  const std::vector<std::optional<std::byte>> fillings = outputFillings(program);
  for (size_t i = 0; i < program.tensors.size(); ++i) {
    const CubeTensor& tensor = program.tensors[i];
    const int64_t bytes = byteCount(tensor.type, elements_[i]);
    if (tensor.space == Space::Gm) {
      bytes_[i].resize(static_cast<size_t>(bytes), fillings[i].value_or(std::byte{0}));
      if (!tensor.contents && !fillings[i]) {
        fillWithCubeData(bytes_[i], tensor.type, scramble(dataSeed, i));
      }
      operands_.push_back(CubeOperand::at(global_.emplace_back(bytes_[i]), tensor.type));
      continue;
    }
    const size_t earlier = findings.size();
    CubeHeaders::Place place{tensor.space, offsets[i]};
    if (headers != nullptr && place.offset >= 0 && place.offset < capacityOf(place.space, state.chip())) {
      place = headers->place(state.chip(), place, tensor.type, findings);
    }
    operands_.emplace_back(state.view(place.space, tensor.type, place.offset)).tensor = {place.offset,
                                                                                         place.offset + bytes};
    try {
      for (const CoreId core : kCores) {
        if ((core != CoreId::Aic) == (place.space == Space::Ub)) {
          checkedWindow(states[ordinal(core)], operand(static_cast<TensorId>(i), core), {0, bytes})
              .copy(0, {bytes_[i].data(), nullptr}, 0, std::ssize(bytes_[i]));
        }
      }
    } catch (const CubeFault& fault) {
      if (findings.size() == earlier) {
        findings.push_back(findingOf(fault, fmt::format("tensor '{}'", tensor.name)));
      }
    }
    for (Finding& finding : std::span(findings).subspan(earlier)) {
      finding.place.line = tensor.line;
    }
  }
}

CubeOperand CubeTensors::operand(TensorId id, CoreId core) const {
  CubeOperand result = operands_[ordinal(id)];
  if (core == CoreId::Aiv1 && result.space() == Space::Ub) {
    result.buffer = secondUb_;
  }
  return result;
}

bool CubeTensors::overlap() const {
  for (auto one = operands_.begin(); one != operands_.end(); ++one) {
    if (std::any_of(operands_.begin(), one, [&](const CubeOperand& other) {
          return other.buffer == one->buffer && other.tensor.begin < one->tensor.end &&
                 one->tensor.begin < other.tensor.end;
        })) {
      return true;
    }
  }
  return false;
}

void CubeTensors::readContents(const Scenario& scenario) {
  int64_t total = 0;
  for (const CubeTensor& tensor : scenario.cube->tensors) {
    const auto fail = [&](const std::string& cause) {
      throw InputError(scenario.file, tensor.line, fmt::format("tensor '{}': {}", tensor.name, cause));
    };
    int64_t elements = tensor.elements;
    const std::vector<std::byte>& bytes = bytes_.emplace_back(
        tensor.contents
            ? encodeContents(scenario, {.name = tensor.name, .contents = tensor.contents, .line = tensor.line},
                             codecOf(tensor.type))
            : std::vector<std::byte>());
    if (tensor.contents) {
      const int64_t given = tensor.contents->count(bitsOf(tensor.type));
      elements = elements == 0 ? given : elements;
      if (byteCount(tensor.type, elements) != std::ssize(bytes)) {
        fail(fmt::format("it has {} elements, but its data has {}", elements, given));
      }
    }
    if ((total += byteCount(tensor.type, elements)) > limits::kTensorBytes) {
      fail(fmt::format("the tensors exceed the limit of {} bytes", limits::kTensorBytes));
    }
    elements_.push_back(elements);
  }
}

std::vector<int64_t> CubeTensors::chooseOffsets(const CubeProgram& program) const {
  const std::vector<CubeTensor>& tensors = program.tensors;
  std::vector<int64_t> offsets(tensors.size());
  std::array<std::vector<Footprint>, kOnChipSpaces + 1> taken;
  for (const bool chosen : {false, true}) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      const CubeTensor& tensor = tensors[i];
      if (tensor.offset.has_value() == chosen || tensor.space == Space::Gm) {
        continue;
      }
      std::vector<Footprint>& others = taken[ordinal(tensor.space)];
      const int64_t bytes = byteCount(tensor.type, elements_[i]);
      const bool wide = tensor.space == Space::L0c || (isL0Input(tensor.space) && isFp8(tensor.type));
      int64_t offset = tensor.offset.value_or(0);
      for (const Footprint other : others) {
        if (chosen && offset < other.end && other.begin < offset + bytes) {
          offset = roundUp(other.end, wide ? kSumFractalBytes : alignmentOf(tensor.space));
        }
      }
      const auto after =
          std::partition_point(others.begin(), others.end(), [&](Footprint other) { return other.begin < offset; });
      others.insert(after, {offset, offset + bytes});
      offsets[i] = offset;
    }
  }
  return offsets;
}

}  // namespace kfcheck
