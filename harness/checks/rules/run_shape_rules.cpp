// The tiling rules that depend on the shape and the counts of one run.
#include "harness/checks/rules/tiling_rules.h"
#include "harness/reference/pieces.h"
#include "model/matmul/addressing.h"

namespace kfcheck {

void checkRunShape(RuleBook& book, const Request& request) {
  const Signature& types = *request.signature;
  const Tiling& tiling = *request.asked.tiling;
  const Shape shape = request.asked.shape;
  const Shape block = Shape::of(tiling);
  if (types.config.base == ConfigTemplate::IbShareNorm &&
      (shape.m > block.m || shape.n > block.n || shape.k > block.k)) {
    book.broken(Check::T27, "tail",
                fmt::format("The run is {} x {} x {}, and the IBShare template allows no tail beyond the single-core "
                            "shape, {} x {} x {}.",
                            shape.m, shape.n, shape.k, block.m, block.n, block.k),
                "Give the tiling the largest shape.");
  }
  if (types.config.isBasicBlock() && request.asked.hasTiles() &&
      (shape.m % tiling.baseM != 0 || shape.n % tiling.baseN != 0)) {
    book.broken(Check::T21, "whole tiles",
                fmt::format("The run is {} x {}, and the BasicBlock templates need whole tiles of {} x {}.", shape.m,
                            shape.n, tiling.baseM, tiling.baseN),
                "Use the NORM template for a shape with tails.");
  }
  const OrgShape& org = request.asked.org;
  if (const int32_t pitch = org.pitchOfC(); request.function == Function::IterateAll && request.write == WriteMode{} &&
                                            types.c.format == Format::Nd && types.c.position == Position::Gm &&
                                            shape.m > 1 && pitch > 0 && shape.n > pitch) {
    book.broken(Check::C19, "the rows of C",
                fmt::format("The run has {} columns, but the rows of C lie {} elements apart.", shape.n, pitch),
                "Give the width of C to the tiling or to SetOrgShape.");
  }
  if ((types.a.format == Format::Vector || types.a.format == Format::Scalar) && shape.m > 1) {
    book.broken(Check::T16, "A",
                fmt::format("The run has {} rows, although A is a {}.", shape.m, spell(types.a.format)));
  }
}

void checkBatchCall(RuleBook& book, const Request& request) {
  const Signature& types = *request.signature;
  const Tiling& tiling = *request.asked.tiling;
  const int64_t a = request.counts.a;
  const int64_t b = request.counts.b;
  const Layout layout = types.a.layout;
  const auto sharesRows = [](Layout each) { return each == Layout::Bsngd || each == Layout::Sbngd; };
  if (request.write.sequential && (sharesRows(layout) || sharesRows(types.c.layout))) {
    book.broken(Check::T22, "sequential", "A batch in BSNGD or SBNGD is written sequentially.");
  }
  if (a < 1 || b < 1 || (a % b != 0 && b % a != 0)) {
    book.broken(
        Check::T25, "divide",
        fmt::format("batchA is {} and batchB is {}; both must be at least 1, and one must divide the other.", a, b));
    return;
  }
  if (layout != Layout::Normal && tiling.ALayoutInfoG * b != tiling.BLayoutInfoG * a) {
    book.broken(Check::T25, "groups",
                fmt::format("batchA is {} and batchB is {}, which is not the ratio of the G axes, {} and {}.", a, b,
                            tiling.ALayoutInfoG, tiling.BLayoutInfoG));
  }
  if (std::max(a, b) > tiling.BatchNum && (request.asked.bias || types.config.batchMode == BatchMode::LessThanL1)) {
    book.broken(Check::T25, "BatchNum",
                fmt::format("The call has {} products, and the tiling's BatchNum makes room for {}.", std::max(a, b),
                            tiling.BatchNum));
  }
  const Axes ofC = Axes::of(tiling, Role::C);
  const int64_t outputs = ceilDiv(std::max(a, b), summedProducts(tiling));
  const int64_t inRow = capped(capped(ofC.n, ofC.g), types.c.layout == Layout::Sbngd ? ofC.b : 1);
  if (sharesRows(types.c.layout) && types.c.position == Position::Gm && outputs > inRow && request.asked.shape.m > 1) {
    book.broken(Check::T26, "C",
                fmt::format("The call has {} outputs, and the axes of C leave room for {} in a row.", outputs, inRow));
  }
  int64_t bytes = 0;
  for (const Role role : {Role::A, Role::B}) {
    const int64_t count = role == Role::A ? a : b;
    const Axes axes = Axes::of(tiling, role);
    if (types.operand(role).layout == Layout::Bsngd && axes.n * axes.g % count != 0) {
      // It is a call that runs on into the next b that goes wrong.
      book.report(errorIf(count * request.results > axes.n * axes.g), Check::T26, Subject(spell(role)),
                  fmt::format("batch{} is {}, which does not divide the {} matrices of one b.", spell(role), count,
                              axes.n * axes.g));
    }
    const ElementType type = types.operand(role).element;
    const StoredExtent extent = storedExtent(role, Shape::of(tiling), request.asked.input(role).transposed);
    // Each operand has room for BatchNum matrices, and what lies behind it begins after all of them.
    const bool isLast = role == Role::B && !request.asked.bias;
    const int64_t room = isLast ? count : std::max<int64_t>(count, tiling.BatchNum);
    bytes += capped(capped(roundUp(extent.rows, kFractalSide), roundUp(extent.columns, elementsPerBlock(type))),
                    room * bitsOf(type)) /
             8;
  }
  const auto l1Bytes = static_cast<int64_t>(profile(book.scenario.launch.chip).l1Bytes);
  if (bytes > l1Bytes && !(layout == Layout::Normal && splitsBatches(types.config))) {
    book.broken(Check::T24, "L1",
                fmt::format("The call's {} matrices of A and {} of B reach to byte {} of L1, which has {}.", a, b,
                            bytes, l1Bytes));
  }
}

}  // namespace kfcheck
