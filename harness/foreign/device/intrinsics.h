// The builtins of the device compiler that the KFC layer reaches, as calls of kfcheck's machine.
#pragma once

#include "harness/foreign/device/enums.h"
#include "harness/foreign/device/hooks.h"

namespace kfcheck::device {

using Pointer = const volatile void*;
constexpr uint32_t kBlockBytes = 32;

constexpr hook::Pipe pipeOf(int pipe) {
  switch (pipe) {
    case PIPE_S:
      return hook::Pipe::Scalar;
    case PIPE_M:
      return hook::Pipe::Cube;
    case PIPE_MTE1:
      return hook::Pipe::Mte1;
    case PIPE_MTE2:
      return hook::Pipe::Mte2;
    case PIPE_MTE3:
      return hook::Pipe::Mte3;
    case PIPE_FIX:
      return hook::Pipe::Fix;
    case PIPE_ALL:
      return hook::Pipe::All;
    default:
      return hook::Pipe::Vector;
  }
}

inline uint64_t offsetOf(Pointer pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline uint64_t pitchOf(uint64_t blocks, uint64_t gap) { return (blocks + gap) * kBlockBytes; }
/// In UB, a burst of any length takes whole blocks.
inline uint64_t blocksFor(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes; }

inline void refusePadding(bool pads) {
  if (pads) {
    hook::notModelled("a copy that pads its bursts");
  }
}

/// The register that holds half the parameters of chip 3510's conversion to NZ.
inline uint64_t nzParameters = 0;

}  // namespace kfcheck::device

// Where the code runs.

inline int64_t get_block_idx() { return kfcheck::hook::blockIndex(); }
inline int64_t get_subblockid() { return kfcheck::hook::subBlockIndex(); }
inline int64_t get_subblockdim() { return kfcheck::hook::launchedRatio(); }

// The scalar cache.

inline void dcci(kfcheck::device::Pointer address, uint64_t lines, uint64_t destination = CACHELINE_OUT) {
  // CACHELINE_UB acts on lines of UB alone.
  if (destination != CACHELINE_UB) {
    lines == ENTIRE_DATA_CACHE ? kfcheck::hook::dcciAll() : kfcheck::hook::dcci(address);
  }
}
inline void dc_preload(kfcheck::device::Pointer address, int64_t offset) {
  kfcheck::hook::preload(static_cast<const volatile uint8_t*>(address) + offset);
}
/// A core's scalar accesses keep their order here anyway.
inline void dsb(mem_dsb_t /*memory*/) {}

// Flags between the pipes of a core, and events between cores.

inline void set_flag(pipe_t from, pipe_t to, uint32_t id) {
  kfcheck::hook::setFlag(kfcheck::device::pipeOf(from), kfcheck::device::pipeOf(to), id);
}
inline void wait_flag(pipe_t from, pipe_t to, uint32_t id) {
  kfcheck::hook::waitFlag(kfcheck::device::pipeOf(from), kfcheck::device::pipeOf(to), id);
}
inline void pipe_barrier(pipe_t pipe) { kfcheck::hook::pipeBarrier(kfcheck::device::pipeOf(pipe)); }

/// Bits 4 and 5 of `config` are the mode, and bits 8 to 11 the id. Mode 2 joins a cube core and its vector cores.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t config) {
  if ((config >> 4 & 3) != 2) {
    kfcheck::hook::notModelled("a cross-core event of a mode other than 2");
  }
  kfcheck::hook::notify(kfcheck::device::pipeOf(pipe), static_cast<uint16_t>(config >> 8 & 15));
}
inline void wait_flag_dev(int64_t id) { kfcheck::hook::waitEvent(static_cast<uint16_t>(id)); }
inline void wait_flag_dev(pipe_t /*pipe*/, int64_t id) { kfcheck::hook::waitEvent(static_cast<uint16_t>(id)); }

inline void set_intra_block(pipe_t pipe, uint64_t id) {
  kfcheck::hook::raisePairFlag(kfcheck::device::pipeOf(pipe), static_cast<uint32_t>(id));
}
inline void wait_intra_block(pipe_t pipe, uint64_t id) {
  kfcheck::hook::awaitPairFlag(kfcheck::device::pipeOf(pipe), static_cast<uint32_t>(id));
}

// Copies. Lengths and gaps are in blocks, unless their names say otherwise.

inline void copy_ubuf_to_gm(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t /*stream*/,
                            uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap) {
  using namespace kfcheck::device;
  kfcheck::hook::copyUbToGm(to, from, count, length * kBlockBytes, pitchOf(length, toGap), pitchOf(length, fromGap));
}
inline void copy_gm_to_ubuf(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t /*stream*/,
                            uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap) {
  using namespace kfcheck::device;
  kfcheck::hook::copyGmToUb(to, from, count, length * kBlockBytes, pitchOf(length, toGap), pitchOf(length, fromGap));
}
inline void copy_cbuf_to_gm(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t /*stream*/,
                            uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap) {
  using namespace kfcheck::device;
  kfcheck::hook::copyL1ToGm(to, offsetOf(from), count, length * kBlockBytes, pitchOf(length, toGap),
                            pitchOf(length, fromGap));
}
inline void copy_gm_to_cbuf(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t /*stream*/,
                            uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap, int padding) {
  kfcheck::device::refusePadding(padding != 0);
  kfcheck::hook::copyGmToL1(kfcheck::device::offsetOf(to), from, {count, length, fromGap, toGap});
}
inline void copy_ubuf_to_cbuf(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t /*stream*/,
                              uint16_t count, uint16_t length, uint16_t fromGap, uint16_t toGap) {
  kfcheck::hook::copyUbToL1(kfcheck::device::offsetOf(to), from, {count, length, fromGap, toGap});
}
/// `config` has the repeats in bits 0 to 14, and the blocks of each in bits 16 to 30.
inline void create_cbuf_matrix(kfcheck::device::Pointer to, int64_t config, uint32_t word) {
  const auto blocks = static_cast<uint64_t>((config & 0x7FFF) * (config >> 16 & 0x7FFF));
  kfcheck::hook::fillL1(kfcheck::device::offsetOf(to), blocks * kfcheck::device::kBlockBytes, word);
}

// Chip 2201 has a form of these for each size of element.
#define KFCHECK_SIZED_COPIES(bits, nzSuffix)                                                                          \
  inline void copy_gm_to_ubuf_align_b##bits(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t,      \
                                            uint16_t count, uint32_t bytes, uint8_t left, uint8_t right,              \
                                            uint32_t fromGapBytes, uint32_t toGap) {                                  \
    using namespace kfcheck::device;                                                                                  \
    refusePadding(left != 0 || right * (bits / 8U) > blocksFor(bytes) * kBlockBytes - bytes);                         \
    kfcheck::hook::copyGmToUb(to, from, count, bytes, pitchOf(blocksFor(bytes), toGap),                               \
                              uint64_t{bytes} + fromGapBytes);                                                        \
  }                                                                                                                   \
  inline void copy_ubuf_to_gm_align_b##bits(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t,      \
                                            uint16_t count, uint32_t bytes, uint8_t, uint8_t, uint32_t fromGap,       \
                                            uint32_t toGapBytes) {                                                    \
    using namespace kfcheck::device;                                                                                  \
    kfcheck::hook::copyUbToGm(to, from, count, bytes, uint64_t{bytes} + toGapBytes,                                   \
                              pitchOf(blocksFor(bytes), fromGap));                                                    \
  }                                                                                                                   \
  inline void copy_gm_to_cbuf_multi_nd2nz_##nzSuffix(                                                                 \
      kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t, uint16_t matrices, uint16_t rows,          \
      uint16_t columns, uint16_t fromMatrix, uint16_t fromRow, uint16_t toBlock, uint16_t toRow, uint16_t toMatrix) { \
    kfcheck::hook::copyGmToL1(kfcheck::device::offsetOf(to), from,                                                    \
                              {matrices, rows, columns, fromMatrix, fromRow, toBlock, toRow, toMatrix}, bits / 8);    \
  }
KFCHECK_SIZED_COPIES(8, b8)
KFCHECK_SIZED_COPIES(16, b16)
KFCHECK_SIZED_COPIES(32, b32s)
#undef KFCHECK_SIZED_COPIES

// Chip 3510 counts in bytes, from the start of one burst to the start of the next.

inline void copy_ubuf_to_gm_align_v2(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t /*stream*/,
                                     uint32_t count, uint32_t bytes, uint8_t /*l2Mode*/, uint64_t toPitch,
                                     uint32_t fromPitch) {
  kfcheck::hook::copyUbToGm(to, from, count, bytes, toPitch, fromPitch);
}
template <class Element>
void copy_gm_to_ubuf_align_v2(Element* to, kfcheck::device::Pointer from, uint8_t /*stream*/, uint32_t count,
                              uint32_t bytes, uint8_t left, uint8_t right, bool /*padsWithValue*/, uint8_t /*l2Mode*/,
                              uint64_t fromPitch, uint32_t toPitch) {
  using namespace kfcheck::device;
  refusePadding(left != 0 || right * sizeof(Element) > blocksFor(bytes) * kBlockBytes - bytes);
  kfcheck::hook::copyGmToUb(to, from, count, bytes, toPitch, fromPitch);
}
inline void copy_gm_to_cbuf_align_v2(kfcheck::device::Pointer to, kfcheck::device::Pointer from, uint8_t /*stream*/,
                                     uint32_t count, uint32_t bytes, uint8_t left, uint8_t right,
                                     bool /*padsWithValue*/, uint8_t /*l2Mode*/, uint64_t fromPitch, uint32_t toPitch) {
  using namespace kfcheck::device;
  refusePadding(left != 0 || right != 0 || (bytes | fromPitch | toPitch) % kBlockBytes != 0);
  const auto gap = [&](uint64_t pitch) { return count > 1 ? static_cast<uint32_t>((pitch - bytes) / kBlockBytes) : 0; };
  kfcheck::hook::copyGmToL1(offsetOf(to), from, {count, bytes / kBlockBytes, gap(fromPitch), gap(toPitch)});
}
/// Four fields of 16 bits: the matrices, and in blocks the strides of rows, of column blocks and of matrices in L1.
inline void set_mte2_nz_para(uint64_t config) { kfcheck::device::nzParameters = config; }
template <class Element>
void copy_gm_to_cbuf_multi_nd2nz(Element* to, kfcheck::device::Pointer from, uint8_t /*stream*/, uint64_t rowPitch,
                                 uint8_t /*l2Mode*/, uint16_t rows, uint32_t columns, uint64_t matrixPitch,
                                 bool smallC0) {
  using namespace kfcheck::device;
  refusePadding(smallC0);
  constexpr uint32_t kBytes = sizeof(Element);
  const auto field = [](int index) { return static_cast<uint32_t>(nzParameters >> 16 * index & 0xFFFF); };
  kfcheck::hook::copyGmToL1(
      offsetOf(to), from,
      {field(0), rows, columns, static_cast<uint32_t>(matrixPitch / kBytes), static_cast<uint32_t>(rowPitch / kBytes),
       field(2), field(1), field(3) * kBlockBytes / kBytes},
      kBytes);
}

/// An address that is known when compiling.
inline uint64_t get_imm(uint64_t value) { return value; }

// Bits of a word.

/// The place of the lowest bit that is 0, or that is 1, or else -1.
inline int64_t sff1(uint64_t word) {
  for (int64_t bit = 0; bit < 64; ++bit) {
    if ((word >> bit & 1) != 0) {
      return bit;
    }
  }
  return -1;
}
inline int64_t sff0(uint64_t word) { return sff1(~word); }
inline int64_t bcnt1(uint64_t word) { return __builtin_popcountll(word); }
inline int64_t bcnt0(uint64_t word) { return bcnt1(~word); }
inline uint64_t sbitset0(uint64_t word, int bit) { return word & ~(uint64_t{1} << bit); }
inline uint64_t sbitset1(uint64_t word, int bit) { return word | uint64_t{1} << bit; }

// These put a mode back to its default, or set up the cube's loads and the vector unit. Where the KFC layer uses one of
// those, UnitHardware has intrinsics that take the place of these.

inline int64_t get_ctrl() { return 0; }
inline void set_ctrl(uint64_t /*word*/) {}
inline void set_atomic_none() {}
inline void set_st_atomic_cfg(uint64_t /*config*/) {}
inline void set_mask_norm() {}
inline void set_vector_mask(uint64_t /*high*/, uint64_t /*low*/) {}
inline void set_l1_3d_size(uint64_t /*size*/) {}
inline void set_padding(uint64_t /*value*/) {}
inline void set_mov_pad_val(uint64_t /*value*/) {}
inline void set_loop_size_ubtoout(uint64_t /*sizes*/) {}
inline void set_loop_size_outtoub(uint64_t /*sizes*/) {}
/// A build with __MSTX_DFX_REPORT__ tells the vendor's sanitizer of each receive.
inline void __mstx_dfx_report_stub(uint32_t /*kind*/, uint32_t /*bytes*/, void* /*record*/) {}
