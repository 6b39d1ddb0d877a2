// The regions of the system workspace, for every block that the target allows.
#include "properties/proofs/obligations/targets/queue.h"

namespace kfcheck::obligations {
namespace {

struct Region {
  uint64_t begin;
  uint64_t bytes;

  [[nodiscard]] bool contains(uint64_t address) const { return begin <= address && address < begin + bytes; }
};

struct RegionKind {
  const char* name;
  uint64_t bytes;
  uint64_t alignment;
  /// Null for a counter, of which each object has one.
  uint64_t (*find)(uint64_t workspace, int subBlock);
};

constexpr uint64_t kAllRingsBytes = queue::kRingsPerCore * queue::kSlots * sizeof(queue::Message);
constexpr RegionKind kRegionKinds[] = {{"rings", kAllRingsBytes, 128, queue::ring},
                                       {"release record", queue::kReleaseRecordBytes, 64, queue::releaseWord},
                                       {"staging ring", queue::kStagingBytes, 32, queue::stagingArea},
                                       {"counter", queue::kCounterBytes, 1, nullptr}};

/// A vector core, and one of its objects.
class Owner : public Observer {
 public:
  Owner(const char* blockName, const char* coreName, const char* objectName)
      : object(any(objectName, 0, queue::kObjects - 1)) {
    block = any(blockName, 0, queue::kBlocks - 1);
    subBlock = any(coreName, 0, queue::kCoresPerBlock - 1);
  }

  Region region(const RegionKind& kind, uint64_t workspace) {
    current = this;
    if (kind.find != nullptr) {
      return {kind.find(workspace, static_cast<int>(subBlock)), kind.bytes};
    }
    const uint64_t counter =
        queue::counter(workspace, static_cast<uint32_t>(2 * block + subBlock), static_cast<uint32_t>(object));
    return counter != 0 ? Region{counter, kind.bytes} : Region{workspace, 0};
  }

  const uint64_t object;
};

uint64_t anyWorkspace() {
  note("MAX_MSG_COUNT", queue::kSlots);
  note("MIX_NUM", queue::kCoresPerBlock);
  describeScenario(R"(
ratio = <MIX_NUM>
block = <block>
defines = { MAX_MSG_COUNT = <MAX_MSG_COUNT> }
[[matmul]]
name = "mm"
a = { type = "half", pos = "UB" }
b = "half"
c = "float"
tiling = { M = 16, N = 16, Ka = 16 }
[calls]
both = """
mm.SetTensorA(a)
mm.SetTensorB(b)
mm.IterateAll(c)
"""
)");
  byConstruction("the workspace starts on a multiple of 512 bytes below 2^47");
  return 512 * any("workspace / 512", 1, uint64_t{1} << 38);
}

}  // namespace

OBLIGATION(workspaceRegions, "workspace.regions",
           "Rings, counters, release words and staging rings are inside and aligned.") {
  const uint64_t workspace = anyWorkspace();
  const RegionKind& kind = oneOf("kind", kRegionKinds);
  describe("region", kind.name);
  const Region region = Owner("block", "subBlock", "instID").region(kind, workspace);
  const uint64_t offset = region.begin - workspace;
  note("offset", offset);
  require(offset <= queue::kWorkspaceBytes && offset + region.bytes <= queue::kWorkspaceBytes,
          Check::WorkspaceOutOfBounds, "every region lies inside the workspace");
  require(region.begin % kind.alignment == 0, Check::WorkspaceMisaligned, "every region is aligned");
}

OBLIGATION(workspaceDisjoint, "workspace.disjoint", "No two regions overlap, within a core, a block or the chip.") {
  const uint64_t workspace = anyWorkspace();
  const uint64_t first = choose("kind", sizeof kRegionKinds / sizeof(RegionKind));
  const uint64_t second = choose("other kind", first + 1);
  describe("region", kRegionKinds[first].name);
  describe("other region", kRegionKinds[second].name);
  Owner one("block", "subBlock", "instID");
  Owner other("other block", "other subBlock", "other instID");
  const bool perObject = kRegionKinds[first].find == nullptr;
  assume(first != second || one.block != other.block || one.subBlock != other.subBlock ||
         (perObject && one.object != other.object));

  const Region mine = one.region(kRegionKinds[first], workspace);
  const Region theirs = other.region(kRegionKinds[second], workspace);
  require(mine.bytes == 0 || (!mine.contains(theirs.begin) && !theirs.contains(mine.begin)), Check::WorkspaceOverlap,
          "different regions are disjoint");
}

#if KFCHECK_RELEASE

// Its clearing goes through UB or L1 by their device addresses, and is left to the search.
OBLIGATION(workspaceReserved, "workspace.reserved",
           "Every region lies in the part of the workspace that the release reserves.") {
  const uint64_t workspace = anyWorkspace();
  const RegionKind& kind = oneOf("kind", kRegionKinds);
  describe("region", kind.name);
  Owner owner("block", "subBlock", "instID");
  assume(owner.block < KFCHECK_CHIP_BLOCKS, "the chip has the block");
  const Region region = owner.region(kind, workspace);
  note("offset", region.begin - workspace);
  note("RESERVED_WORKSPACE", AscendC::RESERVED_WORKSPACE);
  require(region.begin - workspace + region.bytes <= AscendC::RESERVED_WORKSPACE, Check::WorkspaceOutOfBounds,
          "every region ends before the user's part of the workspace");
}

#else

namespace {

class ClearingCore : public Owner {
 public:
  explicit ClearingCore(uint64_t probe) : Owner("block", "subBlock", "instID"), probe_(probe) {
    unifiedBuffer = buffer_;
  }

  void copied(uint64_t address, const uint8_t* source, uint64_t bytes) override {
    hitProbe |= Region{address, bytes}.contains(probe_);
    if (source != nullptr && (source != checkedSource_ || bytes > checkedBytes_)) {
      uint8_t bits = 0;
      for (uint64_t index = 0; index < bytes; ++index) {
        bits |= source[index];
      }
      require(bits == 0, Check::WorkspaceNotCleared, "clearing writes zeros");
      checkedSource_ = source;
      checkedBytes_ = bytes;
    }
  }

  bool hitProbe = false;

 private:
  uint64_t probe_;
  const uint8_t* checkedSource_ = nullptr;
  uint64_t checkedBytes_ = 0;
  uint8_t buffer_[KFCHECK_UB_BYTES];
};

}  // namespace

OBLIGATION(workspaceClearing, "workspace.clearing",
           "A core clears all of its rings and its release word, and nothing of another's.") {
  const uint64_t workspace = anyWorkspace();
  const uint64_t probe = any("address", 0, ~uint64_t{0});
  note("offset", probe - workspace);
  ClearingCore core(probe);
  const Region rings = core.region(kRegionKinds[0], workspace);
  const Region record = core.region(kRegionKinds[1], workspace);
  queue::clearWorkspace(workspace);

  require(core.hitProbe || !rings.contains(probe), Check::WorkspaceNotCleared,
          "every byte of the core's rings is cleared");
  require(core.hitProbe || !Region{record.begin, sizeof(uint32_t)}.contains(probe), Check::WorkspaceNotCleared,
          "the core's release word is cleared");
  require(!core.hitProbe || rings.contains(probe) || record.contains(probe), Check::WorkspaceOverCleared,
          "nothing else is cleared");
}

#endif

}  // namespace kfcheck::obligations
