// The words that the device compiler adds to C++. On the host they mean nothing: an address says which memory it is in.
#pragma once

#define __aicore__
#define __host__
#define __host_aicore__
#define __global__
#define __forceinline__ inline
#define __no_return__
#define __disable_kernel_type_autoinfer__

#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
// The exception: UB and the SSBuffer both start at 0. See rewrite/ssbuf_pointers.h.
#define __ssbuf__ __attribute__((address_space(1)))

// Every core has its own copy of every variable.
#define __BLOCK_LOCAL__
#define __WORKGROUP_LOCAL__

#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __check_sync_alias__

#define __simd_callee__
#define __simd_vf__
#define __simt_callee__
#define __simt_vf__
#define __no_simd_vf_fusion__
#define __VEC_SCOPE__
