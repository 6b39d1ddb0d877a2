#include "harness/checks/rules/tiling_rules.h"

#include <bit>

#include "harness/reference/pieces.h"
#include "model/matmul/addressing.h"

namespace kfcheck {
namespace {

class TilingJudge {
 public:
  TilingJudge(RuleBook& book, const ObjectDecl& object, const Tiling& tiling, Transposes transposes)
      : book_(book),
        name_(object.name),
        types_(object.signature),
        t_(tiling),
        trans_(transposes),
        chip_(profile(book.scenario.launch.chip)),
        c0_(elementsPerBlock(types_.a.element)) {}

  void run() {
    // The other rules divide by these fields.
    if (!fieldsInRange()) {
      return;
    }
    shapes();
    bufferSizes();
    depths();
    formats(Role::A, trans_.a);
    formats(Role::B, trans_.b);
    output();
    if (types_.config.base == ConfigTemplate::Mdl) {
      multiDataLoad();
    } else if (types_.config.base == ConfigTemplate::IbShareNorm) {
      sharedTemplate();
    }
  }

 private:
  template <class... Values>
  void require(bool holds, const char* rule, std::string_view subject, fmt::format_string<Values...> fault,
               Values&&... values) {
    if (!holds) {
      book_.broken(rule, std::string(subject),
                   fmt::format("In {}'s tiling, {}.", name_, fmt::format(fault, std::forward<Values>(values)...)));
    }
  }

  bool within(const char* rule, TilingField first, TilingField last, int32_t least, int32_t most = INT32_MAX) {
    const auto words = std::bit_cast<TilingWords>(t_);
    bool all = true;
    for (size_t word = TilingSpec::indexOf(first); word <= TilingSpec::indexOf(last); ++word) {
      const bool holds = words[word] >= least && words[word] <= most;
      all = all && holds;
      if (!holds) {
        require(false, rule, tilingFields()[word], "{} is {}; it must be {}", tilingFields()[word], words[word],
                most == INT32_MAX ? fmt::format("at least {}", least) : fmt::format("from {} to {}", least, most));
      }
    }
    return all;
  }

  bool fieldsInRange() {
    const bool positive = within("tiling.T1", &Tiling::usedCoreNum, &Tiling::stepN, 1);
    const bool positiveSteps = within("tiling.T1", &Tiling::stepKa, &Tiling::stepKb, 1);
    within("tiling.T2", &Tiling::isBias, &Tiling::isBias, 0, 1);
    within("tiling.T2", &Tiling::iterateOrder, &Tiling::iterateOrder, 0, 1);
    within("tiling.T2", &Tiling::dbL0A, &Tiling::dbL0C, 0, 2);
    within("tiling.T2", &Tiling::shareMode, &Tiling::shareUbSize, 0);
    if (types_.isBatch()) {
      within("tiling.T23", &Tiling::ALayoutInfoB, &Tiling::BatchNum, 1);
    }
    return positive && positiveSteps;
  }

  static int64_t count(int64_t whole, int64_t piece) { return ceilDiv(whole, piece); }
  static int64_t sizeOf(ElementType type, int64_t rows, int64_t columns, int64_t copies = 1) {
    return ceilDiv<int64_t>(capped(capped(rows, columns), copies * bitsOf(type)), 8);
  }

  void shapes() {
    require(t_.singleCoreM <= t_.M && t_.singleCoreN <= t_.N && t_.singleCoreK <= std::min(t_.Ka, t_.Kb), "tiling.T3",
            "shape", "the single-core shape {} x {} x {} exceeds the whole, {} x {} x {}", t_.singleCoreM,
            t_.singleCoreN, t_.singleCoreK, t_.M, t_.N, std::min(t_.Ka, t_.Kb));
    const int64_t blocks =
        capped(count(t_.M, t_.singleCoreM) * count(t_.N, t_.singleCoreN), count(t_.Ka, t_.singleCoreK));
    // Chip 2201 has room for 25 blocks in its workspace, and at most 24 cube cores.
    const int64_t cores =
        int64_t{kMaxVectorCores} * (book_.scenario.launch.chip == Chip::Ascend2201 ? 24 : chip_.maxBlocks);
    require(t_.usedCoreNum == blocks && blocks <= cores, "tiling.T4", "cores",
            "usedCoreNum is {}; the shapes make {} blocks, and the chip has {} vector cores", t_.usedCoreNum, blocks,
            cores);
    require(t_.baseM % kFractalSide == 0 && t_.baseN % kFractalSide == 0, "tiling.T5", "base",
            "baseM is {} and baseN is {}; both must be multiples of 16", t_.baseM, t_.baseN);
    const int64_t unit = !trans_.a && trans_.b ? c0_ : kFractalSide;
    require(t_.baseK % unit == 0, "tiling.T6", "base",
            "baseK is {}; with these types and transposes it must be a multiple of {}", t_.baseK, unit);
    const int64_t tile = int64_t{t_.baseM} * t_.baseN;
    const int64_t block = int64_t{t_.singleCoreM} * t_.singleCoreN;
    require(types_.config.baseMN == 0 || types_.config.baseMN == tile, "tiling.T21", "baseMN",
            "baseM * baseN is {}, but the configuration's baseMN is {}", tile, types_.config.baseMN);
    require(types_.config.singleCoreMN == 0 || types_.config.singleCoreMN == block, "tiling.T21", "singleCoreMN",
            "singleCoreM * singleCoreN is {}, but the configuration's singleCoreMN is {}", block,
            types_.config.singleCoreMN);
  }

  void fits(const char* rule, std::string_view buffer, std::string_view what, int64_t piece, int32_t copies,
            uint64_t capacity) {
    const int64_t needed = piece * std::clamp(copies, 1, 2);
    const auto room = static_cast<int64_t>(capacity);
    require(needed <= room, rule, buffer, "{} takes {} bytes of {}{}, which has {}", what, needed, buffer,
            copies == 2 ? " when double-buffered" : "", room);
    require(t_.shareMode != 1 || 2 * piece <= room, "tiling.T18", buffer,
            "{} takes {} bytes, and shareMode leaves it half of {}, {}", what, piece, buffer, room / 2);
  }

  void bufferSizes() {
    fits("tiling.T7", "L0A", "a baseM x baseK piece of A", sizeOf(types_.a.element, t_.baseM, t_.baseK), t_.dbL0A,
         chip_.l0aBytes);
    fits("tiling.T8", "L0B", "a baseK x baseN piece of B", sizeOf(types_.b.element, t_.baseN, t_.baseK), t_.dbL0B,
         chip_.l0bBytes);
    fits("tiling.T9", "L0C", "a baseM x baseN tile", sizeOf(types_.accumulator(), t_.baseM, t_.baseN), t_.dbL0C,
         chip_.l0cBytes);
    const int64_t bias = t_.isBias != 0 ? sizeOf(types_.bias.element, 1, t_.baseN) : 0;
    require(bias <= static_cast<int64_t>(chip_.biasTableBytes), "tiling.T10", "bias",
            "baseN values of the bias take {} bytes, and the bias table has {}", bias, chip_.biasTableBytes);
    const int64_t rowsOfA = trans_.a ? roundUp<int64_t>(t_.baseM, c0_) : t_.baseM;
    const int64_t columnsOfB = trans_.b ? t_.baseN : roundUp<int64_t>(t_.baseN, c0_);
    const int64_t inL1 = sizeOf(types_.a.element, rowsOfA, t_.baseK, t_.depthA1) +
                         sizeOf(types_.b.element, columnsOfB, t_.baseK, t_.depthB1) + bias;
    require(inL1 <= static_cast<int64_t>(chip_.l1Bytes), "tiling.T13", "L1",
            "depthA1 pieces of A, depthB1 pieces of B and the bias take {} bytes of L1, which has {}", inL1,
            chip_.l1Bytes);
  }

  void depths() {
    const auto depth = [&](const char* rule, const char* field, int64_t given, const char* steps, int64_t single) {
      if (given != single && given != 2 * single) {
        book_.broken(rule, field,
                     fmt::format("In {}'s tiling, {} is {}, but {} is {}.", name_, field, given, steps, single),
                     fmt::format("Set {} to {}, or to {} for double buffering.", field, single, 2 * single));
      }
    };
    depth("tiling.T11", "depthA1", t_.depthA1, "stepM * stepKa", int64_t{t_.stepM} * t_.stepKa);
    depth("tiling.T12", "depthB1", t_.depthB1, "stepN * stepKb", int64_t{t_.stepN} * t_.stepKb);
  }

  void formats(Role role, bool transposed) {
    const OperandType type = types_.operand(role);
    const StoredExtent whole = storedExtent(role, {t_.M, t_.N, role == Role::A ? t_.Ka : t_.Kb}, transposed);
    const StoredExtent block = storedExtent(role, Shape::of(t_), transposed);
    for (const StoredExtent extent : {whole, block}) {
      require(type.format != Format::Nz || (extent.rows % kFractalSide == 0 && extent.columns % c0_ == 0), "tiling.T14",
              spell(role), "{} is NZ and stored as {} x {}; its rows must be a multiple of 16 and its columns of {}",
              spell(role), extent.rows, extent.columns, c0_);
    }
    require(type.format != Format::Nd || whole.columns <= UINT16_MAX || types_.config.intrinsicsCheck, "tiling.T15",
            spell(role), "a stored row of {} has {} elements, more than 65535", spell(role), whole.columns);
    if (role == Role::A && (type.format == Format::Vector || type.format == Format::Scalar)) {
      require(t_.M == 1 && !transposed, "tiling.T16", "A", "M is {}{}, although A is a {}", t_.M,
              transposed ? " and A is transposed" : "", spell(type.format));
    }
    if (type.element == ElementType::Int4) {
      require(role != Role::A || !transposed, "tiling.T17", "transpose", "A is int4 and transposed");
      require(block.columns % 2 == 0, "tiling.T17", spell(role),
              "a stored row of {} has {} int4 elements, which is not whole bytes", spell(role), block.columns);
    }
  }

  void output() {
    const int64_t width = isEightBit(types_.c.element) ? 2 * kFractalSide : kFractalSide;
    require(types_.c.format != Format::Nz || (t_.M % kFractalSide == 0 && t_.N % width == 0), "tiling.T14", "C",
            "C is NZ and {} x {}; M must be a multiple of 16 and N of {}", t_.M, t_.N, width);
  }

  void multiDataLoad() {
    const int64_t alongK = count(t_.singleCoreK, t_.baseK);
    require(alongK <= t_.stepKa || t_.stepM == 1, "tiling.T19", "A",
            "stepKa is {} of {} pieces along K, so stepM must be 1, not {}", t_.stepKa, alongK, t_.stepM);
    require(alongK <= t_.stepKb || t_.stepN == 1, "tiling.T19", "B",
            "stepKb is {} of {} pieces along K, so stepN must be 1, not {}", t_.stepKb, alongK, t_.stepN);
    const int64_t loadsOfA = count(alongK, t_.stepKa);
    const int64_t loadsOfB = count(alongK, t_.stepKb);
    require(loadsOfA % loadsOfB == 0 || loadsOfB % loadsOfA == 0, "tiling.T20", "loads",
            "A is loaded {} times along K and B {} times; one must divide the other", loadsOfA, loadsOfB);
  }

  void sharedTemplate() {
    require(types_.a.ibShare != types_.b.ibShare, "tiling.T27", "operands",
            "the IBShare template needs ibShare on exactly one of A and B");
    if (types_.a.ibShare == types_.b.ibShare) {
      return;
    }
    const bool isA = types_.a.ibShare;
    const std::string_view shared = isA ? "A" : "B";
    const int64_t tiles = isA ? count(t_.singleCoreM, t_.baseM) : count(t_.singleCoreN, t_.baseN);
    const int64_t pieces = tiles * count(t_.singleCoreK, t_.baseK);
    const IterateOrder order = types_.config.iterateOrder;
    const bool orderN = order == IterateOrder::FromTiling ? t_.iterateOrder == 1 : order == IterateOrder::OrderN;
    require((isA ? types_.a : types_.b).position == Position::Gm, "tiling.T27", "position",
            "the shared {} must come from GM", shared);
    require(pieces <= (isA ? t_.depthA1 : t_.depthB1), "tiling.T27", "depth",
            "the shared {0} has {1} pieces, more than depth{0}1", shared, pieces);
    require(orderN != isA || (isA ? t_.stepM : t_.stepN) >= tiles, "tiling.T27", "step",
            "with this iterateOrder the shared {} needs {} of at least {}", shared, isA ? "stepM" : "stepN", tiles);
  }

  RuleBook& book_;
  const std::string& name_;
  const Signature& types_;
  const Tiling& t_;
  Transposes trans_;
  const ChipProfile& chip_;
  int64_t c0_;
};

}  // namespace

void checkTiling(RuleBook& book, const ObjectDecl& object, const Tiling& tiling, Transposes transposes) {
  TilingJudge(book, object, tiling, transposes).run();
}

void checkBatchCall(RuleBook& book, const Request& request) {
  const Signature& types = *request.signature;
  const Tiling& tiling = *request.asked.tiling;
  const int64_t a = request.counts.a;
  const int64_t b = request.counts.b;
  const Layout layout = types.a.layout;
  const auto sharesRows = [](Layout each) { return each == Layout::Bsngd || each == Layout::Sbngd; };
  if (request.write.sequential && (sharesRows(layout) || sharesRows(types.c.layout))) {
    book.broken("tiling.T22", "sequential", "A batch in BSNGD or SBNGD is written sequentially.");
  }
  if (a < 1 || b < 1 || (a % b != 0 && b % a != 0)) {
    book.broken(
        "tiling.T25", "divide",
        fmt::format("batchA is {} and batchB is {}; both must be at least 1, and one must divide the other.", a, b));
    return;
  }
  if (layout != Layout::Normal && tiling.ALayoutInfoG * b != tiling.BLayoutInfoG * a) {
    book.broken("tiling.T25", "groups",
                fmt::format("batchA is {} and batchB is {}, which is not the ratio of the G axes, {} and {}.", a, b,
                            tiling.ALayoutInfoG, tiling.BLayoutInfoG));
  }
  if (std::max(a, b) > tiling.BatchNum && (request.asked.bias || types.config.batchMode == BatchMode::LessThanL1)) {
    book.broken("tiling.T25", "BatchNum",
                fmt::format("The call has {} products, and the tiling's BatchNum makes room for {}.", std::max(a, b),
                            tiling.BatchNum));
  }
  int64_t bytes = 0;
  for (const Role role : {Role::A, Role::B}) {
    const int64_t count = role == Role::A ? a : b;
    const Axes axes = Axes::of(tiling, role);
    if (layout == Layout::Bsngd && axes.n * axes.g % count != 0) {
      book.broken("tiling.T26", std::string(spell(role)),
                  fmt::format("batch{} is {}, which does not divide the {} matrices of one b.", spell(role), count,
                              axes.n * axes.g));
    }
    const ElementType type = types.operand(role).element;
    const StoredExtent extent = storedExtent(role, Shape::of(tiling), request.asked.input(role).transposed);
    bytes += capped(capped(roundUp(extent.rows, kFractalSide), roundUp(extent.columns, elementsPerBlock(type))),
                    count * bitsOf(type)) /
             8;
  }
  const auto l1Bytes = static_cast<int64_t>(profile(book.scenario.launch.chip).l1Bytes);
  if (bytes > l1Bytes && !(layout == Layout::Normal && types.config.batchMode >= BatchMode::LargerThanL1)) {
    book.broken("tiling.T24", "L1",
                fmt::format("The call's {} matrices of A and {} of B take {} bytes of L1, which has {}.", a, b, bytes,
                            l1Bytes));
  }
}

}  // namespace kfcheck
