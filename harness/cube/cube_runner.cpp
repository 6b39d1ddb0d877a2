#include "harness/cube/cube_runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/checks/cube_checks.h"
#include "harness/checks/findings.h"
#include "harness/cube/access_history.h"
#include "harness/cube/cube_tensors.h"
#include "harness/cube/expectation.h"
#include "harness/cube/pipe_scheduler.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

/// What the reference costs for each byte of a destination, in multiply-adds.
constexpr int64_t kWorkPerByte = 16;

class CubeRun {
 public:
  CubeRun(const Scenario& scenario, CubeHeaders* headers, uint64_t dataSeed)
      : scenario_(scenario),
        headers_(headers),
        chip_(scenario.launch.chip),
        states_{CubeState(chip_, CoreId::Aiv0), CubeState(chip_, CoreId::Aiv1), CubeState(chip_, CoreId::Aic)},
        tensors_(scenario, states_, headers, dataSeed, fresh_) {
    tainted_ = !fresh_.empty();
    report(0);
    const CubeProgram& program = *scenario.cube;
    if (usesPipeFlags(program.statements) || !program.of(CoreId::Aiv0).empty() || !program.of(CoreId::Aiv1).empty() ||
        tensors_.overlap()) {
      history_.emplace(program, findings_);
      for (CubeState& each : states_) {
        each.accesses = &accesses_;
      }
    }
  }

  CubeOutcome run() {
    PipeScheduler scheduler(
        scenario_, findings_,
        [this](const ProgramStep& step, PipeTick tick, const PipeClock& before) { runCall(step, tick, before); });
    if (scheduler.run()) {
      for (const CoreId core : kCores) {
        warnOfRegistersLeftSet(core);
      }
    }
    outcome_.findings = findings_.take();
    for (size_t i = 0; i < scenario_.cube->tensors.size(); ++i) {
      const auto id = static_cast<TensorId>(i);
      if (const CubeTensor& tensor = scenario_.cube->tensors[i]; tensor.space == Space::Gm) {
        outcome_.tensors.push_back({tensor.name, tensor.type, tensors_.elements(id), tensors_.takeBytes(id)});
      }
    }
    return std::move(outcome_);
  }

 private:
  /// What a core's registers were last set by.
  struct RegisterLines {
    std::array<int, 4> watches{};
    int atomic = 0;
  };

  CubeState& state() { return states_[ordinal(core_)]; }

  void warnOfRegistersLeftSet(CoreId core) {
    core_ = core;
    const RegisterLines& lines = registerLines_[ordinal(core)];
    for (const WatchParams& watch : state().registers.watches) {
      if (watch.isEnable != 0) {
        warn({"CheckLocalMemoryIA", "the program ends with a watchpoint armed; it must be disarmed after use"});
        report(lines.watches[static_cast<size_t>(watch.enableBit)]);
      }
    }
    if (state().registers.atomic != Atomic::Store) {
      warn({"atomic", "the program ends with an atomic mode on, which the next kernel inherits; call SetAtomicNone"});
      report(lines.atomic);
    }
  }

  void runCall(const ProgramStep& step, PipeTick tick, const PipeClock& before) {
    const CubeStatement& statement = *step.statement;
    core_ = tick.core;
    line_ = statement.line;
    const std::string_view instruction = specOf(*statement.op).name;
    try {
      std::array<uint32_t, 2> written{};
      const CubeCall asked = resolve(step, written);
      const CubeCall built = throughHeaders(asked, written);
      std::optional<Expectation> expectation;
      if (writesTensor(asked.op)) {
        spend(kWorkPerByte * (asked.operands[0].tensor.end - asked.operands[0].tensor.begin));
        expectation.emplace(state(), asked);
      }
      accesses_.clear();
      execute(state(), built);
      if (history_) {
        recordAccesses(statement, built, tick, before);
      }
      accepted(asked, built, expectation);
      noteFeature(statement,
                  std::accumulate(asked.values[0].begin(), asked.values[0].end(), uint64_t{0},
                                  [](uint64_t bits, int64_t value) { return 2 * bits + (value != 0 ? 1 : 0); }) %
                      61);
    } catch (const CubeFault& fault) {
      ++outcome_.refused;
      noteFeature(statement, std::hash<std::string>()(fault.subject()) + ordinal(fault.kind()));
      // What a refused or misbuilt instruction should have written or signalled is missing for that reason alone.
      const bool follows = fault.kind() == CubeFault::Kind::Undefined || fault.kind() == CubeFault::Kind::UnitFlag;
      if (fresh_.empty() && !misbuilt_ && !(tainted_ && follows)) {
        fresh_.push_back(findingOf(fault, instruction));
      }
      tainted_ = true;
    }
    report(statement.line);
  }

  void recordAccesses(const CubeStatement& statement, const CubeCall& call, PipeTick tick, const PipeClock& before) {
    for (const OperandAccess& access : accesses_) {
      const auto named = std::find_if(call.operands.begin(), call.operands.end(), [&](const CubeOperand& operand) {
        return operand.buffer == access.operand.buffer && operand.offset == access.operand.offset;
      });
      // The others are what registers point to, and the scales that travel with an operand.
      if (named == call.operands.end()) {
        continue;
      }
      const auto index = static_cast<size_t>(named - call.operands.begin());
      const bool writes = access.use != Use::Read;
      history_->record(
          {&statement, statement.tensors[index].tensor, tick, writes, handshakeOf(call, named->space(), writes)},
          before, access);
    }
  }

  TensorUse::Handshake handshakeOf(const CubeCall& call, Space space, bool writes) {
    if (space == Space::Gm && writes && state().registers.atomic != Atomic::Store) {
      return TensorUse::Handshake::Atomic;
    }
    return space == Space::L0c && call.usesUnitFlag() ? TensorUse::Handshake::UnitFlag : TensorUse::Handshake::None;
  }

  void noteFeature(const CubeStatement& statement, uint64_t verdict) {
    constexpr size_t kMostFeatures = 256;
    if (outcome_.features.size() < kMostFeatures) {
      const int64_t bits = statement.tensors.empty() ? 0 : tensors_.operand(statement.tensors[0].tensor, core_).bits();
      const uint64_t form = scramble(2 * ordinal(*statement.op) + ordinal(chip_), static_cast<uint64_t>(bits));
      outcome_.features.push_back(scramble(form, verdict));
    }
  }

  void accepted(const CubeCall& asked, const CubeCall& built, std::optional<Expectation>& expectation) {
    ++outcome_.executed;
    if (asked.op == CubeOp::Watch) {
      registerLines_[ordinal(core_)].watches[static_cast<size_t>(built.params<WatchParams>().enableBit)] = line_;
    } else if (atomicSetBy(asked.op)) {
      registerLines_[ordinal(core_)].atomic = line_;
    } else if (asked.op == CubeOp::Mmad || asked.op == CubeOp::MmadMx) {
      const auto shape = built.params<MmadParams>();
      spend((shape.m * shape.n + 64 * (shape.m + shape.n)) * shape.k);
    }
    if (const std::optional<Caveat> caveat = caveatOf(chip_, asked)) {
      warn(*caveat);
    }
    // The reference takes only parameters that have been accepted.
    if (const auto wrong = expectation && asked.values == built.values ? expectation->mismatch() : std::nullopt) {
      const std::string_view instruction = specOf(asked.op).name;
      fresh_.push_back({.check = Check::ResultMismatch,
                        .subject = Subject(instruction),
                        .message = fmt::format("After {}, {}.", instruction, *wrong)});
    }
  }

  CubeCall resolve(const ProgramStep& step, std::array<uint32_t, 2>& written) {
    const CubeStatement& statement = *step.statement;
    CubeCall call{*statement.op};
    for (const TensorArgument& argument : statement.tensors) {
      const CubeOperand tensor = tensors_.operand(argument.tensor, core_);
      const int64_t offset = step.valueOf(argument.offset, scenario_.file);
      if (offset < 0 || offset > tensors_.elements(argument.tensor)) {
        refuse(CubeFault::Kind::Bounds, name(tensor.space()), "the offset ", offset, " lies outside a tensor of ",
               tensors_.elements(argument.tensor), " elements");
      }
      if (offset * tensor.bits() % 8 != 0) {
        refuse(CubeFault::Kind::Alignment, name(tensor.space()), "the offset ", offset,
               " lies in the middle of a byte");
      }
      call.operands.push_back(tensor.plusBytes(byteCount(tensor.type, offset)));
    }
    const std::vector<CubeStruct>& structs = specOf(call.op).structs;
    for (size_t group = 0; group < structs.size(); ++group) {
      call.values[group] = specOf(structs[group]).defaults();
    }
    for (const CubeArgument& argument : statement.arguments) {
      const CubeField& field = specOf(structs[argument.group]).fields[argument.field];
      int64_t& value = call.values[argument.group][argument.field];
      value = step.valueOf(argument.value, scenario_.file);
      written[argument.group] |= 1U << argument.field;
      if (field.isElement() && call.op == CubeOp::SetPadValue) {
        padNumber_ = argument.real.value_or(value);
        value = 0;
      } else if (field.isElement()) {
        value = elementBits(field.name, argument.real.value_or(value), call.operands[0].type);
      }
    }
    applyPadNumber(call);
    return call;
  }

  /// The register holds bits, and only the load that reads it knows their type.
  void applyPadNumber(const CubeCall& call) {
    if (padNumber_ && (call.op == CubeOp::Load3dV1 || call.op == CubeOp::Load3dV2 || call.op == CubeOp::Load3dPro ||
                       call.op == CubeOp::LoadWithStride)) {
      if (call.op != CubeOp::Load3dPro && call.registerWrites().padValue) {
        padNumber_.reset();
      } else {
        state().registers.padValue = static_cast<uint32_t>(elementBits("padValue", *padNumber_, call.operands[0].type));
      }
    }
  }

  /// For 8-bit and 4-bit floats, the vendor's structs take the bits.
  static int64_t elementBits(std::string_view field, double number, DataType type) {
    const std::optional<Bits> bits = encode(isMinifloat(type) ? DataType::Uint8 : type, number);
    if (!bits) {
      refuse(CubeFault::Kind::Range, field, field, " is ", fmt::format("{}", number), ", which ", name(type),
             " cannot hold");
    }
    return static_cast<int64_t>(*bits);
  }

  /// What kfcheck would refuse anyway is not put to the header.
  CubeCall throughHeaders(CubeCall call, const std::array<uint32_t, 2>& written) {
    const std::vector<CubeStruct>& structs = specOf(call.op).structs;
    for (size_t group = 0; headers_ != nullptr && group < structs.size(); ++group) {
      const CubeStructSpec& spec = specOf(structs[group]);
      bool fits = spec.chip.value_or(chip_) == chip_;
      for (size_t i = 0; i < spec.fields.size(); ++i) {
        const CubeField& field = spec.fields[i];
        const int64_t value = call.values[group][i];
        fits = fits && (value == field.fallback ||
                        (value >= field.lowest && value <= field.highest && field.chip.value_or(chip_) == chip_));
      }
      if (fits) {
        call.values[group] = headers_->build(chip_, structs[group], call.values[group], written[group], fresh_);
      }
    }
    return call;
  }

  void spend(int64_t work) {
    if ((work_ += work) > limits::kWork) {
      throw InputError(scenario_.file, line_,
                       fmt::format("the program has more work than the limit of {} multiply-adds", limits::kWork));
    }
  }

  void warn(Caveat caveat) {
    fresh_.push_back({.check = Check::CubeAdvisory,
                      .subject = Subject(caveat.subject),
                      .message = fmt::format("Note that {}.", caveat.cause),
                      .severity = Severity::Warning,
                      .blame = Blame::Caller});
  }

  void report(int line) {
    for (Finding& finding : fresh_) {
      misbuilt_ = misbuilt_ || finding.blame == Blame::Implementation;
      const Place place{core_, finding.place.line != 0 ? finding.place.line : line};
      findings_.add(place, std::move(finding));
    }
    fresh_.clear();
  }

  const Scenario& scenario_;
  CubeHeaders* headers_;
  Chip chip_;
  CoreStates states_;
  /// The core of the current statement.
  CoreId core_ = CoreId::Aic;
  /// Those of the current statement.
  std::vector<Finding> fresh_;
  CubeTensors tensors_;
  Findings findings_;
  CubeOutcome outcome_;
  /// Only a program that could race or overwrite its own data pays for one.
  std::optional<AccessHistory> history_;
  std::vector<OperandAccess> accesses_;
  std::optional<double> padNumber_;
  std::array<RegisterLines, kCoreCount> registerLines_{};
  int line_ = 0;
  int64_t work_ = 0;
  bool tainted_ = false;
  /// The implementation has gone wrong, so later refusals are not the program's fault.
  bool misbuilt_ = false;
};

}  // namespace

CubeOutcome runCubeProgram(const Scenario& scenario, CubeHeaders* headers, uint64_t dataSeed) {
  return CubeRun(scenario, headers, dataSeed).run();
}

}  // namespace kfcheck
