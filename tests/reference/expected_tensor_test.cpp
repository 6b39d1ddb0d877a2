#include "harness/reference/expected_tensor.h"

#include <gmock/gmock.h>

namespace kfcheck {
namespace {

TEST(ExpectedTensor, CopiesDeclaredContentsOnlyWhenTheyChange) {
  const std::array<float, 4> declared{1, 2, 3, 4};
  const std::array<float, 4> inMemory = declared;
  const std::span<const std::byte> contents = std::as_bytes(std::span(declared));
  const std::span<const std::byte> actual = std::as_bytes(std::span(inMemory));
  TensorInstance tensor;
  tensor.type = ElementType::Float;
  tensor.elements = std::ssize(declared);
  tensor.contents = SharedBytes{nullptr, contents};
  ExpectedTensor expected(tensor, actual);

  expected.adopt(actual, 0, tensor.elements);
  EXPECT_EQ(expected.bytes().data(), contents.data());

  expected.write(2, {10, 10}, Atomic::Add);
  EXPECT_EQ(expected.at(1).low, 2);
  EXPECT_EQ(expected.at(2).low, 13);
  EXPECT_EQ(expected.firstMismatch(actual, 0, tensor.elements), 2);
  EXPECT_THAT(declared, testing::ElementsAre(1, 2, 3, 4));
}

}  // namespace
}  // namespace kfcheck
