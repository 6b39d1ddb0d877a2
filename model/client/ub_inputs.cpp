#include "model/client/ub_inputs.h"

#include <algorithm>

#include "model/queue/ssbuf_transport.h"

namespace kfcheck {

void UbInputs::stopTransposing(Role role) {
  if (std::optional<Input>& input = inputs_[ordinal(role)]) {
    input->transposed = false;
  }
}

void UbInputs::copyToL1(Shape shape) {
  Core& core = endpoint_.core();
  core.waitEvent(pairFlag(ssbuf::kL1FreeFlag, core.id()));
  const ssbuf::L1Record record = awaitL1Record();
  for (size_t index = 0; index < kL1InputRoles.size(); ++index) {
    const Role role = kL1InputRoles[index];
    if (const std::optional<Input>& input = inputs_[ordinal(role)]; input && shape.positive()) {
      const Address destination = core.machine().map().l1.begin + record.offsets[index];
      isScale(role) ? copyScales(role, *input, shape, destination) : copy(role, *input, shape, destination);
    }
  }
  core.raiseFlag(PipeId::Mte3, inputsInL1Flag(core.id()));
  forget(Role::Bias);
}

// Only now is the record sure to be that of the last Init: the service has come to a later message of the ring.
ssbuf::L1Record UbInputs::awaitL1Record() {
  Core& core = endpoint_.core();
  const Range place = endpoint_.transport().l1Record(core, endpoint_.coreOfBlock(), instance_);
  awaitValid(core, place, true);
  ssbuf::L1Record record{};
  loadWords(core, place.begin, std::as_writable_bytes(std::span(&record, 1)).first(offsetof(ssbuf::L1Record, unused)));
  return record;
}

void UbInputs::copy(Role role, const Input& input, Shape shape, Address destination) {
  const OperandType type = signature_.operand(role);
  const StoredExtent extent =
      role == Role::Bias ? StoredExtent{1, shape.n} : storedExtent(role, shape, input.transposed);
  const auto rows = static_cast<uint64_t>(extent.rows);
  const auto blocks = static_cast<uint64_t>(ceilDiv(extent.columns, elementsPerBlock(type.element)));
  const bool isOneRow = role == Role::Bias || type.format == Format::Vector;
  const uint64_t rowsInL1 = isOneRow ? 1 : roundUp<uint64_t>(rows, kFractalSide);
  const bool converts = type.format == Format::Nd && !isOneRow;
  const std::span<const std::byte> source = endpoint_.contents(input.tensor);
  if ((converts ? rows : rowsInL1) * blocks > source.size() / kCopyBlockBytes) {
    return;
  }
  Core& core = endpoint_.core();
  if (!converts) {
    core.issue(PipeId::Mte3, Transfer::of(destination, source.first(rowsInL1 * blocks * kCopyBlockBytes)));
    return;
  }
  Transfer transfer{.destination = destination, .rows = blocks, .pitch = rowsInL1 * kCopyBlockBytes};
  for (uint64_t block = 0; block < blocks; ++block) {
    for (uint64_t row = 0; row < rows; ++row) {
      const auto piece = source.subspan((row * blocks + block) * kCopyBlockBytes, kCopyBlockBytes);
      transfer.data.insert(transfer.data.end(), piece.begin(), piece.end());
    }
  }
  core.issue(PipeId::Mte3, std::move(transfer));
}

void UbInputs::copyScales(Role role, const Input& input, Shape shape, Address destination) {
  const ScaleMatrix from = scaleMatrix(role, signature_.operand(role), shape, {}, input.transposed);
  const ScaleMatrix to = ScaleMatrix::nz(pairsOf(shape));
  const int64_t lines = linesOf(role, shape);
  const std::span<const std::byte> source = endpoint_.contents(input.tensor);
  if (from.at(lines - 1, pairsOf(shape) - 1) + 2 > std::ssize(source)) {
    return;
  }
  std::vector<std::byte> converted(static_cast<size_t>(elementsInL1(role, ElementType::Fp8E8m0, shape)));
  for (int64_t line = 0; line < lines; ++line) {
    for (int64_t pair = 0; pair < pairsOf(shape); ++pair) {
      std::copy_n(source.begin() + from.at(line, pair), 2, converted.begin() + to.at(line, pair));
    }
  }
  endpoint_.core().issue(PipeId::Mte3, Transfer::of(destination, converted));
}

}  // namespace kfcheck
