#include "harness/scenario/unmodelled.h"

#include <fmt/core.h>

#include <array>

#include "harness/support/spelling.h"

namespace kfcheck {
namespace {

struct RealNames {
  /// With a space after each.
  std::string_view names;
  std::string_view hint;
};

constexpr auto kRealNames = std::to_array<RealNames>({
    {"SetBatchNum SetNBatchOutNum ",
     "it is for Matmul on the cube core, and a vector core's batch calls carry the counts"},
    {"SetAntiQuantScalar SetAntiQuantVector SetSparseIndex GetOffsetC SetLookupTable "
     "SetFixShiftValue MmadWithSparse LoadDataWithSparse LoadDataUnzip LoadUnzipIndex SetFixPipeConfig SetFixPipeAddr "
     "SetFixpipeNz2ndFlag SetFixpipePreQuantFlag SetFixPipeClipRelu SetMMLayoutTransform SetMMRowMajor "
     "SetMMColumnMajor "
     "SetAtomicType IBSet IBWait NotifyEvent WaitEvent InitDetermineComputeWorkspace WaitPreBlock NotifyNextBlock "
     "DataCacheCleanAndInvalid DataCachePreload DataSyncBarrier Nz2NdParamsFull Dn2NzParams DataCopyEnhancedParams "
     "DataCopyExtParams DataCopyCO12DstParams ",
     ""},
    {"pipe_barrier set_flag wait_flag ffts_cross_core_sync wait_flag_dev ",
     "write the call of Ascend C that wraps it, such as SetFlag<HardEvent::V_MTE3>(0)"},
    {"SetHF32TransMode ", "give the mode as the second argument of SetHF32Mode"},
    {"FixpipeParamsC310 FixpipeParamsArch3510 ",
     "write FixpipeParamsV220 or FixpipeParams, whose fields docs/cube.md lists"},
    {"GetSubBlockIdx SetSubBlockIdx GetBlockIdx GetBlockNum GetSubBlockNum GetTaskRatio GetTaskRation ",
     "write the number, and give aiv0 and aiv1 a program each if they differ"},
    {"InitBuffer AllocTensor FreeTensor EnQue DeQue SetGlobalBuffer SetSize GetSize GetPhyAddr GetTPipePtr "
     "FetchEventID AllocEventID ReleaseEventID REGIST_MATMUL_OBJ SetSysWorkspace GetSysWorkSpacePtr GetUserWorkspace "
     "InitSocState ",
     "a scenario registers its objects and places its tensors itself, so leave it out"},
    {"DataCopyPad Copy Add Adds Sub Mul Muls Div Max Maxs Min Mins Abs Exp Ln Sqrt Rsqrt Reciprocal Relu LeakyRelu "
     "Axpy "
     "Cast Duplicate Select Compare Gather Scatter Brcb Transpose TransDataTo5HD ReduceSum ReduceMax ReduceMin "
     "WholeReduceSum WholeReduceMax BlockReduceSum BlockReduceMax And Or Not SoftMax SoftmaxFlashV2 Sigmoid Tanh Gelu "
     "FasterGelu AscendQuant AscendDequant AscendAntiQuant InitOutput InitGlobalMemory GetValue SetValue ",
     "Read(t) and Write(t) stand for what a vector core does with a tensor"},
    {"int16 int16_t uint16 uint16_t uint32 uint32_t A2 B2 C2 CO1 ", "only a cube program can use it"},
    {"int64 int64_t double bool CO2 C2PIPE2GM C2PIPE2LOCAL indexPosition ", ""},
    {"Ascend910 Ascend910A Ascend910ProA Ascend910ProB Ascend910PremiumA Ascend310 Ascend310P Ascend310P1 Ascend310P3 "
     "Ascend310B Ascend310B1 Ascend310B4 Ascend610 "
     "KirinX90 1001 2002 3002 3003 3113 5102 ",
     "its chips are 2201 and 3510"},
});

bool lists(std::string_view names, std::string_view word) {
  for (size_t begin = 0; begin < names.size();) {
    const size_t end = names.find(' ', begin);
    if (equalIgnoringCase(names.substr(begin, end - begin), word)) {
      return true;
    }
    begin = end + 1;
  }
  return false;
}

const RealNames* groupOf(std::string_view word) {
  for (const RealNames& group : kRealNames) {
    if (lists(group.names, unqualified(word))) {
      return &group;
    }
  }
  return nullptr;
}

}  // namespace

std::string notModelled(std::string_view kind, std::string_view name, std::string_view hint) {
  return fmt::format("the {} '{}' is real, but is not modelled{}{}", kind, name, hint.empty() ? "" : "; ", hint);
}

bool isUnmodelled(std::string_view word) { return groupOf(word) != nullptr; }

std::string refusalOf(std::string_view kind, std::string_view word, const std::vector<std::string_view>& known) {
  const RealNames* real = groupOf(word);
  return real != nullptr ? notModelled(kind, word, real->hint) : unknownWord(kind, word, known);
}

}  // namespace kfcheck
