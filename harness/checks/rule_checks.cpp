// The catalogue of what a kernel must keep to.
#include "harness/checks/catalogue.h"

namespace kfcheck {

std::vector<CheckInfo> contractChecks() {
  return {
      {Check::C1, "contract.C1", "Every launched core registers its objects before anything else.",
       "Return only after registration, also on a core with no work."},
      {Check::C2, "contract.C2",
       "An object has its tiling before it is used. Only a lone, unshared object may get it from Init alone, and a "
       "shared one never calls Init.",
       "Give the tiling at registration."},
      {Check::C3, "contract.C3",
       "A kernel has at most 8 objects. With N objects it leaves the event ids 0 to 2N-1 to them, and 14 to SyncAll.",
       "Use a flag id from 8 to 10."},
      {Check::C4, "contract.C4",
       "The code is built for the ratio that is launched, the block exists, and only launched cores make calls. "
       "asc-devkit also runs a build for two vector cores with one.",
       "Make mix_num equal ratio, and keep block below the chip's number of cube cores."},
      {Check::C5, "contract.C5",
       "SetOrgShape comes before a run's operands. With the shipped client so do Init, SetHF32, SetUserDefInfo and the "
       "previous run's End.",
       "Move the call above the run's other setters."},
      {Check::C6, "contract.C6",
       "Each run sets A or B as a tensor. All that it needs has been set, and for that run if the object is shared.",
       "Set the operands again before the run."},
      {Check::C7, "contract.C7",
       "No setter comes between a run's first Iterate and its end. A tail is positive or -1, and the shipped client "
       "takes one SetTail for a run.",
       "Make all settings before the first Iterate."},
      {Check::C8, "contract.C8",
       "A synchronous run has one GetTensorC after each true Iterate, then End, and posts nothing else meanwhile. "
       "Partial sums need a single tile.",
       "Write while (mm.Iterate()) { mm.GetTensorC(c); } mm.End();"},
      {Check::C9, "contract.C9",
       "A run is synchronous or asynchronous throughout. GetTensorC to GM needs a synchronous run, a copy into UB is "
       "awaited and not atomic, and a padded one has the tile's width.",
       "Use the form of GetTensorC that belongs to the run."},
      {Check::C10, "contract.C10",
       "A core does not wait for its sibling while its synchronous run holds the cube core, and never waits for the "
       "cube core in SyncAll.",
       "Call End before SyncAll or CrossCoreWaitFlag, and write SyncAll without <false>."},
      {Check::C11, "contract.C11",
       "An asynchronous Iterate and every IterateNBatch have a workspace with room for all results. Such an "
       "Iterate has C in UB. With the SSBuffer, Iterate needs no workspace.",
       "Call SetWorkspace first, and again after Init."},
      {Check::C12, "contract.C12",
       "An asynchronous run's tiles or loops are all fetched, once each, before the object's next run.",
       "Fetch as many results as the run makes."},
      {Check::C13, "contract.C13",
       "Each asynchronous request with a wait flag gets one wait, before any synchronous call on its object. At most "
       "15 are outstanding.",
       "An asynchronous IterateAll signals only with waitIterateAll=true, and a batch call only with "
       "waitIterateBatch."},
      {Check::C14, "contract.C14",
       "With ibShare, two vector cores make their IterateAll calls in turn, and the shared matrix fits in L1. With A "
       "and B both shared, both cores name the same matrices.",
       "Pad the shorter program with fakeMsg=true calls."},
      {Check::C15, "contract.C15", "fakeMsg is for objects that share one operand.",
       "Drop the call, or declare ibShare."},
      {Check::C16, "contract.C16",
       "Batch calls need a layout and the other calls need none. No call is made that the configuration switches off.",
       "Change the layout or the configuration, or drop the call."},
      {Check::C17, "contract.C17",
       "A batch call has no quantisation vector, and at least one loop. It is synchronous if C is local. With NORMAL, "
       "one count divides the other.",
       "Change the batch call's arguments."},
      {Check::C18, "contract.C18",
       "An operand is transposed only if its type says so, a bias needs isBias, and tensors lie where their types say.",
       "Make the types and the tiling agree with the calls."},
      {Check::C19, "contract.C19",
       "Every tensor has the elements that its use needs, and one in UB is whole 32-byte blocks.",
       "Enlarge the tensor, or set a tail."},
      {Check::C20, "contract.C20",
       "A request's inputs and output are left alone until its event, or a later one of the same core, has come.",
       "Wait for the request first."},
      {Check::C21, "contract.C21",
       "What one object staged is sent before another stages, and a UB operand is staged anew for each run. With the "
       "shipped client a message stages less than half the ring, unless all blocks are equal and each is awaited.",
       "Set UB operands just before their run, or pass large ones through GM."},
      {Check::C22, "contract.C22",
       "With the shipped client, blocks that nobody releases (of Init, a fake message or a synchronous Iterate) do not "
       "add up to a lap of the staging ring.",
       "Pass the operands through GM, or call Init less often."},
      {Check::C23, "contract.C23", "An object ends its synchronous Iterate with End before another computes.",
       "Call End when the run is over."},
      {Check::C24, "contract.C24",
       "If one object shares both A and B then all do, with the NORM template, and they only call IterateAll into GM. "
       "Both cores wait for a run, or neither.",
       "Share one operand, or change the other objects."},
      {Check::C25, "contract.C25", "SetFlag and WaitFlag of one event and id alternate, with an id from 0 to 7.",
       "Give each SetFlag its WaitFlag."},
  };
}

std::vector<CheckInfo> variantChecks() {
  return {
      {Check::C26, "contract.C26",
       "With the SSBuffer a kernel has at most 4 objects. An input in UB belongs to no batch, is no larger than the "
       "single-core shape, and fits in L1 whole. One that must be padded or converted has room from SetLocalWorkspace.",
       "Pass the input through GM, or use the GM transport."},
      {Check::C27, "contract.C27",
       "If one object has enableMixDualMaster then all do. With two vector cores they share both A and B. Their only "
       "run is IterateAll, between tensors in GM.",
       "Drop enableMixDualMaster, or change the objects."},
      {Check::C28, "contract.C28",
       "An object with isPartialOutput has the MDL template and no bias, and runs by Iterate alone.",
       "Use Iterate and GetTensorC, and add the bias on the vector core."},
      {Check::C29, "contract.C29",
       "An MX object has the SSBuffer, fp8 or fp4 inputs, the NORM or MDL template and no batch. It sets both scales, "
       "and no quantisation. Its baseK is a multiple of 64, and so is K unless A and B are both in GM. NZ in UB is "
       "whole fractals.",
       "Change the object, or pad K with zeros."},
  };
}

std::vector<CheckInfo> tilingChecks() {
  constexpr Severity kAdvisory = Severity::Warning;
  return {
      {Check::T1, "tiling.T1", "Shapes, base sizes, depths, steps and usedCoreNum are at least 1.",
       "Fill in the field."},
      {Check::T2, "tiling.T2", "iterateOrder is 0 or 1, and isBias and the share fields are not negative.",
       "Correct the field."},
      {Check::T3, "tiling.T3", "The single-core shape is no larger than the whole.", "Call SetTail with the true size.",
       kAdvisory},
      {Check::T4, "tiling.T4", "usedCoreNum is the number of single-core blocks, and the chip has that many cores.",
       "Recompute usedCoreNum.", kAdvisory},
      {Check::T5, "tiling.T5",
       "baseM and baseN are multiples of 16. With MDL and several tiles in a step, some types of 8 bits or less need "
       "multiples of C0.",
       "Round them up."},
      {Check::T6, "tiling.T6",
       "baseK is a multiple of 8 for float. For other types it is a multiple of C0 if B alone is transposed, and "
       "otherwise of 16. With MDL and several pieces in a step it is always a multiple of C0.",
       "Round baseK up."},
      {Check::T7, "tiling.T7", "A base piece of A fits in L0A, twice if neither dbL0A nor dbL0B is 1.",
       "Lower baseM, baseK or dbL0A."},
      {Check::T8, "tiling.T8", "A base piece of B fits in L0B, twice if neither dbL0A nor dbL0B is 1.",
       "Lower baseN, baseK or dbL0B."},
      {Check::T9, "tiling.T9", "A tile of C fits in L0C, dbL0C times.", "Lower baseM, baseN or dbL0C."},
      {Check::T10, "tiling.T10", "baseN values of the bias fit in the bias table.", "Lower baseN."},
      {Check::T11, "tiling.T11", "With MDL, depthA1 is stepM * stepKa, or twice that.", "Change depthA1 or the steps."},
      {Check::T12, "tiling.T12", "With MDL, depthB1 is stepN * stepKb, or twice that.", "Change depthB1 or the steps."},
      {Check::T13, "tiling.T13", "The pieces of A and B, the bias and the scales fit in L1 together.",
       "Lower the depths or the base sizes."},
      {Check::T14, "tiling.T14",
       "Each tile of an 8-bit C in NZ begins a fractal. The manual also asks that NZ matrices and their single-core "
       "blocks are whole fractals.",
       "Pad the matrix, or use ND."},
      {Check::T15, "tiling.T15", "On chip 2201, a stored row of an ND input has at most 65535 elements.",
       "Set intrinsicsCheck in the configuration."},
      {Check::T16, "tiling.T16", "A in VECTOR or SCALAR format has M = 1 and is not transposed.",
       "Use ND for a matrix."},
      {Check::T17, "tiling.T17", "With int4, A is not transposed and the stored rows of both blocks have even length.",
       "Pad the rows."},
      {Check::T18, "tiling.T18", "With shareMode 1, a base piece of A, B and C fits in half of L0A, L0B and L0C.",
       "Lower the base sizes."},
      {Check::T19, "tiling.T19",
       "With MDL, an operand that L1 does not hold along all of K has a step of 1 along M or N.",
       "Raise stepKa or stepKb, or lower stepM or stepN."},
      {Check::T20, "tiling.T20",
       "With MDL, one of stepKa and stepKb divides the other, unless the larger covers all of K.",
       "Change stepKa or stepKb."},
      {Check::T21, "tiling.T21",
       "The types, positions, formats and configuration are a supported combination, and compile-time sizes equal the "
       "tiling's.",
       "See the table of types in docs/scenarios.md."},
      {Check::T22, "tiling.T22",
       "A batch uses the NORM template, layouts for both A and B, and no int4. BSNGD and SBNGD are ND and never "
       "written sequentially.",
       "Change the types or the template."},
      {Check::T23, "tiling.T23", "For a batch, BatchNum and all LayoutInfo fields are at least 1.",
       "Fill in the field."},
      {Check::T24, "tiling.T24",
       "The matrices of one batch call fit in L1 together, unless the layout is NORMAL with a LARGE_THAN_L1 mode.",
       "Lower the batch counts, or use IterateNBatch."},
      {Check::T25, "tiling.T25",
       "Batch counts are at least 1, within BatchNum, and one divides the other. In a 5-axis layout they are in the "
       "ratio of the G axes.",
       "Change the batch counts."},
      {Check::T26, "tiling.T26",
       "With BSNGD, no batch call spans two values of b. A row of C in BSNGD or SBNGD has room for all outputs of a "
       "call.",
       "Change the batch counts, or the axes of C."},
      {Check::T27, "tiling.T27",
       "The IBShare template shares exactly one operand, which is not in L1, and its depth and step hold its whole "
       "block.",
       "Raise the shared operand's depth and step."},
  };
}

}  // namespace kfcheck
