// In place of the release's support for printing tensors, whose overloads differ only in their memory.
#pragma once

#define KFCHECK_DUMP(name)             \
  template <class... Types>            \
  void name(...) {                     \
    kfcheck::hook::notModelled(#name); \
  }

namespace __asc_aicore {
KFCHECK_DUMP(asc_dump)
KFCHECK_DUMP(asc_dump_gm)
KFCHECK_DUMP(asc_dump_ubuf)
KFCHECK_DUMP(asc_dump_l1buf)
KFCHECK_DUMP(asc_dump_cbuf)
KFCHECK_DUMP(asc_dump_shape_impl)
}  // namespace __asc_aicore

#undef KFCHECK_DUMP
