#include "harness/checks/rules/call_rules.h"

#include "harness/reference/copies.h"
#include "harness/reference/pieces.h"

namespace kfcheck {
namespace {

/// The part of the configuration that forbids a call, if any does.
std::optional<std::string_view> switchedOffBy(const MatmulConfig& config, Op op) {
  const auto unless = [](bool allowed, std::string_view field) {
    return allowed ? std::nullopt : std::optional(field);
  };
  switch (op) {
    case Op::End:
      return unless(config.enableEnd, "enableEnd");
    case Op::SetOrgShape:
    case Op::SetOrgShapeMnk:
      return unless(config.enableSetOrgShape, "enableSetOrgShape");
    case Op::SetBias:
    case Op::DisableBias:
      return unless(config.enableSetBias, "enableSetBias");
    case Op::SetTail:
    case Op::SetSingleShape:
      return unless(config.enableSetTail, "enableSetTail");
    case Op::SetQuantScalar:
    case Op::SetQuantVector:
      return unless(config.enableQuantVector, "enableQuantVector");
    case Op::SetSelfDefineData:
      return unless(config.enableSetDefineData, "enableSetDefineData");
    case Op::Iterate:
      return unless(config.allows(IterateMode::Normal), "iterateMode");
    case Op::IterateAll:
      return unless(config.allows(IterateMode::All), "iterateMode");
    case Op::IterateBatch:
      return unless(config.allows(IterateMode::Batch), "iterateMode");
    case Op::IterateNBatch:
      return config.isNBatch ? unless(config.allows(IterateMode::NBatch), "iterateMode") : "isNBatch";
    default:
      return isBatchFetch(op) ? unless(config.isNBatch, "isNBatch")
                              : unless(!isTileFetch(op) || config.enableGetTensorC, "enableGetTensorC");
  }
}

void checkAllowed(RuleBook& book, const Call& call, const ObjectIntent& before) {
  const Signature& types = book.typesOf(call);
  if (call.op == Op::Init && types.isShared()) {
    book.broken("contract.C2", "shared",
                fmt::format("{} is called on a shared object, whose service ignores it.", book.nameOf(call)));
  } else if (call.op != Op::Init && !before.asked.tiling) {
    book.broken("contract.C2", "no tiling",
                fmt::format("{} is called before the object has a tiling.", book.nameOf(call)), "Call Init first.");
  }
  if (const std::optional<std::string_view> field = switchedOffBy(types.config, call.op)) {
    book.broken("contract.C16", std::string(*field),
                fmt::format("{} is called, although the configuration's {} rules it out.", book.nameOf(call), *field));
  }
  const bool batch = isBatchRun(call.op) || isBatchFetch(call.op);
  if ((isIterateCall(call.op) || isTileFetch(call.op) || batch) && batch != types.isBatch()) {
    book.broken(
        "contract.C16", "layout",
        fmt::format("{} is called on an object whose A has layout {}.", book.nameOf(call), spell(types.a.layout)));
  }
  if (call.op == Op::IterateAll && call.flag(Param::Fake) && !types.sharesInput()) {
    book.broken("contract.C15", "fakeMsg",
                fmt::format("{} has fakeMsg=true, but neither A nor B is ibShare.", book.nameOf(call)));
  }
  if (types.a.ibShare && types.b.ibShare && isIterateCall(call.op) &&
      (call.op != Op::IterateAll || book.plan.position(call.tensors[0]) != Position::Gm)) {
    book.broken(
        "contract.C24", "call",
        fmt::format("{} shares both A and B, so its only run is IterateAll into GM.", book.nameOf(call.object)));
  }
}

void checkOperandTypes(RuleBook& book, const Call& call, const ObjectIntent& before) {
  const Signature& types = book.typesOf(call);
  const CallSpec& spec = specOf(call.op);
  if (spec.tensors.size() == 1 && !spec.tensors[0].position) {
    const Role role = *spec.tensors[0].role;
    if (const Position position = book.plan.position(call.tensors[0]); position != types.operand(role).position) {
      book.broken("contract.C18", "position",
                  fmt::format("{} gets a tensor in {}, but the type of {} says {}.", book.nameOf(call), spell(position),
                              spell(role), spell(types.operand(role).position)));
    }
  } else if (spec.tensors.size() == 2 && types.operand(*spec.tensors[0].role).position == Position::Tscm) {
    book.broken("contract.C18", "position",
                fmt::format("{} goes through GM, but the operand's type says TSCM.", book.nameOf(call)));
  }
  if (call.op == Op::SetBias && before.asked.tiling && before.asked.tiling->isBias == 0) {
    book.broken("contract.C18", "isBias", fmt::format("{} is called, but the tiling has no isBias.", book.nameOf(call)),
                "Set isBias = 1 in the tiling.");
  }
  if (call.op < Op::SetTensorA || call.op > Op::SetTensorBWithCopy) {
    return;
  }
  const OperandType type = types.operand(call.inputRole());
  const bool scalar = spec.tensors.empty();
  if (scalar != (type.format == Format::Scalar)) {
    book.broken("contract.C18", "scalar",
                fmt::format("{} gets a {}, but the operand's format is {}.", book.nameOf(call),
                            scalar ? "number" : "tensor", spell(type.format)));
  } else if (call.flag(Param::Transpose) && !type.isTrans) {
    book.broken("contract.C18", "transpose",
                fmt::format("{} transposes {}, but its type does not declare isTrans.", book.nameOf(call),
                            spell(call.inputRole())),
                "Declare isTrans = true in the operand's type.");
  } else if (!scalar && !call.flag(Param::Transpose) && type.isTrans && bitsOf(type.element) != 16) {
    book.broken("contract.C18", "transpose",
                fmt::format("{} does not transpose {}, but for {} the flag must equal the type's isTrans.",
                            book.nameOf(call), spell(call.inputRole()), spell(type.element)));
  }
}

void checkBatchArguments(RuleBook& book, const Call& call, const ObjectIntent& before) {
  const Signature& types = book.typesOf(call);
  const auto require = [&](bool holds, const char* subject, std::string_view fault) {
    if (!holds) {
      book.broken("contract.C17", subject, fmt::format("{} {}.", book.nameOf(call), fault));
    }
  };
  require(call.op != Op::GetBatchTensorC || call.flag(Param::Sequential), "fetch",
          "copies into UB without enSequentialWrite");
  if (!isBatchRun(call.op)) {
    return;
  }
  const BatchCounts counts = call.batch().counts;
  require(before.asked.quantMode == QuantMode::Off && !types.quantises(), "quantisation", "runs with quantisation");
  require(types.a.layout == types.b.layout, "layouts", "has A and B in different layouts");
  require(call.op != Op::IterateNBatch || call[Param::BatchLoop] >= 1, "loops", "has a batchLoop of 0");
  require(
      call.op != Op::IterateBatch || call.sync() == Sync::Yes || book.plan.position(call.tensors[0]) == Position::Gm,
      "local", "is asynchronous, with a local C");
  require(types.a.layout != Layout::Normal ||
              (counts.a > 0 && counts.b > 0 && counts.products() % std::min(counts.a, counts.b) == 0),
          "counts", "has batch counts of which neither divides the other");
}

void requireElements(RuleBook& book, const char* rule, std::string_view use, TensorId id, int64_t needed) {
  if (const int64_t has = book.plan.instance(id, book.core()).elements; has < needed) {
    book.broken(
        rule, std::string(use),
        fmt::format("'{}' has {} elements, and needs {} as {}.", book.scenario.tensor(id).name, has, needed, use));
  }
}

void checkSizes(RuleBook& book, const Call& call) {
  for (size_t i = 0; i < specOf(call.op).tensors.size(); ++i) {
    const TensorRef tensor = call.tensors[i];
    const uint64_t bytes = bytesOf(book.plan.type(tensor), book.plan.length(tensor, book.core()));
    if (book.plan.position(tensor) == Position::Ub && bytes % kCopyBlockBytes != 0 && call.op != Op::Read &&
        call.op != Op::Write) {
      book.broken("contract.C19", "blocks",
                  fmt::format("{} gets {} bytes of '{}' in UB, which is not whole 32-byte blocks.", book.nameOf(call),
                              bytes, book.scenario.tensor(tensor.id).name));
    }
  }
  if (isDataCopy(call.op) || isSetWithCopy(call.op)) {
    const CopyShape copy(call, book.plan.type(call.tensors[0]), book.plan.copiedElements(call, book.core()));
    requireElements(book, "contract.C19", "the destination of a copy", call.tensors[0].id,
                    call.tensors[0].offset + copy.destinationElements());
    requireElements(book, "contract.C19", "the source of a copy", call.tensors[1].id,
                    call.tensors[1].offset + copy.sourceElements());
  }
}

void warnOfQuirks(RuleBook& book, const Request& request) {
  const Tiling& tiling = *request.asked.tiling;
  const OperandType c = request.signature->c;
  const int64_t summed = summedProducts(tiling);
  if (c.format == Format::NdAlign && c.position == Position::Gm &&
      tiling.singleCoreN % elementsPerBlock(c.element) != 0) {
    book.bent("iterate.quirk", "ND_ALIGN",
              "The vendor's engine pads the rows of an ND_ALIGN batch in GM but not the start of each matrix, so its "
              "outputs overlap.");
  }
  if (summed > 1 && request.asked.bias && request.counts.products() * request.results > summed) {
    book.bent("iterate.quirk", "bias",
              "The vendor's engine gives the bias only to the first output of a batch that sums its G axis.");
  }
  if (request.batch.partialSum || (request.write.sequential && request.tiles->size() > 1)) {
    book.bent("iterate.quirk", "one tile",
              "In a batch, enSequentialWrite suits matrices of one tile only, and enPartialSum is not supported.");
  }
}

}  // namespace

void checkCall(RuleBook& book, const Call& call, const ObjectIntent* before) {
  checkSizes(book, call);
  if (call.op == Op::CrossCoreSetFlag || call.op == Op::CrossCoreWaitFlag) {
    const size_t id = ordinal(eventId(static_cast<uint64_t>(call[Param::Id])));
    if (id < 2 * book.scenario.objects.size() || id == book.limits.startupEvent) {
      book.broken("contract.C3", "flag",
                  fmt::format("{} uses event {}, which belongs to {}.", book.nameOf(call), id,
                              id == book.limits.startupEvent ? "start-up" : book.scenario.objects[id / 2].name));
    }
  }
  if (before == nullptr) {
    return;
  }
  checkAllowed(book, call, *before);
  checkOperandTypes(book, call, *before);
  checkBatchArguments(book, call, *before);
  if (call.op == Op::SetQuantScalar && before->sent.quantMode == QuantMode::Vector) {
    book.bent(
        "iterate.quirk", "quantisation",
        "Going from SetQuantVector to SetQuantScalar without Init leaves the vendor's engine with parts of both.");
  }
}

void checkRequest(RuleBook& book, const Request& request) {
  if (!request.asked.hasTiles()) {
    return;
  }
  if (request.isBatch()) {
    warnOfQuirks(book, request);
  }
  // Any other tensor is as large as its uses need.
  const auto hasOwnSize = [&](const std::optional<TensorRef>& tensor) {
    return tensor && (book.scenario.tensor(tensor->id).elements || book.scenario.tensor(tensor->id).contents);
  };
  if (!hasOwnSize(request.output) && std::none_of(kInputRoles.begin(), kInputRoles.end(),
                                                  [&](Role role) { return hasOwnSize(request.asked.tensor(role)); })) {
    return;
  }
  const bool intoWorkspace = request.function == Function::IterateNBatch || request.function == Function::Iterate;
  std::array<std::optional<std::pair<TensorId, int64_t>>, kRoleCount> needs;
  for (int64_t result = 0; result < request.results; ++result) {
    forEachPiece(request, result, [&](const Piece& piece) {
      for (size_t role = 0; role < kRoleCount; ++role) {
        if (const std::optional<Region>& region = piece.regions[role]) {
          needs[role] = {region->tensor(), std::max(region->end(), needs[role] ? needs[role]->second : 0)};
        }
      }
    });
  }
  if (request.function == Function::Iterate && request.output) {
    const Tiling& tiling = *request.asked.tiling;
    needs[ordinal(Role::C)] = {request.output->id,
                               request.output->offset + capped(request.results, int64_t{tiling.baseM} * tiling.baseN)};
  }
  for (size_t role = 0; role < kRoleCount; ++role) {
    const bool workspace = intoWorkspace && role == ordinal(Role::C);
    if (needs[role]) {
      requireElements(book, workspace ? "contract.C11" : "contract.C19",
                      workspace ? "the workspace" : spell(static_cast<Role>(role)), needs[role]->first,
                      needs[role]->second);
    }
  }
}

}  // namespace kfcheck
