// What the vendor's build runs on each core before a kernel. It is included after the kernel's source.
#pragma once

extern "C" void kfcheck_prologue(uint8_t* workspace, [[maybe_unused]] bool isMix) {
  __set_kfc_workspace_addr(workspace);
#ifdef ASCENDC_MODULE_OPERATOR_COMMON_IMPL_H
  AscendC::SetSysWorkspaceForce(workspace);
#endif
#if __CCE_AICORE__ == 220 && defined(__DAV_CUBE__) && defined(REGIST_MATMUL_OBJ) && !defined(ASCENDC_CUBE_ONLY)
  if (isMix) {
    AscendC::clearWorkspace(workspace);
  }
#endif
}
