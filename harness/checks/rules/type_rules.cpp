// The combinations of types, positions and formats that the matmul library supports.
#include <algorithm>

#include "harness/checks/rules/tiling_rules.h"

namespace kfcheck {
namespace {

template <class Value>
bool isOneOf(Value value, std::initializer_list<Value> values) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

/// How a combination of element types fares.
enum class Support : uint8_t { Listed, Unlisted, Missing };

/// The bias counts only if the object can have one.
Support supportOf(const Signature& types, Chip chip, bool hasBias) {
  using enum ElementType;
  const bool newer = chip == Chip::Ascend3510;
  const ElementType input = types.a.element;
  const ElementType bias = hasBias ? types.bias.element : types.accumulator();
  const ElementType c = types.c.element == Uint8 ? Int8 : types.c.element;
  if (!multiplies(input, types.b.element)) {
    return Support::Missing;
  }
  if (isMinifloat(input)) {
    return newer && isOneOf(bias, {Float, Half, Bfloat16}) && isFloating(c) ? Support::Listed : Support::Missing;
  }
  if (!isFloating(input)) {
    const bool hasMmad = input == Int8 || (input == Int4 && !newer);
    if (!hasMmad || bias != Int32 || !(isOneOf(c, {Int32, Half, Int8}) || (newer && c == Bfloat16))) {
      return Support::Missing;
    }
    return input == Int4 && c == Int8 ? Support::Unlisted : Support::Listed;
  }
  if (!(isOneOf(bias, {Float, Half}) || (bias == Bfloat16 && newer)) || !(isFloating(c) || c == Int8)) {
    return Support::Missing;
  }
  // The bias and the output are converted apart from each other and from the inputs, so the engine takes any mix.
  const bool halfBiasUnlisted = bias == Half && (c == Int8 || (input == Bfloat16 && c == Bfloat16));
  return halfBiasUnlisted || (c == Int8 && input == Float) ? Support::Unlisted : Support::Listed;
}

class TypeJudge {
 public:
  TypeJudge(RuleBook& book, InstanceId object)
      : book_(book), object_(object), types_(book.scenario.object(object).signature), config_(types_.config) {}

  void run() {
    elements();
    formats();
    configuration();
    if (types_.isBatch()) {
      batch();
    }
  }

 private:
  using enum Format;
  using enum Severity;

  void require(bool holds, Severity severity, Check rule, const char* subject, std::string_view fault) {
    if (!holds) {
      book_.report(severity, rule, subject, fmt::format("In {}, {}.", book_.nameOf(object_), fault));
    }
  }

  void elements() {
    if (isMinifloat(types_.c.element)) {
      book_.refuse("an 8-bit or 4-bit float for C");
    }
    const Chip chip = book_.scenario.launch.chip;
    const bool hasBias = book_.scenario.object(object_).tiling[&Tiling::isBias].value_or(0) != 0 ||
                         book_.everSets(object_, Setter::Bias);
    if (const Support support = supportOf(types_, chip, hasBias); support != Support::Listed) {
      require(false, errorIf(support == Support::Missing), Check::T21, "types",
              fmt::format("{} x {} to {}{} is not a combination that {} chip {}", spell(types_.a.element),
                          spell(types_.b.element), spell(types_.c.element),
                          hasBias ? fmt::format(" with a bias of {}", spell(types_.bias.element)) : "",
                          support == Support::Missing ? "exists on" : "the manual lists for", spell(chip)));
    }
  }

  void formats() {
    require(isOneOf(types_.a.format, {Nd, Nz, ColumnMajor, Vector, Scalar}), Error, Check::T21, "A",
            "A must be ND, NZ, COLUMN_MAJOR, VECTOR or SCALAR");
    require(isOneOf(types_.b.format, {Nd, Nz, ColumnMajor}), Error, Check::T21, "B",
            "B must be ND, NZ or COLUMN_MAJOR");
    require(isOneOf(types_.c.format, {Nd, NdAlign, Nz, ColumnMajor}), Error, Check::T21, "C",
            "C must be ND, ND_ALIGN, NZ or COLUMN_MAJOR");
    for (const OperandType& operand : {types_.a, types_.b, types_.c}) {
      if (operand.format == ColumnMajor) {
        columnMajor(operand);
      }
    }
    require(types_.bias.format == Nd, Warning, Check::T21, "bias", "the bias is not ND, but is read as that");
    require(types_.a.format != Scalar || isOneOf(types_.a.element, {ElementType::Half, ElementType::Float}),
            errorIf(types_.a.element != ElementType::Bfloat16), Check::T21, "scalar", "a SCALAR must be half or float");
    require(types_.a.format != Scalar || book_.scenario.launch.chip == Chip::Ascend2201, Warning, Check::IterateQuirk,
            "SCALAR",
            "A is a SCALAR, but chip 3510 cannot fill L0A, so the vendor's engine multiplies what lies there");
    for (const OperandType& input : {types_.a, types_.b}) {
      require(input.position != Position::Tscm || input.format != Nd, Warning, Check::T21, "L1",
              "an input in L1 is declared ND, but is read as NZ");
    }
  }

  void columnMajor(const OperandType& operand) {
    require(book_.scenario.launch.chip == Chip::Ascend3510, Error, Check::T21, "COLUMN_MAJOR",
            "an operand is COLUMN_MAJOR, which only chip 3510 can copy");
    if (operand.position != Position::Gm || types_.isBatch()) {
      book_.refuse("COLUMN_MAJOR in a batch or outside GM");
    }
  }

  void configuration() {
    require(config_.isBiasBatch || (types_.isBatch() && config_.batchMode != BatchMode::SingleLargerThanL1), Error,
            Check::T21, "isBiasBatch", "isBiasBatch may be off only for a batch, and not with SINGLE_LARGE_THAN_L1");
    const bool allNormal =
        types_.a.layout == Layout::Normal && types_.b.layout == Layout::Normal && types_.c.layout == Layout::Normal;
    require(!splitsBatches(config_) || allNormal, Error, Check::T22, "batchMode",
            "a LARGE_THAN_L1 mode needs the layout NORMAL for A, B and C");
    require(!types_.sharesBothInputs() || config_.base == ConfigTemplate::Norm, Error, Check::C24, "template",
            "sharing both A and B needs the NORM template");
    const ConfigOptions& options = config_.options;
    const bool hasBlock =
        options[ConfigOption::BasicM] != 0 && options[ConfigOption::BasicN] != 0 && options[ConfigOption::BasicK] != 0;
    require(!config_.isBasicBlock() || (hasBlock && isOneOf(types_.a.format, {Nd, Nz}) && !config_.isOuterProduct()),
            Error, Check::T21, "BasicBlock",
            "a BasicBlock template needs basicM, basicN and basicK, a matrix for A, and INNER_PRODUCT");
    const bool allInGm =
        types_.a.position == Position::Gm && types_.b.position == Position::Gm && types_.bias.position == Position::Gm;
    const bool avoidsConflicts =
        options[ConfigOption::L1BankConflictOptimise] != 0 && book_.scenario.launch.chip == Chip::Ascend3510;
    require(!avoidsConflicts || (config_.base == ConfigTemplate::Mdl && allInGm), Error, Check::T21,
            "enableL1BankConflictOptimise",
            "enableL1BankConflictOptimise needs the MDL template, and all inputs in GM");
  }

  void batch() {
    require(config_.base == ConfigTemplate::Norm, Error, Check::T22, "template", "a batch needs the NORM template");
    require(types_.b.layout != Layout::None, Error, Check::T22, "no layout", "A has a batch layout, and B has none");
    require(types_.b.layout == Layout::None || types_.a.layout == types_.b.layout, Warning, Check::T22, "layouts",
            "A and B have different layouts, where the manual asks for one");
    require(config_.batchMode != BatchMode::SingleLargerThanL1 || types_.c.position != Position::Ub ||
                !book_.scenario.launch.usesSsbuf(),
            Warning, Check::IterateQuirk, "SINGLE_LARGE_THAN_L1",
            "a SINGLE_LARGE_THAN_L1 batch goes into UB, for which the vendor's engine computes nothing");
    require(types_.a.element != ElementType::Int4, Error, Check::T22, "types", "a batch cannot be int4");
    require(!types_.quantises(), Warning, Check::T22, "types",
            "the batch is quantised, which the manual does not allow");
    for (const OperandType& operand : {types_.a, types_.b, types_.c}) {
      require(operand.format != Nz || !isOneOf(operand.layout, {Layout::Bsngd, Layout::Sbngd}), Error, Check::T22,
              "format", "BSNGD and SBNGD cannot be NZ");
    }
  }

  RuleBook& book_;
  InstanceId object_;
  const Signature& types_;
  const MatmulConfig& config_;
};

}  // namespace

void checkTypes(RuleBook& book, InstanceId object) { TypeJudge(book, object).run(); }

}  // namespace kfcheck
