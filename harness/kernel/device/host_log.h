// In place of the release's host_log.h, which needs a closed library. The tiler's errors go to standard error.
#pragma once

#include <cstdio>

#define TILING_LOG_ERROR(format, ...) std::fprintf(stderr, "[tiling] " format "\n", ##__VA_ARGS__)
#define TILING_LOG_WARNING(...) static_cast<void>(0)
#define TILING_LOG_INFO(...) static_cast<void>(0)
#define TILING_LOG_DEBUG(...) static_cast<void>(0)
#define ASCENDC_HOST_ASSERT(condition, otherwise, ...) \
  do {                                                 \
    if (!(condition)) {                                \
      TILING_LOG_ERROR(__VA_ARGS__);                   \
      otherwise;                                       \
    }                                                  \
  } while (false)
