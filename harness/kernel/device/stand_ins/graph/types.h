// In place of the vendor's graph framework, whose types the host tiling API names.
#pragma once

#include <cstdint>
#include <vector>

namespace ge {

#ifndef DT_FLOAT16
enum DataType {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_UINT16 = 7,
  DT_UINT32 = 8,
  DT_INT64 = 9,
  DT_UINT64 = 10,
  DT_DOUBLE = 11,
  DT_BOOL = 12,
  DT_BF16 = 27,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
};
#else
enum DataType : int;
#endif

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
  std::vector<int64_t> GetDims() const { return dims_; }
  int64_t GetShapeSize() const {
    int64_t elements = dims_.empty() ? 0 : 1;
    for (const int64_t dim : dims_) {
      elements *= dim;
    }
    return elements;
  }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge
