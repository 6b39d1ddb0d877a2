// The functions that the release's platform_ascendc.h declares, whose own definitions need closed libraries.
// KFCHECK_CUBE_CORES and the sizes of the buffers are given as macros.
#pragma once

#include <csignal>

#include "tiling/platform/platform_ascendc.h"

namespace platform_ascendc {

PlatformAscendC* PlatformAscendCManager::platformInfo = nullptr;
std::mutex PlatformAscendCManager::platformInitMtx;

PlatformAscendC* PlatformAscendCManager::PlatformAscendCManagerInit(const char* /*chip*/) {
  static PlatformAscendC platform(nullptr);
  return platformInfo = &platform;
}

uint32_t PlatformAscendC::GetCoreNum() const { return GetCoreNumAiv(); }
uint32_t PlatformAscendC::GetCoreNumAic() const { return KFCHECK_CUBE_CORES; }
uint32_t PlatformAscendC::GetCoreNumAiv() const { return 2 * KFCHECK_CUBE_CORES; }
uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return KFCHECK_SYSTEM_WORKSPACE; }

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
  const uint32_t ratio = cubeCores != 0 && cubeCores <= vectorCores ? vectorCores / cubeCores : 1;
  return (slices + ratio - 1) / ratio;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
  // In the order of CoreMemType.
  constexpr uint64_t kSizes[] = {KFCHECK_MEMORY_SIZES};
  bytes = kSizes[static_cast<int>(memory)];
}

#if KFCHECK_CHIP == 2201
SocVersion PlatformAscendC::GetSocVersion() const { return SocVersion::ASCEND910B; }
#else
SocVersion PlatformAscendC::GetSocVersion() const { return SocVersion::ASCEND910_95; }
#endif

#ifdef KFCHECK_HAS_NPU_ARCH
NpuArch PlatformAscendC::GetCurNpuArch() const { return static_cast<NpuArch>(KFCHECK_CHIP); }
#endif

}  // namespace platform_ascendc
