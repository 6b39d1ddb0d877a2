// In place of the release's support for printing from a kernel, which needs buffers of the vendor's runtime. What a
// kernel prints is dropped. Host code may find these functions too, and there they print.
#pragma once

#include <cstdio>

#define KFCHECK_SILENT(name) \
  template <class... Types>  \
  void name(...) {}

namespace __asc_aicore {

KFCHECK_SILENT(asc_dump)
KFCHECK_SILENT(asc_dump_gm)
KFCHECK_SILENT(asc_dump_ubuf)
KFCHECK_SILENT(asc_dump_l1buf)
KFCHECK_SILENT(asc_dump_cbuf)
KFCHECK_SILENT(asc_dump_shape_impl)
KFCHECK_SILENT(printf_impl)
KFCHECK_SILENT(printf_impl_assert)
KFCHECK_SILENT(printf_impl_assert_msg)

template <class... Args>
static void printf(const char* format, Args&&... arguments) {
  std::fprintf(stdout, format, arguments...);
}

template <class... Args>
static void PRINTF(const char* format, Args&&... arguments) {
  std::fprintf(stdout, format, arguments...);
}

}  // namespace __asc_aicore

#undef KFCHECK_SILENT
