#include "harness/checks/rules/request_rules.h"

#include <algorithm>

#include "harness/reference/pieces.h"
#include "model/matmul/addressing.h"

namespace kfcheck {
namespace {

void warnOfBatchQuirks(RuleBook& book, const Request& request) {
  const Tiling& tiling = *request.asked.tiling;
  const OperandType c = request.signature->c;
  const int64_t summed = summedProducts(tiling);
  // Without the SSBuffer, a result for UB goes through GM too.
  const bool passesGm = c.position == Position::Gm || (c.position == Position::Ub && !book.scenario.launch.usesSsbuf());
  if (c.format == Format::NdAlign && passesGm && tiling.singleCoreN % elementsPerBlock(c.element) != 0) {
    book.warn(Check::IterateQuirk, "ND_ALIGN",
              "The vendor's engine pads the rows of an ND_ALIGN batch in GM but not the start of each matrix, so its "
              "outputs overlap.");
  }
  if (summed > 1 && request.asked.bias && request.counts.products() * request.results > summed) {
    book.warn(Check::IterateQuirk, "bias",
              "The vendor's engine gives the bias only to the first output of a batch that sums its G axis.");
  }
  const Axes a = Axes::of(tiling, Role::A);
  const Axes b = Axes::of(tiling, Role::B);
  if (request.signature->a.layout != Layout::Normal && a.n != b.n) {
    book.warn(Check::IterateQuirk, "broadcast",
              "Where A and B have different N axes, the vendor's engine still loads batchA and batchB whole matrices, "
              "past the end of the smaller operand.");
  }
  const auto outnumbers = [](int64_t count, const Axes& axes) {
    return count > capped(axes.b, capped(axes.n, axes.g));
  };
  if (request.signature->a.layout != Layout::Normal &&
      (outnumbers(request.counts.a, a) || outnumbers(request.counts.b, b))) {
    book.warn(Check::IterateQuirk, "broadcast",
              "The layout gives A or B fewer matrices than the call counts. The vendor's engine does not repeat them, "
              "but loads past the end of the operand.");
  }
  const Shape shape = request.asked.shape;
  constexpr int64_t kBlock = elementsPerBlock(ElementType::Int8);
  const bool inWholeBlocks = roundUp<int64_t>(shape.k, kFractalSide) % kBlock == 0 &&
                             (shape.k <= tiling.baseK || tiling.baseK % kBlock == 0) &&
                             (shape.n <= tiling.baseN || tiling.baseN % kBlock == 0);
  if (request.signature->b.element == ElementType::Int8 && !request.asked.b.transposed && !inWholeBlocks) {
    book.warn(Check::IterateQuirk, "int8",
              "In a batch, the vendor's engine pads an int8 B to 16 rows and reads it as padded to 32, so it "
              "miscomputes.",
              "Transpose B, or make K, baseK and baseN multiples of 32.");
  }
  if (request.batch.partialSum || (request.write.sequential && request.tiles->size() > 1)) {
    book.warn(Check::IterateQuirk, "one tile",
              "In a batch, enSequentialWrite suits matrices of one tile only, and enPartialSum is not supported.");
  }
}

void warnOfTileInsideBlock(RuleBook& book, const Request& request) {
  const OperandType c = request.signature->c;
  const int64_t baseN = request.asked.tiling->baseN;
  if (book.scenario.launch.usesSsbuf() && request.function == Function::IterateAll && c.position == Position::Ub &&
      c.format != Format::Nz && request.asked.shape.n > baseN && baseN % elementsPerBlock(c.element) != 0) {
    book.warn(Check::IterateQuirk, "tile in UB",
              "The vendor's engine writes each tile straight into UB, where it must start at a multiple of 32 bytes.",
              "Make baseN a multiple of 32.");
  }
}

/// The stored extents of a whole input, by the org shape.
StoredExtent wholeInput(const Request& request, Role role) {
  const OrgShape& org = request.asked.org;
  return storedExtent(role, {org.m, org.n, role == Role::A ? org.ka : org.kb}, request.isStoredTransposed(role));
}

void checkInputPitch(RuleBook& book, const Request& request, Role role) {
  const OperandType type = request.signature->operand(role);
  const std::optional<TensorRef> tensor = request.asked.tensor(role);
  if (!tensor || book.plan.position(*tensor) != Position::Gm || request.isBatch()) {
    return;
  }
  const StoredExtent whole = wholeInput(request, role);
  const StoredExtent block = storedExtent(role, request.asked.shape, request.isStoredTransposed(role));
  const bool samePitch = type.format == Format::Nz
                             ? roundUp(whole.rows, kFractalSide) == roundUp(block.rows, kFractalSide)
                             : whole.columns == block.columns || block.rows == 1;
  if (type.position == Position::Ub && !samePitch) {
    book.broken(
        Check::C18, "position",
        fmt::format(
            "The type of {} says UB, so the engine ignores the org shape, and reads '{}' as a packed block of {} x {}.",
            spell(role), book.scenario.tensor(tensor->id).name, block.rows, block.columns));
  }
  const bool longRows = type.position == Position::Gm && type.format == Format::Nd && whole.columns > UINT16_MAX;
  if (longRows && block.rows > 1 && book.scenario.launch.chip == Chip::Ascend2201 &&
      !request.signature->config.intrinsicsCheck) {
    book.broken(Check::T15, Subject(spell(role)),
                fmt::format("In {}'s org shape, a stored row of {} has {} elements, more than 65535.",
                            book.nameOf(request.object), spell(role), whole.columns));
  }
}

/// A tensor that declares no size is made as large as its uses need, where a kernel would have one of the tiling's
/// shape.
void warnOfGrowth(RuleBook& book, const Request& request, Role role, TensorRef tensor, int64_t end) {
  const Tiling& tiling = *request.asked.tiling;
  const OperandType type = request.signature->operand(role);
  if (request.isBatch() || (role == Role::C && request.write.sequential) || type.format != Format::Nd ||
      type.position != Position::Gm) {
    return;
  }
  const OrgShape& org = request.asked.org;
  if (org.m != tiling.M || org.n != tiling.N || org.ka != tiling.Ka || org.kb != tiling.Kb) {
    return;  // SetOrgShape has said that the matrices have another size.
  }
  const int64_t rows = role == Role::B ? tiling.Kb : tiling.M;
  const int64_t columns = role == Role::A ? tiling.Ka : tiling.N;
  // A tensor may hold several matrices, and then a block starts beyond the first.
  if (const int64_t whole = rows * columns; tensor.offset < whole && end > whole) {
    book.warn(
        Check::C19, Subject(fmt::format("{} outgrows the tiling", spell(role))),
        fmt::format("{} is {} x {} by {}'s tiling, which is {} elements, but the call reaches element {} of '{}'.",
                    spell(role), rows, columns, book.nameOf(request.object), whole, end - 1,
                    book.scenario.tensor(tensor.id).name),
        "Check the org shape, the tail and the offset. If the tensor is that large, give its `elements`.");
  }
}

void checkTensorSizes(RuleBook& book, const Request& request) {
  std::array<int64_t, kRoleCount> ends{};
  for (int64_t result = 0; result < request.results; ++result) {
    forEachPiece(request, result, [&](const Piece& piece) {
      for (size_t role = 0; role < kRoleCount; ++role) {
        if (const std::optional<Region>& region = piece.regions[role]) {
          ends[role] = std::max(ends[role], region->end());
        }
      }
    });
  }
  if (request.function == Function::Iterate && request.output) {
    const Tiling& tiling = *request.asked.tiling;
    ends[ordinal(Role::C)] = request.output->offset + capped(request.results, int64_t{tiling.baseM} * tiling.baseN);
  }
  for (const Role role : {Role::A, Role::B, Role::C, Role::Bias, Role::Quant, Role::ScaleA, Role::ScaleB}) {
    const std::optional<TensorRef> tensor = role == Role::C ? request.output : request.asked.tensor(role);
    if (!tensor || ends[ordinal(role)] == 0) {
      continue;
    }
    const bool workspace =
        role == Role::C && (request.function == Function::IterateNBatch || request.function == Function::Iterate);
    const TensorDecl& declared = book.scenario.tensor(tensor->id);
    if (declared.elements || declared.contents) {
      requireElements(book, workspace ? Check::C11 : Check::C19, workspace ? "the workspace" : spell(role), tensor->id,
                      ends[ordinal(role)]);
    } else if (role <= Role::C) {
      warnOfGrowth(book, request, role, *tensor, ends[ordinal(role)]);
    }
  }
}

}  // namespace

void requireElements(RuleBook& book, Check rule, std::string_view use, TensorId id, int64_t needed) {
  if (const int64_t has = book.plan.instance(id, book.core()).elements; has < needed) {
    book.broken(
        rule, Subject(use),
        fmt::format("'{}' has {} elements, and needs {} as {}.", book.scenario.tensor(id).name, has, needed, use));
  }
}

void checkRequest(RuleBook& book, const Request& request) {
  if (!request.asked.hasTiles() || request.fake) {
    return;
  }
  if (request.isBatch()) {
    warnOfBatchQuirks(book, request);
  } else {
    warnOfTileInsideBlock(book, request);
  }
  checkInputPitch(book, request, Role::A);
  checkInputPitch(book, request, Role::B);
  checkTensorSizes(book, request);
}

void checkPaddedFetch(RuleBook& book, const Call& call, const Effect& effect) {
  const auto fault = [&](Severity severity, const char* subject, std::string_view text) {
    book.report(severity, Check::C9, subject, fmt::format("{} has doPad, {}.", book.nameOf(call), text));
  };
  if (book.plan.position(call.tensors[0]) != Position::Ub || book.typesOf(call).c.format != Format::NdAlign) {
    return fault(Severity::Error, "doPad", "which needs a C in UB with the format ND_ALIGN");
  }
  if (!effect.delivery || !effect.delivery->request) {
    return;
  }
  const Request& request = *effect.delivery->request;
  // The client ignores the gaps in a synchronous run.
  if (request.asynchronous && (call[Param::SourceStride] != 0 || call[Param::DestinationStride] != 0)) {
    book.refuse("a padded GetTensorC with a srcGap or a dstGap");
  }
  forEachPiece(request, effect.delivery->result, [&](const Piece& piece) {
    const Tile tile = piece.tile;
    if (request.write.sequential && (call[Param::Rows] != tile.height || call[Param::Length] != tile.width)) {
      // Another number of rows copies less or more, but another width shifts every row.
      fault(errorIf(call[Param::Length] != tile.width && tile.height > 1), "padded shape",
            fmt::format("and copies {} x {}, but the tile is {} x {}", call[Param::Rows], call[Param::Length],
                        tile.height, tile.width));
    }
  });
}

}  // namespace kfcheck
