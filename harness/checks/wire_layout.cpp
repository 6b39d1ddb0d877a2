#include "harness/checks/wire_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include "model/queue/scm_messages.h"

namespace kfcheck {
namespace {

constexpr std::array<std::string_view, kPayloadCount> kPayloadNames{"buffer", "convForwardBody", "convBpInputBody",
                                                                    "convBpFilterBody"};

bool sharesBits(BitSpan left, BitSpan right) {
  return left.bits != 0 && right.bits != 0 && left.first < right.first + right.bits &&
         right.first < left.first + left.bits;
}

/// Fields of one body travel together. The head word and the mark travel with every body.
bool travelTogether(Field earlier, Field later) {
  const auto bodyOf = [](Field field) {
    return field < Field::OrgM ? Field::Atomic : (field <= Field::OrgKc ? Field::OrgM : field);
  };
  return earlier <= Field::Mark || bodyOf(earlier) == bodyOf(later);
}

/// In the SSBuffer there is one body, which only the pointer of SetUserDefInfo overlays.
bool travelTogetherInSsbuf(Field one, Field other) {
  const auto isInEvery = [](Field field) { return field == Field::Head || field == Field::UserDataLow; };
  return isInEvery(one) || isInEvery(other) || (one != Field::UserDefInfo && other != Field::UserDefInfo);
}

bool isNeeded(Field field, TransportKind transport) {
  // The client sets cIsTscm for later services. This one does not read it.
  if (field == Field::CIsTscm) {
    return false;
  }
  if (transport == TransportKind::Gm) {
    return ordinal(field) < kGmFieldCount;
  }
  constexpr std::array kOnlyInGm{Field::Mark,  Field::ClearBias,      Field::SizeA,
                                 Field::SizeB, Field::SelfDefineData, Field::AddressTiling};
  return std::find(kOnlyInGm.begin(), kOnlyInGm.end(), field) == kOnlyInGm.end();
}

std::optional<Finding> layoutFault(std::string_view subject, std::string message) {
  return Finding{Check::QueueLayout, Subject(subject), std::move(message)};
}

std::optional<Finding> faultOfFields(const WireFormat& format, TransportKind transport) {
  const auto together = transport == TransportKind::Gm ? travelTogether : travelTogetherInSsbuf;
  for (size_t i = 0; i < (transport == TransportKind::Gm ? kGmFieldCount : kFieldCount); ++i) {
    const auto field = static_cast<Field>(i);
    if ((format.fields[i].bits == 0 && isNeeded(field, transport)) || format.fields[i].bits > 64) {
      return layoutFault(name(field),
                         fmt::format("A message has no integer field {}, which the client sets.", name(field)));
    }
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (together(static_cast<Field>(earlier), field) && sharesBits(format.fields[earlier], format.fields[i])) {
        return layoutFault(name(field), fmt::format("{} and {} share bits of a message.",
                                                    name(static_cast<Field>(earlier)), name(field)));
      }
    }
  }
  for (size_t i = 0; i < kPayloadCount; ++i) {
    if (sharesBits(format.payloads[i], spanOf(format, Field::Head)) ||
        sharesBits(format.payloads[i], spanOf(format, Field::Mark))) {
      return layoutFault(kPayloadNames[i], fmt::format("{} covers the head word or the mark.", kPayloadNames[i]));
    }
  }
  if (format.payloads[ordinal(Payload::Raw)].bits < 8 * sizeof(ScmBody<NdToNzCopy>)) {
    return layoutFault("buffer", "A message's buffer has no room for the parameters of a copy into L1.");
  }
  return std::nullopt;
}

std::optional<Finding> faultOfFunctions(const WireFormat& format, TransportKind transport) {
  for (size_t i = 0; i < kFunctionCount; ++i) {
    const auto function = static_cast<Function>(i);
    const FunctionCode code = format.functions[i];
    if (code == FunctionCode::Absent) {
      // No release has a sender or a service for the convolution ids.
      if ((function >= Function::ConvIterate && function <= Function::ConvEnd) ||
          (function == Function::SetOrgShape && transport == TransportKind::Ssbuf)) {
        continue;
      }
      return layoutFault(name(function), fmt::format("KFC_Enum has no {}.", name(function)));
    }
    if (const Function first = *functionWithCode(format, code); first != function) {
      return layoutFault(name(function), fmt::format("{} and {} have the same number.", name(first), name(function)));
    }
    const uint32_t service = static_cast<uint32_t>(code) & format.serviceMask;
    const bool isCopy = function == Function::CopyToL1 || function == Function::CopyToL1AsNz;
    if ((service == format.scmService) != isCopy ||
        (service == format.matmulService) != (!isCopy && function != Function::Quit)) {
      return layoutFault(name(function),
                         fmt::format("The dispatcher would route {} to the wrong service.", name(function)));
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> faultOfWireFormat(const WireFormat& format, TransportKind transport) {
  if (format.messageBytes != kMessageBytes) {
    return layoutFault(
        "size", fmt::format("A message is {} bytes. A post is one burst of {}, and only that arrives all at once.",
                            format.messageBytes, kMessageBytes));
  }
  std::optional<Finding> fault = faultOfFields(format, transport);
  return fault ? fault : faultOfFunctions(format, transport);
}

std::vector<std::string> wireDifferences(const WireFormat& before, const WireFormat& after) {
  std::vector<std::string> differences;
  const auto compare = [&](std::string_view what, BitSpan was, BitSpan is) {
    const auto describe = [](BitSpan span) {
      return span.bits == 0 ? "absent"
                            : fmt::format("{} bits at byte {}, bit {}", span.bits, span.first / 8, span.first % 8);
    };
    if (was.first != is.first || was.bits != is.bits) {
      differences.push_back(fmt::format("{} was {}; it is {}", what, describe(was), describe(is)));
    }
  };
  for (size_t i = 0; i < kFieldCount; ++i) {
    compare(name(static_cast<Field>(i)), before.fields[i], after.fields[i]);
  }
  for (size_t i = 0; i < kPayloadCount; ++i) {
    compare(kPayloadNames[i], before.payloads[i], after.payloads[i]);
  }
  for (size_t i = 0; i < kFunctionCount; ++i) {
    const auto describe = [](FunctionCode code) {
      return code == FunctionCode::Absent ? "absent" : fmt::format("{:#06x}", static_cast<uint32_t>(code));
    };
    if (before.functions[i] != after.functions[i]) {
      differences.push_back(fmt::format("{} was {}; it is {}", name(static_cast<Function>(i)),
                                        describe(before.functions[i]), describe(after.functions[i])));
    }
  }
  return differences;
}

std::vector<std::string> limitDifferences(const TransportLimits& before, const TransportLimits& after) {
  std::vector<std::string> differences;
  const auto compare = [&](std::string_view what, uint64_t was, uint64_t is) {
    if (was != is) {
      differences.push_back(fmt::format("{} was {}; it is {}", what, was, is));
    }
  };
  compare("MAX_MSG_COUNT", before.ringSlots, after.ringSlots);
  compare("INC_PROCESS_CHECK", before.eventWindow, after.eventWindow);
  compare("KFC_SYNC_ID", before.startupEvent, after.startupEvent);
  compare("WORKSPACE_UB_SIZE", before.stagingBytes, after.stagingBytes);
  compare("sizeof(SsbufWorkspaceDesc)", before.ssbufBytes, after.ssbufBytes);
  compare("sizeof(SysWorkspaceDesc)", before.workspaceBytes, after.workspaceBytes);
  return differences;
}

}  // namespace kfcheck
