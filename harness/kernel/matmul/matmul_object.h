#pragma once

#include <string>

#include "harness/kernel/device/matmul_record.h"
#include "harness/scenario/scenario.h"

namespace kfcheck::kernel {

/// What a kernel's source fixes about one of its Matmul objects. The reasons complete "because ...".
struct MatmulObject {
  explicit MatmulObject(const RecordedObject& recorded);

  /// Takes a field of the vendor's MatmulConfig.
  void configure(std::string_view field, int64_t value);

  Signature signature;
  /// With isEnableChannelSplit, C lies in blocks of 8 columns, which no Signature can say.
  bool splitsChannels = false;
  bool isClient;
  bool usesSsbuf;
  bool isRegistered = false;
  /// Why the reference cannot compute its products at all.
  std::string obstacle;
  /// Why it may be right to compute something else than the reference does. A result that agrees still counts.
  std::string doubt;
};

}  // namespace kfcheck::kernel
