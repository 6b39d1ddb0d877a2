#include "harness/checks/rules/call_rules.h"

#include "harness/checks/rules/request_rules.h"
#include "harness/reference/copies.h"

namespace kfcheck {
namespace {

/// The part of the configuration that forbids a call, if any does.
std::optional<std::string_view> switchedOffBy(const MatmulConfig& config, Op op) {
  struct Switch {
    bool concernsCall;
    bool on;
    std::string_view field;
  };
  const std::array<Switch, 12> switches{{
      {op == Op::End, config.enableEnd, "enableEnd"},
      {setsOrgShape(op), config.enableSetOrgShape, "enableSetOrgShape"},
      {op == Op::SetBias, config.enableSetBias, "enableSetBias"},
      {setsTail(op), config.enableSetTail, "enableSetTail"},
      {op == Op::SetQuantScalar || op == Op::SetQuantVector, config.enableQuantVector, "enableQuantVector"},
      {op == Op::SetSelfDefineData, config.enableSetDefineData, "enableSetDefineData"},
      {kindOf(op) == CallKind::TileFetch, config.enableGetTensorC, "enableGetTensorC"},
      {op == Op::IterateNBatch || kindOf(op) == CallKind::BatchFetch, config.isNBatch, "isNBatch"},
      {op == Op::Iterate, config.allows(IterateMode::Normal), "iterateMode"},
      {op == Op::IterateAll, config.allows(IterateMode::All), "iterateMode"},
      {op == Op::IterateBatch, config.allows(IterateMode::Batch), "iterateMode"},
      {op == Op::IterateNBatch, config.allows(IterateMode::NBatch), "iterateMode"},
  }};
  for (const Switch& each : switches) {
    if (each.concernsCall && !each.on) {
      return each.field;
    }
  }
  return std::nullopt;
}

/// The service passes over a call that is switched off. Whether that changes a result or leaves a wait unanswered.
bool isMissed(const Call& call, const MatmulConfig& config, const ObjectIntent& before) {
  // The handler of Iterate serves IterateAll too.
  if (call.op == Op::IterateAll) {
    return !config.allows(IterateMode::Normal);
  }
  if (setsTail(call.op)) {
    return before.asked.shape.withTail(call.tail()) != before.asked.shape;
  }
  if (setsOrgShape(call.op)) {
    OrgShape org = call.orgShape();
    org.kc = org.pitchOfC();
    return !before.asked.tiling || org != OrgShape::of(*before.asked.tiling);
  }
  return call.op != Op::End && call.op != Op::SetSelfDefineData;
}

void checkAllowed(RuleBook& book, const Call& call, const ObjectIntent& before) {
  const Signature& types = book.typesOf(call);
  if (call.op == Op::Init && types.isShared()) {
    book.broken(Check::C2, "shared",
                fmt::format("{} is called on a shared object, whose service ignores it.", book.nameOf(call)));
  } else if (call.op != Op::Init && kindOf(call.op) != CallKind::Local && !before.asked.tiling) {
    book.broken(Check::C2, "no tiling", fmt::format("{} is called before the object has a tiling.", book.nameOf(call)),
                "Call Init first.");
  }
  if (const std::optional<std::string_view> field = switchedOffBy(types.config, call.op)) {
    book.report(errorIf(isMissed(call, types.config, before)), Check::C16, Subject(*field),
                fmt::format("{} is called, although the configuration's {} rules it out.", book.nameOf(call), *field));
  }
  const bool batch = kindOf(call.op) == CallKind::BatchRun || kindOf(call.op) == CallKind::BatchFetch;
  if ((startsRun(call.op) || kindOf(call.op) == CallKind::TileFetch || batch) && batch != types.isBatch()) {
    book.broken(
        Check::C16, "layout",
        fmt::format("{} is called on an object whose A has layout {}.", book.nameOf(call), spell(types.a.layout)));
  }
  if (call.op == Op::IterateAll && call.flag(Param::Fake) && !types.sharesInput()) {
    book.broken(Check::C15, "fakeMsg",
                fmt::format("{} has fakeMsg=true, but neither A nor B is ibShare.", book.nameOf(call)));
  }
  if (types.sharesBothInputs() && startsRun(call.op) &&
      (call.op != Op::IterateAll || book.plan.position(call.tensors[0]) != Position::Gm)) {
    if (book.scenario.launch.usesSsbuf() && call.op == Op::Iterate && !types.config.enableMixDualMaster) {
      book.refuse("Iterate with the SSBuffer transport, on an object that shares both A and B,");
    }
    book.broken(
        Check::C24, "call",
        fmt::format("{} shares both A and B, so its only run is IterateAll into GM.", book.nameOf(call.object)));
  }
  if (call.op == Op::Iterate && types.config.isOuterProduct()) {
    book.refuse("Iterate with scheduleType OUTER_PRODUCT, which makes two tiles at a time,");
  }
  if (call.op == Op::Iterate && types.config.base == ConfigTemplate::SpecialMdl && before.asked.tiling &&
      before.asked.tiling->stepN > 1) {
    book.refuse("Iterate with the SpecialMDL template and a stepN above 1, which makes several tiles at a time,");
  }
}

void checkOperandTypes(RuleBook& book, const Call& call, const ObjectIntent& before) {
  const Signature& types = book.typesOf(call);
  const CallSpec& spec = specOf(call.op);
  if (spec.tensors.size() == 1 && !spec.tensors[0].position && spec.tensors[0].role != Role::Quant) {
    const Role role = *spec.tensors[0].role;
    const Position position = book.plan.position(call.tensors[0]);
    const Position declared = types.operand(role).position;
    // What lies in UB reaches the cube core through GM anyway, so a tensor in GM will do for it. The rules on requests
    // see to the org shape, which such an input ignores.
    const bool servesForUb = declared == Position::Ub && position == Position::Gm && !book.scenario.launch.usesSsbuf();
    if (position != declared && !(servesForUb && role == Role::C)) {
      book.report(errorIf(!servesForUb), Check::C18, "position",
                  fmt::format("{} gets a tensor in {}, but the type of {} says {}.", book.nameOf(call), spell(position),
                              spell(role), spell(declared)));
    }
  } else if (spec.tensors.size() == 2 && types.operand(*spec.tensors[0].role).position == Position::Tscm) {
    book.broken(Check::C18, "position",
                fmt::format("{} goes through GM, but the operand's type says TSCM.", book.nameOf(call)));
  } else if (spec.tensors.size() == 2 && book.scenario.launch.usesSsbuf() &&
             types.operand(*spec.tensors[0].role).position == Position::Ub) {
    book.broken(Check::C18, "position",
                fmt::format("{} goes through GM, but with the SSBuffer an operand whose type says UB does not.",
                            book.nameOf(call)));
  }
  if (call.op == Op::SetBias && before.asked.tiling && before.asked.tiling->isBias == 0) {
    book.broken(Check::C18, "isBias", fmt::format("{} is called, but the tiling has no isBias.", book.nameOf(call)),
                "Set isBias = 1 in the tiling.");
  }
  if (!setsInput(call.op)) {
    return;
  }
  const OperandType type = types.operand(call.inputRole());
  const bool scalar = spec.tensors.empty();
  if (scalar != (type.format == Format::Scalar)) {
    book.broken(Check::C18, "scalar",
                fmt::format("{} gets a {}, but the operand's format is {}.", book.nameOf(call),
                            scalar ? "number" : "tensor", spell(type.format)));
  } else if (call.flag(Param::Transpose) && !type.isTrans) {
    book.broken(Check::C18, "transpose",
                fmt::format("{} transposes {}, but its type does not declare isTrans.", book.nameOf(call),
                            spell(call.inputRole())),
                "Declare isTrans = true in the operand's type.");
  } else if (!scalar && !call.flag(Param::Transpose) && type.isTrans && bitsOf(type.element) != 16 &&
             before.asked.tiling) {
    // The engine sizes its pieces of L1 by isTrans. Only a base that is not whole blocks is padded in another way.
    const Tiling& tiling = *before.asked.tiling;
    const int64_t unit = std::max(kFractalSide, elementsPerBlock(type.element));
    const bool padded =
        (call.inputRole() == Role::A ? tiling.baseM : tiling.baseN) % unit != 0 || tiling.baseK % unit != 0;
    book.report(errorIf(padded), Check::C18, "transpose",
                fmt::format("{} does not transpose {}, but for {} the flag must equal the type's isTrans.",
                            book.nameOf(call), spell(call.inputRole()), spell(type.element)));
  }
}

void checkBatchArguments(RuleBook& book, const Call& call, const ObjectIntent& before) {
  const Signature& types = book.typesOf(call);
  const auto require = [&](bool holds, const char* subject, std::string_view fault) {
    if (!holds) {
      book.broken(Check::C17, subject, fmt::format("{} {}.", book.nameOf(call), fault));
    }
  };
  if (call.op == Op::GetBatchTensorC && !call.flag(Param::Sequential)) {
    book.warn(Check::C17, "fetch",
              fmt::format("{} copies into UB without enSequentialWrite, which CANN 8.1 asserts in a debug build.",
                          book.nameOf(call)));
  }
  if (kindOf(call.op) != CallKind::BatchRun) {
    return;
  }
  const BatchCounts counts = call.batch().counts;
  require(before.asked.quantMode != QuantMode::Vector || !types.quantises(), "quantisation",
          "runs with a quantisation vector");
  require(call.op != Op::IterateNBatch || call[Param::BatchLoop] >= 1, "loops", "has a batchLoop of 0");
  require(
      call.op != Op::IterateBatch || call.sync() == Sync::Yes || book.plan.position(call.tensors[0]) == Position::Gm,
      "local", "is asynchronous, with a local C");
  require(types.a.layout != Layout::Normal ||
              (counts.a > 0 && counts.b > 0 && counts.products() % std::min(counts.a, counts.b) == 0),
          "counts", "has batch counts of which neither divides the other");
}

void checkSizes(RuleBook& book, const Call& call) {
  for (size_t i = 0; i < specOf(call.op).tensors.size(); ++i) {
    const TensorRef tensor = call.tensors[i];
    const uint64_t bytes = bytesOf(book.plan.type(tensor), book.plan.length(tensor, book.core()));
    if (book.plan.position(tensor) == Position::Ub && bytes % kCopyBlockBytes != 0 && !isReadOrWrite(call.op) &&
        call.op != Op::SetLocalWorkspace) {
      book.broken(Check::C19, "blocks",
                  fmt::format("{} gets {} bytes of '{}' in UB, which is not whole 32-byte blocks.", book.nameOf(call),
                              bytes, book.scenario.tensor(tensor.id).name));
    }
  }
  if (isReadOrWrite(call.op) && call[Param::Count] != 0) {
    requireElements(book, Check::C19, "a part that is read or written", call.tensors[0].id,
                    call.tensors[0].offset + call[Param::Count]);
  }
  if (isDataCopy(call.op) || isSetWithCopy(call.op)) {
    const CopyShape copy(call, book.plan.type(call.tensors[0]), book.plan.copiedElements(call, book.core()));
    requireElements(book, Check::C19, "the destination of a copy", call.tensors[0].id,
                    call.tensors[0].offset + copy.destinationElements());
    requireElements(book, Check::C19, "the source of a copy", call.tensors[1].id,
                    call.tensors[1].offset + copy.sourceElements());
  }
}

}  // namespace

void checkCall(RuleBook& book, const Call& call, const ObjectIntent* before) {
  checkSizes(book, call);
  if (before == nullptr) {
    return;
  }
  checkAllowed(book, call, *before);
  checkOperandTypes(book, call, *before);
  checkBatchArguments(book, call, *before);
  if (call.op == Op::Iterate && call.flag(Param::PartialSum) && book.typesOf(call).config.usesUnitFlag()) {
    book.warn(Check::IterateQuirk, "unit flag",
              fmt::format("{} adds a partial sum while enUnitFlag is on, so the vendor's engine waits for a Fixpipe "
                          "that never comes.",
                          book.nameOf(call)),
              "Set enUnitFlag = false in the configuration.");
  }
  if (call.op == Op::SetQuantScalar && before->sent.quantMode == QuantMode::Vector) {
    book.warn(
        Check::IterateQuirk, "quantisation",
        "Going from SetQuantVector to SetQuantScalar without Init leaves the vendor's engine with parts of both.");
  }
}

}  // namespace kfcheck
