#pragma once

#include "harness/checks/finding.h"
#include "harness/scenario/cube_forms.h"

namespace kfcheck {

/// The user's kernel_struct_mm.h and mem.h. Each function returns what the header makes of a request, and adds a
/// finding if that is not what was asked for. For a header that is absent, it returns the request.
class CubeHeaders {
 public:
  struct Place {
    Space space{};
    int64_t offset = 0;
  };

  virtual ~CubeHeaders() = default;

  /// Compiles what is missing. Throws InputError.
  virtual void prepare(Chip chip) = 0;
  /// `written` has a bit for each field that the program names. All values are in range.
  virtual FieldValues build(Chip chip, CubeStruct kind, const FieldValues& asked, uint32_t written,
                            std::vector<Finding>& findings) = 0;
  /// The place lies inside its buffer.
  virtual Place place(Chip chip, Place asked, DataType type, std::vector<Finding>& findings) = 0;
};

}  // namespace kfcheck
