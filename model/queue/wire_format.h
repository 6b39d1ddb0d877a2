// Where each field of a message lies, and which number each function has. Both are measured on the structs of the
// target, so that a header may reorder and renumber. Freestanding: the header shim compiles it too.
#pragma once

#include <cstddef>
#include <cstdint>

// X(enumerator, member of the message)
#define KFCHECK_WIRE_FIELDS(X)               \
  X(Head, head)                              \
  X(Mark, ubAddr)                            \
  X(Atomic, body.enAtomic)                   \
  X(Sequential, body.enSequentialWrite)      \
  X(TransposeA, body.isTransA)               \
  X(TransposeB, body.isTransB)               \
  X(PartialSum, body.enPartialSum)           \
  X(SetTail, body.setTail)                   \
  X(SetA, body.setTensorA)                   \
  X(SetB, body.setTensorB)                   \
  X(SetBias, body.setTensorBias)             \
  X(ClearBias, body.setClearBias)            \
  X(CIsTscm, body.cIsTscm)                   \
  X(FirstIter, body.isFirstIter)             \
  X(Sync, body.sync)                         \
  X(Hf32, body.enHF32)                       \
  X(Hf32Mode, body.hf32TransMode)            \
  X(SetQuant, body.setQuant)                 \
  X(SetBatch, body.setBatch)                 \
  X(WaitIterateAll, body.waitIterateAll)     \
  X(WaitIterateBatch, body.waitIterateBatch) \
  X(Fake, body.iterateFakeMsg)               \
  X(TailM, body.singleM)                     \
  X(TailN, body.singleN)                     \
  X(TailK, body.singleK)                     \
  X(SizeA, body.sizeAmatrix)                 \
  X(SizeB, body.sizeBmatrix)                 \
  X(AddressA, body.aAddr)                    \
  X(AddressB, body.bAddr)                    \
  X(AddressC, body.cAddr)                    \
  X(AddressBias, body.biasAddr)              \
  X(AddressQuant, body.quantAddr)            \
  X(SizeQuant, body.quantSize)               \
  X(QuantMode, body.quantMode)               \
  X(QuantScalar, body.quantScalar)           \
  X(BatchA, body.batchA)                     \
  X(BatchB, body.batchB)                     \
  X(StrideA, body.matrixStrideA)             \
  X(StrideB, body.matrixStrideB)             \
  X(StrideC, body.matrixStrideC)             \
  X(BatchLoop, body.batchLoop)               \
  X(SelfDefineData, body.dataPtr)            \
  X(OrgM, orgShape.orgM)                     \
  X(OrgN, orgShape.orgN)                     \
  X(OrgKa, orgShape.orgKa)                   \
  X(OrgKb, orgShape.orgKb)                   \
  X(OrgKc, orgShape.orgKc)                   \
  X(AddressTiling, tilingInfo.tilingAddr)    \
  X(UserDefInfo, userDefInfo.tilingPtr)

// Those that only a message in the SSBuffer has. It lacks the mark, the sizes and the addresses of tiling and user
// data.
#define KFCHECK_SSBUF_FIELDS(X)         \
  X(SetOrg, body.setOrgShape)           \
  X(HasWorkspace, body.hasSetWorkspace) \
  X(HasUserData, body.userInfoType)     \
  X(UserDataLow, userCustomData)        \
  X(UserDataHigh, body.userCustomData)

// There the org shape has no message of its own.
#define KFCHECK_SSBUF_ORG_SHAPE(X) \
  X(OrgM, body.orgM)               \
  X(OrgN, body.orgN)               \
  X(OrgKa, body.orgKa)             \
  X(OrgKb, body.orgKb)             \
  X(OrgKc, body.orgKc)

// X(enumerator, member of the message), for bodies that travel as a whole
#define KFCHECK_WIRE_PAYLOADS(X)        \
  X(Raw, buffer)                        \
  X(ConvForward, convForwardBody)       \
  X(ConvBackpropInput, convBpInputBody) \
  X(ConvBackpropFilter, convBpFilterBody)

// X(enumerator, the vendor's enumerator)
#define KFCHECK_WIRE_FUNCTIONS(X)             \
  X(Init, MMFUN_INIT)                         \
  X(SetOrgShape, MMFUN_SET_ORG_SHAPE)         \
  X(SetHf32, MMFUN_SET_HF32)                  \
  X(SetUserDefInfo, MMFUN_SET_USER_DEF_INFO)  \
  X(Iterate, MMFUN_ITERATE)                   \
  X(GetTensorC, MMFUN_GET_TENSOR_C)           \
  X(IterateAll, MMFUN_ITERATE_ALL)            \
  X(IterateBatch, MMFUN_ITERATE_BATCH_ALL)    \
  X(IterateNBatch, MMFUN_ITERATE_N_BATCH_ALL) \
  X(End, MMFUN_END)                           \
  X(CopyToL1, SCMFUN_GM2L1)                   \
  X(CopyToL1AsNz, SCMFUN_GM2L1ND2NZ)          \
  X(ConvIterate, CONVFUNC_ITERATE)            \
  X(ConvIterateAll, CONVFUNC_ITERATE_ALL)     \
  X(ConvGetTensorC, CONVFUNC_GET_TENSOR_C)    \
  X(ConvEnd, CONVFUNC_END)                    \
  X(Quit, SERVICE_QUIT)

namespace kfcheck {

#define KFCHECK_ENUMERATOR(name, vendorName) name,
enum class Field : uint8_t { KFCHECK_WIRE_FIELDS(KFCHECK_ENUMERATOR) KFCHECK_SSBUF_FIELDS(KFCHECK_ENUMERATOR) };
enum class Payload : uint8_t { KFCHECK_WIRE_PAYLOADS(KFCHECK_ENUMERATOR) };
enum class Function : uint8_t { KFCHECK_WIRE_FUNCTIONS(KFCHECK_ENUMERATOR) };
#undef KFCHECK_ENUMERATOR

constexpr size_t kGmFieldCount = static_cast<size_t>(Field::UserDefInfo) + 1;
constexpr size_t kFieldCount = static_cast<size_t>(Field::UserDataHigh) + 1;
constexpr size_t kPayloadCount = static_cast<size_t>(Payload::ConvBackpropFilter) + 1;
constexpr size_t kFunctionCount = static_cast<size_t>(Function::Quit) + 1;

/// A function's number in the head word.
enum class FunctionCode : uint32_t { Absent = 0xFFFFFFFF };

/// No bits means that the target has no such member.
struct BitSpan {
  uint32_t first = 0;
  uint32_t bits = 0;
};

struct WireFormat {
  uint32_t messageBytes = 0;
  BitSpan fields[kFieldCount];
  BitSpan payloads[kPayloadCount];
  FunctionCode functions[kFunctionCount] = {};
  uint32_t serviceMask = 0;
  uint32_t matmulService = 0;
  uint32_t scmService = 0;
};

namespace wire {

template <class Member>
Member allOnes() {
  return (Member)~uint64_t{0};  // A C cast, because the member may be a pointer.
}

/// The bits that `setMember` turns on in a zeroed message.
template <class Message, class SetMember>
BitSpan bitsSetBy(SetMember setMember) {
  alignas(Message) unsigned char bytes[sizeof(Message)] = {};
  setMember(*reinterpret_cast<Message*>(bytes));
  BitSpan span;
  for (uint32_t bit = 0; bit < 8 * sizeof(Message); ++bit) {
    if ((bytes[bit / 8] >> (bit % 8) & 1) != 0) {
      span.first = span.bits == 0 ? bit : span.first;
      ++span.bits;
    }
  }
  return span;
}

template <class Message, class Ids>
WireFormat measureFormat() {
  WireFormat format;
  format.messageBytes = sizeof(Message);
  format.serviceMask = static_cast<uint32_t>(Ids::SERVICE_ID_MASK);
  format.matmulService = static_cast<uint32_t>(Ids::SERVICE_ID_MATMUL);
  format.scmService = static_cast<uint32_t>(Ids::SERVICE_ID_SCM);

#define KFCHECK_MEASURE_FIELD(name, member)                                                        \
  if constexpr (requires(Message message) { message.member; }) {                                   \
    format.fields[static_cast<size_t>(Field::name)] =                                              \
        bitsSetBy<Message>([](auto& probe) { probe.member = allOnes<decltype(probe.member)>(); }); \
  }
#define KFCHECK_MEASURE_PAYLOAD(name, member)                                                                 \
  if constexpr (requires(Message message) { message.member; }) {                                              \
    format.payloads[static_cast<size_t>(Payload::name)] =                                                     \
        bitsSetBy<Message>([](auto& probe) { __builtin_memset(&probe.member, 0xFF, sizeof(probe.member)); }); \
  }
#define KFCHECK_MEASURE_FUNCTION(name, id)                                                      \
  format.functions[static_cast<size_t>(Function::name)] = FunctionCode::Absent;                 \
  if constexpr (requires { Ids::id; }) {                                                        \
    format.functions[static_cast<size_t>(Function::name)] = static_cast<FunctionCode>(Ids::id); \
  }
  KFCHECK_WIRE_FIELDS(KFCHECK_MEASURE_FIELD)
  KFCHECK_SSBUF_FIELDS(KFCHECK_MEASURE_FIELD)
  KFCHECK_SSBUF_ORG_SHAPE(KFCHECK_MEASURE_FIELD)
  KFCHECK_WIRE_PAYLOADS(KFCHECK_MEASURE_PAYLOAD)
  KFCHECK_WIRE_FUNCTIONS(KFCHECK_MEASURE_FUNCTION)
#undef KFCHECK_MEASURE_FIELD
#undef KFCHECK_MEASURE_PAYLOAD
#undef KFCHECK_MEASURE_FUNCTION
  return format;
}

}  // namespace wire
}  // namespace kfcheck
