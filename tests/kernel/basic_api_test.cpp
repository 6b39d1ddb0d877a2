// What kfcheck learns from the basic API's own functions, on a few lines that have their names.
#include <gmock/gmock.h>

#include "tests/kernel/kernel_program.h"

namespace kfcheck::kernel {
namespace {

constexpr const char* kApiSource = R"(#include "acl/acl.h"
#define ASCENDC_KERNEL_QUEUE_H
namespace AscendC {
enum class TPosition { VECIN };
enum class Hardware { UB };
constexpr Hardware GetPhyType(TPosition) { return Hardware::UB; }
template <class T> struct LocalTensor {
  struct { uint32_t dataLen, bufferAddr; void* handle; uint8_t logicPos; } address_;
  T* GetPhyAddr() const { return (T*)(uint64_t)address_.bufferAddr; }
};
template <int Depth> struct TQueBind {
  uint32_t start, bytes;
  template <class T> LocalTensor<T> AllocTensor() { return {{bytes, start}}; }
};
struct TPipe { void Reset() {} };
void IBSet(int* word, int* ub) {
  *ub = 1;
  copy_ubuf_to_gm(word, ub, 0, 1, 1, 0, 0);
}
void IBWait(int* word, int* ub) {
  do copy_gm_to_ubuf(ub, word, 0, 1, 1, 0, 0); while (*ub == 0);  // poll
}
}

// Block 0 writes a tile, and block 1 copies it on.
__global__ void relay(float* tile, float* out, int* word, int variant) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
#ifdef __DAV_VEC__
  float* local = AscendC::TQueBind<1>{256, variant == 1 || variant == 2 ? 224U : 256U}.AllocTensor<float>().GetPhyAddr();
  if (variant == 2) AscendC::TPipe().Reset();
  if (get_block_idx() == 0) {
    set_vector_mask(0, ~0ULL);
    vector_dup(local, 3.0F, 1, 1, 1, 8, 8);  // fill
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(tile, local, 0, 1, 8, 0, 0);
    if (variant != 3) AscendC::IBSet(word, nullptr);
  } else {
    if (variant != 4) AscendC::IBWait(word, nullptr);
    copy_gm_to_ubuf(local, tile, 0, 1, 7, 0, 0);  // fetch
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(out, local, 0, 1, 7, 0, 0);
  }
#endif
}

int main() {
  void *tile, *out, *word;
  for (void** memory : {&tile, &out, &word}) aclrtMalloc(memory, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(word, 256, 0, 256);
  relay<<<2, nullptr, nullptr>>>((float*)tile, (float*)out, (int*)word, variant());
  float result[56];
  aclrtMemcpy(result, sizeof result, out, sizeof result, ACL_MEMCPY_DEVICE_TO_HOST);
  return result[55] == 3 ? 0 : 1;
}
)";

TEST(BasicApi, SaysWhereBuffersEndAndWhichCopiesAreAHandshake) {
  KernelProgram program(std::string("#include <initializer_list>\n") + kApiSource);
  const auto at = [&](const std::string& check, const char* line) {
    return check + ":" + std::to_string(program.lineOf(line));
  };
  const KernelSettings settings{.schedules = 2};
  EXPECT_EQ(program.run(0, settings).verdict(), Verdict::Pass);
  EXPECT_THAT(placesOf(program.run(1, settings)), testing::ElementsAre(at("memory.out-of-bounds", "// fill")));
  EXPECT_EQ(program.run(2, settings).verdict(), Verdict::Pass);
  EXPECT_THAT(placesOf(program.run(3, settings)), testing::ElementsAre(at("liveness.deadlock", "// poll")));
  EXPECT_THAT(placesOf(program.run(4, settings)), testing::Contains(at("kernel.race", "// fetch")));
}

TEST(Intrinsics, TakeArgumentsFromTheSsbufferAndRefuseObjects) {
  KernelProgram program(R"(#include "acl/acl.h"
struct Count { int value; };
__global__ __mix__(1, 2) void fill(float* out, int variant) {
#ifdef __DAV_VEC__
  if (get_subblockid() != 0) return;
  auto* lengths = (__ssbuf__ uint32_t*)64;
  lengths[0] = 1;
  lengths[1] = 32;
  ((float*)256)[0] = 7;
  if (variant == 0) copy_ubuf_to_gm_align_v2(out, (float*)256, 0, lengths[0], lengths[1], 0, 32, 32);
  if (variant == 1) copy_ubuf_to_gm_align_v2(out, (float*)256, 0, Count{1}, 32, 0, 32, 32);
#endif
}
int main() {
  float* out = nullptr;
  aclrtMalloc((void**)&out, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  fill<<<1, nullptr, nullptr>>>(out, variant());
  float first = 0;
  aclrtMemcpy(&first, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  return first == 7 ? 0 : 1;
}
)",
                        Chip::Ascend3510);
  const Report copied = program.run(0);
  EXPECT_THAT(placesOf(copied), testing::IsEmpty());
  EXPECT_THAT(copied.undecided, testing::IsEmpty());
  EXPECT_THAT(program.run(1).undecided, testing::ElementsAre(testing::HasSubstr("an object in place of the number")));
}

TEST(Intrinsics, BringingTheSameBytesToL1AgainIsAHarmlessRace) {
  KernelProgram program(R"(#include "acl/acl.h"
__global__ __cube__ void reload(half* in, int variant) {
#ifdef __DAV_CUBE__
  copy_gm_to_cbuf((half*)0, in, 0, 1, 16, 0, 0, PAD_NONE);
  pipe_barrier(PIPE_ALL);
  load_cbuf_to_ca((half*)0, (half*)0, 0, 1, 1, 0, 0, false, inc);
  copy_gm_to_cbuf((half*)0, in + 256 * variant, 0, 1, 16, 0, 0, PAD_NONE);
#endif
}
int main() {
  half values[512];
  for (int i = 0; i < 512; ++i) values[i] = i;
  half* in = nullptr;
  aclrtMalloc((void**)&in, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(in, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  reload<<<1, nullptr, nullptr>>>(in, variant());
}
)");
  const Report same = program.run(0);
  EXPECT_THAT(placesOf(same), testing::IsEmpty());
  EXPECT_THAT(placesOf(same, Severity::Warning), testing::Contains(testing::StartsWith("kernel.race")));
  EXPECT_THAT(placesOf(program.run(1)), testing::Contains(testing::StartsWith("kernel.race")));
}

}  // namespace
}  // namespace kfcheck::kernel
