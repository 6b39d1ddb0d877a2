#include "model/client/pending_request.h"

#include <algorithm>
#include "model/queue/ssbuf_transport.h"

namespace kfcheck {
namespace {

struct InputFields {
  Field set, transposed, size;
};

InputFields fieldsOf(Role role) {
  return role == Role::A ? InputFields{Field::SetA, Field::TransposeA, Field::SizeA}
                         : InputFields{Field::SetB, Field::TransposeB, Field::SizeB};
}

Field addressField(Role role) {
  return std::array{Field::AddressA,     Field::AddressB,     Field::AddressC,   Field::AddressBias,
                    Field::AddressQuant, Field::AddressQuant, Field::QuantScalar}[ordinal(role)];
}

uint64_t signExtended(int32_t value) { return static_cast<uint64_t>(int64_t{value}); }

void writeOrgShape(ClientEndpoint& endpoint, Message& message, OrgShape org) {
  endpoint.write(message, Field::OrgM, static_cast<uint32_t>(org.m));
  endpoint.write(message, Field::OrgN, static_cast<uint32_t>(org.n));
  endpoint.write(message, Field::OrgKa, static_cast<uint32_t>(org.ka));
  endpoint.write(message, Field::OrgKb, static_cast<uint32_t>(org.kb));
  endpoint.write(message, Field::OrgKc, static_cast<uint32_t>(org.kc));
}

void fillFromSeed(std::span<std::byte> bytes, uint64_t seed) {
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<std::byte>(scramble(seed, i));
  }
}

}  // namespace

PendingRequest::PendingRequest(ClientEndpoint& endpoint, InstanceId instance, const Signature& signature,
                               uint64_t garbage)
    : endpoint_(endpoint), instance_(instance), signature_(signature), message_(endpoint.transport().wire()) {
  if (endpoint_.shipped()) {
    // Q9. A field that this client does not know stays zero, since whoever added it would have the client set it.
    Message uninitialised = message_;
    fillFromSeed(uninitialised.bytes(), garbage);
    for (size_t field = 0; field < kFieldCount; ++field) {
      message_.set(static_cast<Field>(field), uninitialised.get(static_cast<Field>(field)));
    }
  }
  resetHeader();
}

void PendingRequest::clearFlags() {
  message_.clearFlags();
  for (const Field flag : {Field::SetOrg, Field::HasWorkspace, Field::HasUserData}) {
    message_.set(flag, 0);
  }
}

bool PendingRequest::followsSibling() const {
  return signature_.sharesBothInputs() && endpoint_.dialect().bothShared == BothShared::OnePosts &&
         endpoint_.core().id() == CoreId::Aiv1;
}

void PendingRequest::send(Message& message, Function function) {
  if (!followsSibling()) {
    endpoint_.post(message, function, instance_, ssbuf::copiedBytes(signature_));
  }
}

void PendingRequest::resetHeader() {
  clearFlags();
  message_.setMark(endpoint_.shipped() ? Mark{0} : Mark::None);  // Q6
}

void PendingRequest::setTensor(Role role, const Tensor& tensor, bool transposed) {
  describe(role, tensor, transposed);
  place(role, tensor, transposed);
  resendable_[ordinal(role)] = tensor.position == Position::Ub ? std::nullopt : std::optional(transposed);
}

void PendingRequest::setTensorWithCopy(Role role, const Tensor& gm, const Tensor& ub, bool transposed) {
  endpoint_.push(gm.address, endpoint_.contents(ub));
  setTensor(role, {gm.position, gm.type, gm.address, ub.elements}, transposed);
}

void PendingRequest::setScale(Role role, const Tensor& tensor, bool transposed) {
  endpoint_.expect(!transposed || signature_.operand(role).isTrans,
                   "transposed scales have isScaleTrans in their type");
  if (endpoint_.usesSsbuf() && signature_.isScaled) {
    place(role, tensor, transposed);
    transposedScales_[ordinal(inputScaledBy(role))] = transposed;
    noteSetter();
  }
}

void PendingRequest::describe(Role role, const Tensor& sized, bool transposed) {
  endpoint_.expect(!transposed || signature_.operand(role).isTrans, "a transposed operand has isTrans in its type");
  const InputFields fields = fieldsOf(role);
  if (!endpoint_.usesSsbuf()) {
    set(fields.size, sizeField(sized));
  }
  setFlag(fields.transposed, transposed);
  setFlag(fields.set, true);
  setFlag(Field::FirstIter, true);
}

// The service reads sizes as element counts (Q12).
uint64_t PendingRequest::sizeField(const Tensor& tensor) const {
  return endpoint_.shipped() ? tensor.range().bytes : static_cast<uint64_t>(tensor.elements);
}

void PendingRequest::setScalar(Role role, uint64_t bits) {
  const Field field = endpoint_.shipped() ? Field::AddressA : addressField(role);
  if (endpoint_.shipped() && role == Role::B) {
    endpoint_.noteQuirk(Quirk::ScalarBInAddressA);
  }
  const uint64_t kept = message_.get(field) & ~uint64_t{0} << std::min<int64_t>(32, bitsOf(signature_.a.element));
  set(field, kept | bits);
  setFlag(fieldsOf(role).set, true);
  resendable_[ordinal(role)].reset();
  noteSetter();
}

void PendingRequest::setBias(const Tensor& tensor) {
  place(Role::Bias, tensor, false);
  setFlag(Field::SetBias, true);
  setFlag(Field::ClearBias, false);
  noteSetter();
}

// No shipped client sets setClearBias, which later services do not need (Q3). This service does, so both clients do.
void PendingRequest::disableBias() {
  ubInputs_.forget(Role::Bias);
  setFlag(Field::SetBias, false);
  setFlag(Field::ClearBias, true);
  noteSetter();
}

void PendingRequest::setTail(Shape tail) {
  if (message_.get(Field::SetTail) != 0) {
    const auto pending = [&](Field field) { return static_cast<int32_t>(message_.get(field)); };
    const Shape merged = Shape{pending(Field::TailM), pending(Field::TailN), pending(Field::TailK)}.withTail(tail);
    if (!endpoint_.shipped()) {
      tail = merged;
    } else if (merged != tail) {
      endpoint_.noteQuirk(Quirk::TailsNotMerged);
    }
  }
  set(Field::TailM, signExtended(tail.m));
  set(Field::TailN, signExtended(tail.n));
  set(Field::TailK, signExtended(tail.k));
  setFlag(Field::SetTail, true);
  noteSetter();
}

void PendingRequest::setQuantScalar(uint64_t word) {
  setFlag(Field::SetQuant, true);
  set(Field::QuantMode, ordinal(QuantMode::Scalar));
  set(Field::QuantScalar, word);
  noteSetter();
}

void PendingRequest::setQuantVector(const Tensor& tensor) {
  setFlag(Field::SetQuant, true);
  set(Field::QuantMode, tensor.position == Position::Tscm ? kQuantVectorInL1 : ordinal(QuantMode::Vector));
  set(Field::AddressQuant, endpoint_.wireAddress(tensor));
  set(Field::SizeQuant, sizeField(tensor));
  noteSetter();
}

void PendingRequest::setSelfDefineData(uint64_t value) {
  if (endpoint_.usesSsbuf()) {
    selfDefineData_ = value;
  } else {
    set(Field::SelfDefineData, value);
  }
}

// Each run carries them, so that neither another message nor the other core of a shared object can lose them.
void PendingRequest::addLastingSettings() {
  if (orgShape_) {
    writeOrgShape(endpoint_, message_, *orgShape_);
    setFlag(Field::SetOrg, true);
  }
  if (signature_.isScaled && endpoint_.usesSsbuf()) {
    set(Field::QuantMode, transposedScales_.to_ulong());
  }
  if (selfDefineData_) {
    set(Field::UserDataLow, static_cast<uint32_t>(*selfDefineData_));
    set(Field::UserDataHigh, *selfDefineData_ >> 32);
    setFlag(Field::HasUserData, true);
  }
}

// The shipped client sees a new run only in a tensor for A or B (Q10).
void PendingRequest::noteSetter() {
  if (!endpoint_.shipped()) {
    setFlag(Field::FirstIter, true);
  }
}

// Only a tensor rewinds the engine, so a run that changed none sends an old one again.
void PendingRequest::resendAnOperand() {
  const auto sendsTensor = [&](Role role) {
    return message_.get(fieldsOf(role).set) != 0 && signature_.operand(role).format != Format::Scalar;
  };
  for (const Role role : {Role::B, Role::A}) {
    const std::optional<bool> transposed = resendable_[ordinal(role)];
    if (transposed && !sendsTensor(Role::A) && !sendsTensor(Role::B)) {
      setFlag(fieldsOf(role).set, true);
      setFlag(fieldsOf(role).transposed, *transposed);
    }
  }
}

void PendingRequest::place(Role role, const Tensor& tensor, bool transposed) {
  std::erase_if(unstaged_, [&](const Unstaged& entry) { return entry.role == role; });
  if (tensor.position != Position::Ub) {
    const uint64_t address = endpoint_.wireAddress(tensor);
    const bool hasQueue = endpoint_.usesSsbuf() && tensor.position == Position::Tscm && role != Role::Bias;
    set(addressField(role), hasQueue ? address | uint64_t{queueFlagOf(address)} << ssbuf::kQueueFlagBit : address);
  } else if (endpoint_.usesSsbuf()) {
    ubInputs_.set(role, tensor, transposed);
  } else if (!followsSibling()) {
    stage(role, tensor);
  }
}

// The shipped client reserves for each tensor as it comes. The intended one reserves once, when it posts: otherwise a
// tensor could wait for room that an unsent one of the same request holds.
void PendingRequest::stage(Role role, const Tensor& tensor) {
  const std::span<const std::byte> bytes = role == Role::C ? std::span<const std::byte>() : endpoint_.contents(tensor);
  const uint64_t size = std::max(kCopyBlockBytes, roundUp(tensor.range().bytes, kCopyBlockBytes));
  unstaged_.push_back({role, size, {bytes.begin(), bytes.end()}});
  if (endpoint_.shipped()) {
    stageAll();
  }
}

void PendingRequest::stageAll() {
  uint64_t total = 0;
  for (const Unstaged& entry : unstaged_) {
    total += entry.size;
  }
  const StagedBlock block = endpoint_.reserve(total);
  set(Field::Mark, static_cast<uint64_t>(block.mark));
  Address next = block.range.begin;
  for (const Unstaged& entry : unstaged_) {
    endpoint_.signals().staged(endpoint_.core().id(), instance_, entry.role, {next, entry.size});
    endpoint_.push(next, entry.bytes);
    set(addressField(entry.role), next.value);
    next = next + entry.size;
  }
  unstaged_.clear();
}

Address PendingRequest::post(Function function) {
  if (!endpoint_.shipped() && startsRun()) {
    resendAnOperand();
  }
  if (!unstaged_.empty()) {
    stageAll();
  }
  if (startsRun()) {
    addLastingSettings();
  }
  send(message_, function);
  clearFlags();
  message_.setMark(Mark::None);
  return {message_.get(Field::AddressC)};
}

bool PendingRequest::holdsSettings() const {
  const auto flags = {Field::SetA, Field::SetB, Field::SetBias, Field::ClearBias, Field::SetTail, Field::SetQuant};
  return std::any_of(flags.begin(), flags.end(), [&](Field flag) { return message_.get(flag) != 0; });
}

// The shipped client builds these in the pending message, and so loses the settings that it held (Q2).
template <class Fill>
void PendingRequest::postSetting(Function function, Fill fill) {
  if (endpoint_.shipped()) {
    if (holdsSettings()) {
      endpoint_.noteQuirk(Quirk::SettersShareMessage);
    }
    fill(message_);
    post(function);
    return;
  }
  Message apart(endpoint_.transport().wire());
  apart.setMark(Mark::None);
  fill(apart);
  send(apart, function);
}

void PendingRequest::postOrgShape(OrgShape org) {
  if (endpoint_.usesSsbuf()) {
    orgShape_ = org;
  } else {
    postSetting(Function::SetOrgShape, [&](Message& message) { writeOrgShape(endpoint_, message, org); });
  }
}

void PendingRequest::postHf32(Hf32 hf32) {
  postSetting(Function::SetHf32, [&](Message& message) {
    endpoint_.write(message, Field::Hf32, hf32.enabled ? 1 : 0);
    endpoint_.write(message, Field::Hf32Mode, hf32.tiesAway ? 1 : 0);
  });
}

void PendingRequest::postUserDefInfo(uint64_t value) {
  postSetting(Function::SetUserDefInfo, [&](Message& message) { endpoint_.write(message, Field::UserDefInfo, value); });
}

void PendingRequest::postEnd() {
  postSetting(Function::End, [](Message&) {});
}

void PendingRequest::postPayload(Function function, Payload payload, uint64_t seed) {
  Message message(endpoint_.transport().wire());
  message.setMark(Mark::None);
  fillFromSeed(message.payload(payload), seed);
  endpoint_.post(message, function, instance_);
}

// The tiling goes through the scalar cache. A write-back covers whole lines, so the intended client takes whole lines.
void PendingRequest::stageTiling(const Tiling& tiling, Message& message) {
  const StagedBlock block = endpoint_.reserve(roundUp(sizeof tiling, kCacheLineBytes), kCacheLineBytes);
  Core& core = endpoint_.core();
  core.store(block.range.begin, std::as_bytes(std::span(&tiling, 1)));
  for (uint64_t offset = 0; offset < block.range.bytes; offset += kCacheLineBytes) {
    core.dcci(block.range.begin + offset);
  }
  endpoint_.write(message, Field::Mark, static_cast<uint64_t>(block.mark));
  endpoint_.write(message, Field::AddressTiling, block.range.begin.value);
}

void PendingRequest::mailTiling(const Tiling& tiling) {
  Core& core = endpoint_.core();
  const Range mailbox = endpoint_.transport().mailbox(core, endpoint_.coreOfBlock());
  awaitValid(core, mailbox, false);
  setValid(core, mailbox, true);
  storeWords(core, mailbox.begin + offsetof(ssbuf::Mailbox, tiling), std::as_bytes(std::span(&tiling, 1)));
}

void PendingRequest::postInit(const Tiling& tiling) {
  if (!followsSibling()) {
    Message message(endpoint_.transport().wire());
    endpoint_.usesSsbuf() ? mailTiling(tiling) : stageTiling(tiling, message);
    send(message, Function::Init);
  }
  orgShape_.reset();
  for (const Role role : {Role::A, Role::B}) {
    if (message_.get(fieldsOf(role).set) == 0) {
      ubInputs_.stopTransposing(role);
    }
  }
  resendable_.fill(std::nullopt);
  if (!endpoint_.shipped()) {
    setFlag(Field::SetTail, false);
    return;
  }
  if (holdsSettings()) {
    endpoint_.noteQuirk(Quirk::SettersShareMessage);
  }
  resetHeader();
}

}  // namespace kfcheck
