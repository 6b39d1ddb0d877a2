// Fields of the queue header whose readers and writers are in other files. No case can miss a bit of them, so their
// widths are measured.
#pragma once

#include <cstddef>
#include <cstdint>

// X(struct, member, the bits that its values need)
#define KFCHECK_FOREIGN_FIELDS(X)                    \
  X(MsgUBAvailable, head, 32)                        \
  X(Conv3DBpInputConfigParams, weightAddr, 64)       \
  X(Conv3DBpInputConfigParams, outBackpropAddr, 64)  \
  X(Conv3DBpInputConfigParams, outputAddr, 64)       \
  X(Conv3DBpInputConfigParams, singleShapeN, 32)     \
  X(Conv3DBpInputConfigParams, singleShapeD, 32)     \
  X(Conv3DBpInputConfigParams, singleShapeM, 32)     \
  X(Conv3DBpInputConfigParams, singleShapeK, 32)     \
  X(Conv3DBpInputConfigParams, curDinStartIdx, 32)   \
  X(Conv3DBpInputConfigParams, curHoStartIdx, 32)    \
  X(Conv3DBpFilterConfigParams, fmapAddr, 64)        \
  X(Conv3DBpFilterConfigParams, outBackpropAddr, 64) \
  X(Conv3DBpFilterConfigParams, outputAddr, 64)      \
  X(Conv3DBpFilterConfigParams, singleShapeM, 32)    \
  X(Conv3DBpFilterConfigParams, singleShapeN, 32)    \
  X(Conv3DBpFilterConfigParams, singleShapeK, 32)    \
  X(Conv3DBpFilterConfigParams, curHoStartIdx, 32)   \
  X(Conv3DBpFilterConfigParams, fmapSize, 32)        \
  X(Conv3DBpFilterConfigParams, outBackpropSize, 32) \
  X(Conv3DForwardConfigParams, fmapAddr, 64)         \
  X(Conv3DForwardConfigParams, weightAddr, 64)       \
  X(Conv3DForwardConfigParams, biasAddr, 64)         \
  X(Conv3DForwardConfigParams, outputAddr, 64)       \
  X(Conv3DForwardConfigParams, fmapSize, 32)         \
  X(Conv3DForwardConfigParams, weightSize, 32)       \
  X(Conv3DForwardConfigParams, biasSize, 32)         \
  X(Conv3DForwardConfigParams, singleCoreBatch, 32)  \
  X(Conv3DForwardConfigParams, singleCo, 32)         \
  X(Conv3DForwardConfigParams, singleDo, 32)         \
  X(Conv3DForwardConfigParams, singleCoreM, 32)      \
  X(Conv3DForwardConfigParams, singleGroupOpt, 32)   \
  X(Conv3DForwardConfigParams, diStartPos, 32)       \
  X(Conv3DForwardConfigParams, mStartPos, 32)        \
  X(Conv3DForwardConfigParams, ciStartPos, 32)

namespace kfcheck::table {

struct ForeignField {
  const char* name;
  uint32_t neededBits;
};

#define KFCHECK_DESCRIBE_FIELD(type, member, bits) {#type "::" #member, bits},
constexpr ForeignField kForeignFields[] = {KFCHECK_FOREIGN_FIELDS(KFCHECK_DESCRIBE_FIELD)};
#undef KFCHECK_DESCRIBE_FIELD
constexpr size_t kForeignFieldCount = sizeof kForeignFields / sizeof(ForeignField);

}  // namespace kfcheck::table
