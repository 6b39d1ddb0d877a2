#include "model/service/model_service.h"

#include <algorithm>
#include <utility>

#include "model/queue/ssbuf_transport.h"
#include "model/service/request_arithmetic.h"

namespace kfcheck {
namespace {

bool isEnabled(const MatmulConfig& config, Function function) {
  switch (function) {
    case Function::Init:
      return config.enableInit;
    case Function::SetOrgShape:
      return config.enableSetOrgShape;
    case Function::Iterate:
      return config.allows(IterateMode::Normal);
    case Function::GetTensorC:
      return config.enableGetTensorC;
    case Function::IterateAll:
      return config.allows(IterateMode::All) || config.allows(IterateMode::Normal);
    case Function::IterateBatch:
      return config.allows(IterateMode::Batch);
    case Function::IterateNBatch:
      return config.allows(IterateMode::NBatch) && config.isNBatch;
    case Function::End:
      return config.enableEnd;
    default:
      return true;
  }
}

WriteMode writeModeOf(SlotReader& message) {
  return {static_cast<Atomic>(message.get(Field::Atomic)), message.flag(Field::Sequential)};
}

OrgShape orgShapeOf(SlotReader& message) {
  return {message.getInt(Field::OrgM), message.getInt(Field::OrgN), message.getInt(Field::OrgKa),
          message.getInt(Field::OrgKb), message.getInt(Field::OrgKc)};
}

BatchCounts countsOf(SlotReader& message) { return {message.getInt(Field::BatchA), message.getInt(Field::BatchB)}; }

}  // namespace

void ModelService::setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) {
  wire_ = &endpoint.transport().wire();
  instance_ = instance;
  if (types_.sharesOneInput() && endpoint.client() == CoreId::Aiv0) {
    engine_.reserveSharedCache();
  }
  if (tiling) {
    engine_.init(*tiling);
    publishL1Inputs(endpoint);
  }
}

// The cores reuse one copy of the shared matrix in L1, so their requests must alternate, core 0 first.
Turn ModelService::takeTurn(FunctionCode function, TurnRecord& record, CoreId sender) {
  if (!types_.sharesOneInput() || function != codeOf(*wire_, Function::IterateAll)) {
    return Turn::Serve;
  }
  const auto core = static_cast<int32_t>(sender);
  return std::exchange(record.lastServed, core) == core ? Turn::RollBack : Turn::Serve;
}

QueueLock ModelService::process(Address slot, FunctionCode function, ServerEndpoint& sender) {
  const std::optional<Function> known = functionWithCode(*wire_, function);
  if (!known) {
    sender.refuse(Refusal::UnknownFunction);
    return QueueLock::Released;
  }
  // Clients post these whatever the configuration says, and a service that has no handler for them passes them over.
  if ((known == Function::End || known == Function::SetOrgShape) && !isEnabled(types_.config, *known)) {
    return QueueLock::Released;
  }
  Request request{SlotReader(sender.core(), *wire_, slot), *known, sender};
  if (const std::optional<Refusal> objection = objectionTo(request)) {
    sender.refuse(*objection);
    return QueueLock::Released;
  }
  engine_.setSubBlock(static_cast<uint8_t>(sender.client()));
  return serve(request);
}

std::optional<Refusal> ModelService::objectionTo(Request& request) const {
  const Function function = request.function;
  const bool batch = function == Function::IterateBatch || function == Function::IterateNBatch;
  const bool plain = function == Function::Iterate || function == Function::IterateAll;
  if (!isEnabled(types_.config, function)) {
    return Refusal::DisabledByConfiguration;
  }
  if (!batch && !plain && function != Function::GetTensorC) {
    return std::nullopt;
  }
  if (batch != types_.isBatch()) {
    return Refusal::WrongLayout;
  }
  if (!engine_.settings().tiling) {
    return Refusal::NoTiling;
  }
  if (plain && request.message.flag(Field::Fake) && (!types_.sharesInput() || function != Function::IterateAll)) {
    return Refusal::FakeWithoutSharing;
  }
  if (batch) {
    const BatchCounts counts = countsOf(request.message);
    const bool noLoops = function == Function::IterateNBatch && request.message.get(Field::BatchLoop) == 0;
    if (counts.a <= 0 || counts.b <= 0 || noLoops || !hasPositiveAxes(*engine_.settings().tiling)) {
      return Refusal::BadBatch;
    }
  }
  return std::nullopt;
}

QueueLock ModelService::serve(Request& request) {
  SlotReader& message = request.message;
  switch (request.function) {
    case Function::Init:
      init(request);
      break;
    case Function::SetOrgShape:
      setOrgShape(request);
      break;
    case Function::SetHf32:
      engine_.setHf32(message.flag(Field::Hf32), message.getInt(Field::Hf32Mode));
      break;
    case Function::SetUserDefInfo:
      engine_.setUserDefInfo(message.get(Field::UserDefInfo));
      break;
    case Function::Iterate:
      computesAhead_ = request.sender.usesSsbuf() && !message.flag(Field::Sync) && !message.flag(Field::HasWorkspace);
      if (message.flag(Field::Sync) || computesAhead_) {
        return iterateOneTile(request);
      }
      iterateAllTiles(request);
      break;
    case Function::GetTensorC:
      return getTensorC(request);
    case Function::IterateAll:
      if (message.flag(Field::Fake)) {
        releaseStagedInputs(request);
        notify(request);
      } else {
        iterateAllTiles(request);
      }
      break;
    case Function::IterateBatch:
      iterateBatches(request, 1);
      break;
    case Function::IterateNBatch:
      iterateBatches(request, static_cast<uint32_t>(message.get(Field::BatchLoop)));
      break;
    case Function::End:
      engine_.end();
      break;
    default:  // Conv3D bodies share the matmul range of ids, and are someone else's to read.
      break;
  }
  return QueueLock::Released;
}

void ModelService::init(Request& request) {
  request.sender.usesSsbuf() ? takeMailedTiling(request.sender) : takeStagedTiling(request);
  for (std::optional<Operand>& operand : operands_) {
    if (operand) {
      operand->transposed = false;
    }
  }
}

void ModelService::takeMailedTiling(ServerEndpoint& sender) {
  const Range mailbox = sender.transport().mailbox(sender.core(), {.core = sender.client()});
  Tiling tiling{};
  loadWords(sender.core(), mailbox.begin + offsetof(ssbuf::Mailbox, tiling),
            std::as_writable_bytes(std::span(&tiling, 1)));
  setValid(sender.core(), mailbox, false);
  engine_.init(tiling);
  publishL1Inputs(sender);
}

void ModelService::publishL1Inputs(ServerEndpoint& endpoint) const {
  if (!endpoint.usesSsbuf() || !types_.stagesInputs()) {
    return;
  }
  std::array<uint32_t, kL1InputRoles.size()> offsets{};
  std::transform(kL1InputRoles.begin(), kL1InputRoles.end(), offsets.begin(),
                 [&](Role role) { return static_cast<uint32_t>(engine_.l1Inputs()[ordinal(role)].begin.value); });
  for (const CoreId reader : kVectorCores) {
    if (reader == endpoint.client() || types_.isShared()) {
      const Range record = endpoint.transport().l1Record(endpoint.core(), {.core = reader}, instance_);
      storeWords(endpoint.core(), record.begin + offsetof(ssbuf::L1Record, offsets), std::as_bytes(std::span(offsets)));
      setValid(endpoint.core(), record, true);
    }
  }
}

void ModelService::takeStagedTiling(Request& request) {
  Core& core = request.sender.core();
  const Range staged{{request.message.get(Field::AddressTiling)}, sizeof(Tiling)};
  if (!core.machine().map().isGlobal(staged)) {
    request.sender.refuse(Refusal::BadAddress);
    return;
  }
  // These lines may be cached from an earlier lap of the staging ring.
  for (Address line = staged.begin.line(); line < staged.end(); line = line + kCacheLineBytes) {
    core.dcci(line);
  }
  engine_.init(core.load<Tiling>(staged.begin));
  releaseStaging(request);
}

void ModelService::setOrgShape(Request& request) {
  const OrgShape org = orgShapeOf(request.message);
  if (isShared()) {
    orgShapes_[ordinal(request.sender.client())] = org;
  } else {
    engine_.setOrgShape(org);
  }
}

// What the vector cores do besides posting, when a run starts.
void ModelService::meetClientsForRun(Request& request) {
  if (!request.message.flag(Field::FirstIter)) {
    return;
  }
  Core& aic = request.sender.core();
  const CoreId sender = request.sender.client();
  if (!request.sender.usesSsbuf()) {
    if (types_.sharesBothInputs()) {
      aic.waitEvent(kBothReadyEvent);
    }
    return;
  }
  for (const CoreId core : kVectorCores) {
    if (ssbuf::awaitsGmWrites(types_) && (core == sender || types_.sharesBothInputs())) {
      aic.waitEvent(pairFlag(ssbuf::kGmWrittenFlag, core));
    }
  }
  if (types_.stagesInputs() && !types_.isBatch()) {
    aic.raiseFlag(PipeId::Mte2, pairFlag(ssbuf::kL1FreeFlag, sender));
    engine_.expectInputsInL1();
  }
}

void ModelService::awaitFreeUb(Request& request) const {
  if (request.sender.usesSsbuf() && types_.c.position == Position::Ub) {
    request.sender.core().waitEvent(ssbuf::ubFreeFlag(instance_, request.sender.client()));
  }
}

// The tile stays in the accumulator, so the ring keeps the cube core until the run ends.
QueueLock ModelService::iterateOneTile(Request& request) {
  meetClientsForRun(request);
  applySettings(request);
  if (request.message.flag(Field::FirstIter) && types_.stagesInputs() && !request.sender.usesSsbuf()) {
    // Holding the blocks instead would also hold every result staged after them, and a long run would fill the ring.
    engine_.keepStagedInputs();
    releaseStagedInputs(request);
  }
  return engine_.iterate(request.message.flag(Field::PartialSum)) ? QueueLock::Held : QueueLock::Released;
}

QueueLock ModelService::getTensorC(Request& request) {
  SlotReader& message = request.message;
  const int64_t elements = tileElements(*engine_.settings().tiling, types_.config);
  awaitFreeUb(request);
  engine_.getTensorC(output(request, 0, elements), writeModeOf(message));
  if (types_.c.position == Position::Ub) {
    releaseStaging(request);
  }
  if (message.flag(Field::Sync)) {
    notify(request);
  }
  if (computesAhead_ && !engine_.iterate(false)) {
    engine_.end();
    return QueueLock::Released;
  }
  return QueueLock::Held;
}

// IterateAll, or an asynchronous Iterate, which packs its tiles into the workspace and reports them as it goes.
void ModelService::iterateAllTiles(Request& request) {
  meetClientsForRun(request);
  applySettings(request);
  SlotReader& message = request.message;
  const bool tileByTile = request.function == Function::Iterate;
  WriteMode mode = writeModeOf(message);
  mode.sequential = mode.sequential || tileByTile;
  const Tiling& tiling = *engine_.settings().tiling;

  if (!tileByTile) {
    awaitFreeUb(request);
  }
  uint64_t done = 0;
  while (engine_.iterate(message.flag(Field::PartialSum))) {
    const int64_t origin = tileOrigin(tiling, types_.config, mode.sequential, done++);
    engine_.getTensorC(output(request, origin, blockElements(tiling)), mode);
    if (tileByTile) {
      notifyProgress(request, done, false);
    }
  }
  engine_.end();
  if (types_.stages()) {
    releaseStaging(request);
  }
  if (tileByTile) {
    notifyProgress(request, done, true);
  } else if (message.flag(Field::Sync) || message.flag(Field::WaitIterateAll)) {
    notify(request);
  }
}

void ModelService::iterateBatches(Request& request, uint32_t loops) {
  SlotReader& message = request.message;
  const Tiling& tiling = *engine_.settings().tiling;
  const auto stride = [&](Field field) { return static_cast<uint32_t>(message.get(field)); };
  const BatchOptions options{writeModeOf(message),
                             message.flag(Field::PartialSum),
                             {stride(Field::StrideA), stride(Field::StrideB), stride(Field::StrideC)}};
  const bool awaited = message.flag(Field::Sync) || message.flag(Field::WaitIterateBatch);
  const bool loopByLoop = request.function == Function::IterateNBatch && !awaited;

  meetClientsForRun(request);
  if (request.function == Function::IterateBatch) {
    awaitFreeUb(request);
  }
  for (uint32_t loop = 0; loop < loops; ++loop) {
    const LoopOrigins origins = loopOrigins(types_, tiling, countsOf(message), loop);
    applySettings(request, origins);
    engine_.iterateBatch(output(request, origins.c, blockElements(tiling)), options);
    if (loopByLoop) {
      notifyProgress(request, loop + 1, false);
    }
  }
  if (types_.stages()) {
    releaseStaging(request);
  }
  if (loopByLoop) {
    notifyProgress(request, loops, true);
  } else if (awaited) {
    notify(request);
  }
}

void ModelService::applySettings(Request& request, const LoopOrigins& origins) {
  SlotReader& message = request.message;
  if (!message.flag(Field::FirstIter)) {
    return;
  }
  const Tiling& tiling = *engine_.settings().tiling;
  applyInput(request, Role::A, origins.a);
  applyInput(request, Role::B, origins.b);
  applyLastingSettings(request);
  if (isShared()) {
    engine_.setOrgShape(orgShapes_[ordinal(request.sender.client())].value_or(OrgShape::of(tiling)));
  }
  if (types_.config.enableSetBias) {
    applyBias(message, origins.bias);
  }
  if (types_.config.enableSetTail && message.flag(Field::SetTail)) {
    engine_.setTail({message.getInt(Field::TailM), message.getInt(Field::TailN), message.getInt(Field::TailK)});
  }
  if (types_.config.enableQuantVector && message.flag(Field::SetQuant)) {
    applyQuantisation(message);
  }
  if (message.flag(Field::SetBatch)) {
    engine_.setBatchCounts(countsOf(message));
  }
  if (types_.config.enableSetDefineData && !request.sender.usesSsbuf()) {
    engine_.setSelfDefineData(message.get(Field::SelfDefineData));
  }
}

// In the SSBuffer, these come with each run.
void ModelService::applyLastingSettings(Request& request) {
  SlotReader& message = request.message;
  if (!request.sender.usesSsbuf()) {
    return;
  }
  if (types_.config.enableSetOrgShape && message.flag(Field::SetOrg)) {
    setOrgShape(request);
  }
  if (types_.isScaled) {
    applyScales(message);
  }
  if (types_.config.enableSetDefineData && message.flag(Field::HasUserData)) {
    engine_.setSelfDefineData(message.get(Field::UserDataHigh) << 32 | message.get(Field::UserDataLow));
  }
}

void ModelService::applyInput(Request& request, Role role, int64_t origin) {
  SlotReader& message = request.message;
  const bool isA = role == Role::A;
  const bool isSent = message.flag(isA ? Field::SetA : Field::SetB);
  std::optional<Operand>& operand = operands_[ordinal(role)];
  if (isSent) {
    const uint64_t address = message.get(isA ? Field::AddressA : Field::AddressB);
    operand = {request.sender.usesSsbuf() ? takeQueueFlag(role, address) : address,
               static_cast<int64_t>(message.get(isA ? Field::SizeA : Field::SizeB)),
               message.flag(isA ? Field::TransposeA : Field::TransposeB)};
  } else if (!operand || !walksOperands()) {
    return;
  }
  if (types_.operand(role).format == Format::Scalar) {
    engine_.setScalar(role, operand->address);
  } else {
    engine_.setTensor(role, view(role, operand->address, origin, operand->elements), operand->transposed);
  }
}

void ModelService::applyScales(SlotReader& message) {
  for (const Role role : kScaleRoles) {
    const uint64_t address = message.get(role == Role::ScaleA ? Field::AddressQuant : Field::QuantScalar);
    const bool transposed = (message.get(Field::QuantMode) >> ordinal(inputScaledBy(role)) & 1) != 0;
    engine_.setTensor(role, view(role, takeQueueFlag(role, address), 0, 0), transposed);
  }
}

uint64_t ModelService::takeQueueFlag(Role role, uint64_t address) {
  if (types_.operand(role).position != Position::Tscm) {
    return address;
  }
  engine_.setQueueFlag(role, static_cast<uint8_t>(address >> ssbuf::kQueueFlagBit));
  return static_cast<uint32_t>(address);
}

void ModelService::applyBias(SlotReader& message, int64_t origin) {
  const bool isSent = message.flag(Field::SetBias);
  std::optional<Operand>& bias = operands_[ordinal(Role::Bias)];
  if (isSent) {
    bias = {message.get(Field::AddressBias)};
  } else if (message.flag(Field::ClearBias)) {
    bias.reset();
    engine_.clearBias();
  }
  if (bias && (isSent || walksOperands())) {
    engine_.setBias(view(Role::Bias, bias->address, origin, engine_.settings().tiling->singleCoreN));
  }
}

void ModelService::applyQuantisation(SlotReader& message) {
  const uint64_t mode = message.get(Field::QuantMode);
  if (mode == ordinal(QuantMode::Scalar)) {
    engine_.setQuantScalar(message.get(Field::QuantScalar));
  } else if (mode == ordinal(QuantMode::Vector) || mode == kQuantVectorInL1) {
    const auto elements = static_cast<int64_t>(message.get(Field::SizeQuant));
    TensorView words = view(Role::Quant, message.get(Field::AddressQuant), 0, elements);
    words.space = mode == kQuantVectorInL1 ? TensorView::Space::L1 : TensorView::Space::Gm;
    engine_.setQuantVector(words);
  }
}

TensorView ModelService::view(Role role, uint64_t address, int64_t origin, int64_t elements) const {
  const OperandType type = types_.operand(role);
  const Range bytes = viewedBytes(type.element, {address}, origin, elements);
  return {type.position == Position::Tscm ? TensorView::Space::L1 : TensorView::Space::Gm, bytes.begin.value,
          bytes.bytes};
}

TensorView ModelService::output(Request& request, int64_t origin, int64_t elements) const {
  TensorView c = view(Role::C, request.message.get(Field::AddressC), origin, elements);
  const bool isWorkspace = request.function == Function::Iterate || request.function == Function::IterateNBatch;
  if (request.sender.usesSsbuf() && types_.c.position == Position::Ub && !isWorkspace) {
    c.space = TensorView::Space::Ub;
  }
  return c;
}

void ModelService::releaseStaging(Request& request) {
  if (const Mark mark = request.message.mark(); mark != Mark::None) {
    request.sender.release(mark);
  }
}

void ModelService::releaseStagedInputs(Request& request) const {
  const auto staged = [&](Role role, Field flag) {
    return types_.operand(role).position == Position::Ub && request.message.flag(flag);
  };
  if (staged(Role::A, Field::SetA) || staged(Role::B, Field::SetB) || staged(Role::Bias, Field::SetBias)) {
    releaseStaging(request);
  }
}

void ModelService::notify(Request& request) const { request.sender.answer(instance_, types_.sharesBothInputs()); }

void ModelService::notifyProgress(Request& request, uint64_t done, bool last) const {
  if (signalsProgress(done, last, request.sender.transport().limits().eventWindow)) {
    notify(request);
  }
}

}  // namespace kfcheck
