#include "harness/checks/rules/tiling_rules.h"

#include <bit>

#include "harness/reference/pieces.h"
#include "model/matmul/addressing.h"

namespace kfcheck {
namespace {

class TilingJudge {
 public:
  TilingJudge(RuleBook& book, InstanceId object, const Tiling& tiling, Transposes transposes)
      : book_(book),
        object_(object),
        name_(book.nameOf(object)),
        types_(book.scenario.object(object).signature),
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
    bases();
    bufferSizes();
    depths();
    formats(Role::A, trans_.a);
    formats(Role::B, trans_.b);
    output();
    constants();
    schedule();
    if (types_.config.isMdl()) {
      multiDataLoad();
    } else if (types_.config.base == ConfigTemplate::IbShareNorm) {
      sharedTemplate();
    }
  }

 private:
  using enum Severity;

  template <class... Values>
  void require(bool holds, Severity severity, Check rule, std::string_view subject, fmt::format_string<Values...> fault,
               Values&&... values) {
    if (!holds) {
      book_.report(severity, rule, Subject(subject),
                   fmt::format("In {}'s tiling, {}.", name_, fmt::format(fault, std::forward<Values>(values)...)));
    }
  }

  /// Returns whether the fields from `first` to `last` all lie in the range.
  bool within(Severity severity, Check rule, TilingField first, TilingField last, int32_t least,
              int32_t most = INT32_MAX) {
    const auto words = std::bit_cast<TilingWords>(t_);
    bool all = true;
    for (size_t word = TilingSpec::indexOf(first); word <= TilingSpec::indexOf(last); ++word) {
      if (words[word] < least || words[word] > most) {
        all = false;
        require(false, severity, rule, tilingFields()[word], "{} is {}; it must be {}", tilingFields()[word],
                words[word],
                most == INT32_MAX ? fmt::format("at least {}", least) : fmt::format("from {} to {}", least, most));
      }
    }
    return all;
  }

  bool fieldsInRange() {
    // The engine never reads usedCoreNum, and only the MDL templates read the steps along K.
    within(Warning, Check::T1, &Tiling::usedCoreNum, &Tiling::usedCoreNum, 1);
    within(errorIf(!book_.everSets(object_, Setter::OrgShape)), Check::T1, &Tiling::M, &Tiling::Kb, 1);
    const bool positive = within(Error, Check::T1, &Tiling::singleCoreM, &Tiling::stepN, 1);
    const bool positiveSteps = within(errorIf(types_.config.isMdl()), Check::T1, &Tiling::stepKa, &Tiling::stepKb, 1);
    within(errorIf(t_.isBias < 0), Check::T2, &Tiling::isBias, &Tiling::isBias, 0, 1);
    within(errorIf(t_.iterateOrder < 0 || types_.config.iterateOrder == IterateOrder::FromTiling), Check::T2,
           &Tiling::iterateOrder, &Tiling::iterateOrder, 0, 1);
    within(Warning, Check::T2, &Tiling::dbL0A, &Tiling::dbL0C, 0, 2);
    within(Error, Check::T2, &Tiling::shareMode, &Tiling::shareUbSize, 0);
    if (types_.isBatch()) {
      within(Error, Check::T23, &Tiling::ALayoutInfoB, &Tiling::BatchNum, 1);
    }
    return positive && (positiveSteps || !types_.config.isMdl());
  }

  static int64_t count(int64_t whole, int64_t piece) { return ceilDiv(whole, piece); }
  static int64_t sizeOf(ElementType type, int64_t rows, int64_t columns, int64_t copies = 1) {
    return ceilDiv<int64_t>(capped(capped(rows, columns), copies * bitsOf(type)), 8);
  }

  void shapes() {
    require(t_.singleCoreM <= t_.M && t_.singleCoreN <= t_.N && t_.singleCoreK <= std::min(t_.Ka, t_.Kb), Warning,
            Check::T3, "shape", "the single-core shape {} x {} x {} exceeds the whole, {} x {} x {}", t_.singleCoreM,
            t_.singleCoreN, t_.singleCoreK, t_.M, t_.N, std::min(t_.Ka, t_.Kb));
    const int64_t blocks =
        capped(count(t_.M, t_.singleCoreM) * count(t_.N, t_.singleCoreN), count(t_.Ka, t_.singleCoreK));
    // Chip 2201 has room for 25 blocks in its workspace, and at most 24 cube cores.
    const int64_t cores =
        int64_t{kMaxVectorCores} * (book_.scenario.launch.chip == Chip::Ascend2201 ? 24 : chip_.maxBlocks);
    require(t_.usedCoreNum < 1 || (t_.usedCoreNum == blocks && blocks <= cores), Warning, Check::T4, "cores",
            "usedCoreNum is {}; the shapes make {} blocks, and the chip has {} vector cores", t_.usedCoreNum, blocks,
            cores);
  }

  void bases() {
    require(t_.baseM % kFractalSide == 0 && t_.baseN % kFractalSide == 0, Error, Check::T5, "base",
            "baseM is {} and baseN is {}; both must be multiples of 16", t_.baseM, t_.baseN);
    // Where the manual asks for 16 floats, the vendor's own tiler gives whole blocks of 8.
    const int64_t unit = !trans_.a && trans_.b ? c0_ : std::min(c0_, kFractalSide);
    require(t_.baseK % unit == 0, Error, Check::T6, "base",
            "baseK is {}; with these types and transposes it must be a multiple of {}", t_.baseK, unit);
  }

  /// What the configuration fixes at compile time.
  void constants() {
    const MatmulConfig& config = types_.config;
    const auto same = [&](Severity severity, std::string_view field, uint32_t fixed, std::string_view own,
                          int64_t value) {
      require(fixed == 0 || fixed == value, severity, Check::T21, field, "{} is {}, but the configuration's {} is {}",
              own, value, field, fixed);
    };
    same(Error, "baseMN", config.baseMN, "baseM * baseN", int64_t{t_.baseM} * t_.baseN);
    // It only gives a view its length.
    same(Warning, "singleCoreMN", config.singleCoreMN, "singleCoreM * singleCoreN",
         int64_t{t_.singleCoreM} * t_.singleCoreN);
    same(errorIf(config.isBasicBlock()), "basicM", config.options[ConfigOption::BasicM], "baseM", t_.baseM);
    same(errorIf(config.isBasicBlock()), "basicN", config.options[ConfigOption::BasicN], "baseN", t_.baseN);
    same(errorIf(config.isBasicBlock()), "basicK", config.options[ConfigOption::BasicK], "baseK", t_.baseK);
    same(Warning, "singleCoreM", config.options[ConfigOption::SingleCoreM], "singleCoreM", t_.singleCoreM);
    same(Warning, "singleCoreN", config.options[ConfigOption::SingleCoreN], "singleCoreN", t_.singleCoreN);
    same(Warning, "singleCoreK", config.options[ConfigOption::SingleCoreK], "singleCoreK", t_.singleCoreK);
  }

  void schedule() {
    const MatmulConfig& config = types_.config;
    if (!config.isOuterProduct()) {
      return;
    }
    require(t_.singleCoreK <= t_.baseK || !(config.isMdl() || types_.isBatch()), Error, Check::T21, "OUTER_PRODUCT",
            "singleCoreK is {}, and OUTER_PRODUCT needs it within baseK, {}", t_.singleCoreK, t_.baseK);
    const int32_t step = config.iterateOrder == IterateOrder::OrderM ? t_.stepN : t_.stepM;
    require(!config.isMdl() || (config.iterateOrder != IterateOrder::FromTiling && step > 1), Error, Check::T21,
            "OUTER_PRODUCT",
            "OUTER_PRODUCT needs the configuration's iterateOrder: ORDER_M with a stepN above 1, or ORDER_N with such "
            "a stepM");
  }

  /// `declared` is the db field, and `used` what the engine makes of it.
  void fits(Check rule, std::string_view buffer, std::string_view what, int64_t piece, int32_t declared, int32_t used,
            uint64_t capacity) {
    const int32_t copies = std::max(std::clamp(declared, 1, 2), used);
    const auto room = static_cast<int64_t>(capacity);
    require(piece * copies <= room, errorIf(piece * used > room), rule, buffer,
            "{} takes {} bytes of {}{}, which has {}", what, piece * copies, buffer,
            copies > 1 ? " when double-buffered" : "", room);
    require(t_.shareMode != 1 || 2 * piece <= room, Error, Check::T18, buffer,
            "{} takes {} bytes, and shareMode leaves it half of {}, {}", what, piece, buffer, room / 2);
  }

  void bufferSizes() {
    const int32_t inL0 = types_.config.options[ConfigOption::A2B2Shared] != 0 ? 2 : piecesInL0(t_);
    fits(Check::T7, "L0A", "a baseM x baseK piece of A", pieceInL0(t_.baseM, trans_.a), t_.dbL0A, inL0, chip_.l0aBytes);
    fits(Check::T8, "L0B", "a baseK x baseN piece of B", pieceInL0(t_.baseN, !trans_.b), t_.dbL0B, inL0,
         chip_.l0bBytes);
    // SpecialMDL gives each of its buffers room for two tiles, and fills stepN of them.
    const bool isSpecial = types_.config.base == ConfigTemplate::SpecialMdl;
    const int32_t inL0c = (isSpecial ? std::min(t_.stepN, 2) : 1) + (t_.dbL0C != 2 ? 0 : (isSpecial ? 2 : 1));
    fits(Check::T9, "L0C", "a baseM x baseN tile", sizeOf(types_.accumulator(), t_.baseM, t_.baseN), t_.dbL0C, inL0c,
         chip_.l0cBytes);
    const int64_t bias = t_.isBias != 0 ? sizeOf(types_.bias.element, 1, t_.baseN) : 0;
    require(bias <= static_cast<int64_t>(chip_.biasTableBytes), Error, Check::T10, "bias",
            "baseN values of the bias take {} bytes, and the bias table has {}", bias, chip_.biasTableBytes);
    roomInL1(bias + (types_.quantises() ? sizeOf(ElementType::Uint64, 1, t_.baseN) : 0));
  }

  /// The engine pads a piece to whole blocks along K, and to whole squares if a load must transpose it.
  [[nodiscard]] int64_t pieceInL0(int64_t extent, bool isStoredByK) const {
    return sizeOf(types_.a.element, extent,
                  roundUp<int64_t>(t_.baseK, isStoredByK ? std::max(c0_, kFractalSide) : c0_));
  }
  [[nodiscard]] int64_t pieceInL1(int64_t extent, bool isStoredByK) const {
    return pieceInL0(isStoredByK ? roundUp(extent, c0_) : extent, isStoredByK);
  }

  /// L1 holds the pieces of A, those of B, and then the rows of the bias and the scales.
  void roomInL1(int64_t rows) {
    // The engine takes no room for an operand that the caller has put in L1.
    const int64_t ofA = types_.a.position == Position::Tscm ? 0 : capped(pieceInL1(t_.baseM, trans_.a), t_.depthA1);
    const int64_t pieceB = types_.b.position == Position::Tscm ? 0 : pieceInL1(t_.baseN, !trans_.b);
    const int64_t reserved = ofA + capped(pieceB, t_.depthB1) + rows;
    // Without MDL, room that lies last and that no piece ever fills does no harm. The vendor's tiler leaves such room.
    const int64_t filled = std::min<int64_t>(t_.depthB1, capped(t_.stepN, count(t_.singleCoreK, t_.baseK)));
    const int64_t used = rows != 0 || types_.config.isMdl() ? reserved : ofA + capped(pieceB, filled);
    const auto room = static_cast<int64_t>(chip_.l1Bytes);
    require(reserved <= room, errorIf(used > room), Check::T13, "L1",
            "depthA1 pieces of A, depthB1 pieces of B, the bias and the scales take {} bytes of L1, which has {}",
            reserved, room);
  }

  // The other templates use a depth as a number of cached pieces, whatever the steps are.
  void depths() {
    const auto depth = [&](Check rule, const char* field, int64_t given, const char* steps, int64_t single) {
      if (single > 0 && given != single && given != 2 * single) {
        book_.report(errorIf(types_.config.isMdl()), rule, field,
                     fmt::format("In {}'s tiling, {} is {}, but {} is {}.", name_, field, given, steps, single),
                     fmt::format("Set {} to {}, or to {} for double buffering.", field, single, 2 * single));
      }
    };
    depth(Check::T11, "depthA1", t_.depthA1, "stepM * stepKa", int64_t{t_.stepM} * t_.stepKa);
    depth(Check::T12, "depthB1", t_.depthB1, "stepN * stepKb", int64_t{t_.stepN} * t_.stepKb);
  }

  void formats(Role role, bool transposed) {
    const OperandType type = types_.operand(role);
    const StoredExtent whole = storedExtent(role, {t_.M, t_.N, role == Role::A ? t_.Ka : t_.Kb}, transposed);
    const StoredExtent block = storedExtent(role, Shape::of(t_), transposed);
    // The engine rounds both up, so the caller's data only has to be padded. C19 sees to that.
    for (const StoredExtent extent : {whole, block}) {
      require(type.format != Format::Nz || (extent.rows % kFractalSide == 0 && extent.columns % c0_ == 0), Warning,
              Check::T14, spell(role),
              "{} is NZ and stored as {} x {}; the engine reads it as padded to rows of 16 and columns of {}",
              spell(role), extent.rows, extent.columns, c0_);
    }
    if (role == Role::A && (type.format == Format::Vector || type.format == Format::Scalar)) {
      const bool oneRow = t_.singleCoreM == 1 || book_.everSets(object_, Setter::TailM);
      require(t_.M == 1 && !transposed, errorIf(transposed || !oneRow), Check::T16, "A",
              "M is {}{}, although A is a {}", t_.M, transposed ? " and A is transposed" : "", spell(type.format));
    }
    require(type.element != ElementType::Int4 || role != Role::A || !transposed, Error, Check::T17, "transpose",
            "A is int4 and transposed");
    if (bitsOf(type.element) == 4) {
      require(block.columns % 2 == 0 || type.isNzInput(), Error, Check::T17, spell(role),
              "a stored row of {} has {} {} elements, which is not whole bytes", spell(role), block.columns,
              spell(type.element));
    }
  }

  void output() {
    if (types_.c.format != Format::Nz) {
      return;
    }
    const int64_t width = types_.c.outputFractalWidth();
    require(t_.M % kFractalSide == 0 && t_.N % width == 0, Warning, Check::T14, "C",
            "C is NZ and {} x {}; the manual asks for a multiple of 16 rows and of {} columns", t_.M, t_.N, width);
    require(width == kFractalSide || t_.baseN % width == 0 || t_.singleCoreN <= t_.baseN, Error, Check::T14, "baseN",
            "baseN is {}, so tiles start inside the fractals of an 8-bit C in NZ, which have {} columns", t_.baseN,
            width);
  }

  void multiDataLoad() {
    const int64_t alongK = count(t_.singleCoreK, t_.baseK);
    const bool special = types_.config.base == ConfigTemplate::SpecialMdl;
    const int32_t mostStepN = special ? 2 : 1;
    require(alongK <= t_.stepKa || t_.stepM == 1, Error, Check::T19, "A",
            "stepKa is {} of {} pieces along K, so stepM must be 1, not {}", t_.stepKa, alongK, t_.stepM);
    require(alongK <= t_.stepKb || t_.stepN <= mostStepN, Error, Check::T19, "B",
            "stepKb is {} of {} pieces along K, so stepN must be at most {}, not {}", t_.stepKb, alongK, mostStepN,
            t_.stepN);
    const uint32_t preload = types_.config.options[ConfigOption::Mte2Preload];
    require((preload != 1 || alongK <= t_.stepKa) && (preload != 2 || alongK <= t_.stepKb), Error, Check::T19,
            "doMTE2Preload", "doMTE2Preload is {}, so stepK{} must cover all {} pieces along K", preload,
            preload == 1 ? 'a' : 'b', alongK);
    const auto [fewer, more] = std::minmax(t_.stepKa, t_.stepKb);
    require(more % fewer == 0 || alongK <= more, Error, Check::T20, "steps",
            "stepKa is {} and stepKb is {}; one must divide the other, or cover all {} pieces along K", t_.stepKa,
            t_.stepKb, alongK);
    // Only the CPU debugger asserts this. The vendor's tiler breaks it, and the result is right.
    const int64_t loadsOfA = count(alongK, t_.stepKa);
    const int64_t loadsOfB = count(alongK, t_.stepKb);
    require(loadsOfA % loadsOfB == 0 || loadsOfB % loadsOfA == 0, Warning, Check::T20, "loads",
            "A is loaded {} times along K and B {} times; the manual asks that one divides the other", loadsOfA,
            loadsOfB);
    piecesOfOneLoad(alongK);
  }

  /// MDL brings several pieces into L1 as one matrix, so each must begin where a load into L0 can.
  void piecesOfOneLoad(int64_t alongK) {
    if (c0_ <= kFractalSide) {
      return;
    }
    require(t_.baseK % c0_ == 0 || alongK == 1 || std::max(t_.stepKa, t_.stepKb) == 1, Error, Check::T6, "step",
            "baseK is {}; with MDL and several pieces in a step along K it must be a multiple of {}", t_.baseK, c0_);
    const auto side = [&](std::string_view axis, int64_t base, int64_t step, int64_t whole, int64_t mostPieces) {
      require(base % c0_ == 0 || std::min(step, count(whole, base)) <= mostPieces, Error, Check::T5, "step",
              "base{0} is {1} and step{0} is {2}; with MDL and these types and transposes, base{0} must be a multiple "
              "of {3}",
              axis, base, step, c0_);
    };
    // The loads of chip 3510 can still find a second piece.
    const int64_t mostPieces = book_.scenario.launch.chip == Chip::Ascend3510 ? 2 : 1;
    if (trans_.a) {
      side("M", t_.baseM, t_.stepM, t_.singleCoreM, mostPieces);
    }
    // For int8 alone the engine rounds the place of each piece of B up, also where B is transposed and has no gaps.
    if (const bool isInt8 = types_.b.element == ElementType::Int8; trans_.b == isInt8) {
      side("N", t_.baseN, t_.stepN, t_.singleCoreN, isInt8 ? 1 : mostPieces);
    }
  }

  void sharedTemplate() {
    require(types_.a.ibShare != types_.b.ibShare, Error, Check::T27, "operands",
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
    require((isA ? types_.a : types_.b).position == Position::Gm, Error, Check::T27, "position",
            "the shared {} must come from GM", shared);
    require(pieces <= (isA ? t_.depthA1 : t_.depthB1), Error, Check::T27, "depth",
            "the shared {0} has {1} pieces, more than depth{0}1", shared, pieces);
    require((isA ? t_.stepM : t_.stepN) >= tiles, Error, Check::T27, "step", "the shared {} needs {} of at least {}",
            shared, isA ? "stepM" : "stepN", tiles);
    const bool takesEitherOrder = !isA && book_.scenario.launch.chip == Chip::Ascend3510;
    require(orderN == isA || tiles == 1 || takesEitherOrder, Warning, Check::IterateQuirk, "iterateOrder",
            "{} is shared and has several tiles, which the vendor's engine mixes up unless iterateOrder is {}", shared,
            isA ? 1 : 0);
  }

  RuleBook& book_;
  InstanceId object_;
  const std::string& name_;
  const Signature& types_;
  const Tiling& t_;
  Transposes trans_;
  const ChipProfile& chip_;
  int64_t c0_;
};

}  // namespace

void checkTiling(RuleBook& book, InstanceId object, const Tiling& tiling, Transposes transposes) {
  TilingJudge(book, object, tiling, transposes).run();
}

}  // namespace kfcheck
