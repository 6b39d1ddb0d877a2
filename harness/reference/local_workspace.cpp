#include "harness/reference/local_workspace.h"

#include "harness/reference/pieces.h"

namespace kfcheck {
namespace {

bool isNdInUb(OperandType type) { return type.position == Position::Ub && type.format == Format::Nd; }

/// The manual's formula leaves out that the vendor's client transposes 16 lines at a time.
int64_t bytesForScales(const Request& request, Role role) {
  const int64_t lines = role == Role::ScaleA ? request.asked.shape.m : request.asked.shape.n;
  const int64_t scales = 2 * ceilDiv<int64_t>(request.asked.shape.k, kScalePairDepth);
  return hasKOutermost(request, role) ? capped(roundUp(lines, kBlockBytes), scales)
                                      : capped(roundUp(lines, kFractalSide), roundUp(scales, kBlockBytes));
}

/// The manual has no formula for these, so they are what the vendor's client uses.
int64_t bytesForInput(const Request& request, Role role) {
  if (request.signature->config.options[ConfigOption::VecNd2Nz] != 0) {
    return 2 * int64_t{request.asked.tiling->transLength};
  }
  const Shape shape = request.asked.shape;
  const int64_t lines = role == Role::A ? shape.m : shape.n;
  const bool rowsRunAlongK = request.isStoredTransposed(role) == (role == Role::B);
  const bool hasTail =
      (rowsRunAlongK ? shape.k : lines) % elementsPerBlock(request.signature->operand(role).element) != 0;
  // The last block of each row is padded there.
  return hasTail ? (rowsRunAlongK ? lines : shape.k) * kBlockBytes : 0;
}

}  // namespace

int64_t localWorkspaceBytes(const Request& request) {
  if (!request.padsInputsInUb || !request.startsRun() || request.fake || !request.asked.isComplete()) {
    return 0;
  }
  int64_t ofScales = 0;
  int64_t ofInputs = 0;
  for (const Role scale : kScaleRoles) {
    const Role input = inputScaledBy(scale);
    ofScales += isNdInUb(request.signature->operand(scale)) ? bytesForScales(request, scale) : 0;
    ofInputs = std::max(ofInputs, isNdInUb(request.signature->operand(input)) ? bytesForInput(request, input) : 0);
  }
  return std::max(ofScales, ofInputs);
}

}  // namespace kfcheck
