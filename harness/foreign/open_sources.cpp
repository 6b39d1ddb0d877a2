#include "harness/foreign/open_sources.h"

#include <fmt/format.h>

#include "harness/foreign/headers/header_target.h"
#include "harness/foreign/release/release_target.h"
#include "harness/support/input_error.h"

namespace kfcheck {

std::unique_ptr<SourceTarget> openSources(HeaderFiles files, ReleaseHardware hardware) {
  if (files.release) {
    return std::make_unique<ReleaseTarget>(std::move(files), hardware);
  }
  if (hardware.cubeUnit != nullptr) {
    throw InputError("--engine release needs a whole release, which has an engine");
  }
  return std::make_unique<HeaderTarget>(std::move(files));
}

std::unique_ptr<SourceTarget> openEarlierSources(const std::filesystem::path& path, const SourceTarget& now,
                                                 ReleaseHardware hardware) {
  if (now.files().release || (now.files().queue && now.files().service)) {
    HeaderFiles earlier = HeaderFiles::find(path);
    if ((earlier.release == nullptr) != (now.files().release == nullptr)) {
      throw InputError(path.string(), 0,
                       earlier.release ? "this is a whole release, which cannot be compared with loose headers"
                                       : "loose headers cannot be compared with a whole release");
    }
    return openSources(std::move(earlier), hardware);
  }
  // The model stands in for the same part on both sides.
  const bool isQueue = now.files().queue.has_value();
  const std::string_view wanted = isQueue ? kQueueHeaderName : kServiceHeaderName;
  HeaderFiles files;
  (isQueue ? files.queue : files.service) =
      std::filesystem::is_regular_file(path) ? HeaderFile::read(path) : findHeader(path, wanted);
  if (files.empty()) {
    throw InputError(path.string(), 0, fmt::format("no {} in or under this folder", wanted));
  }
  return openSources(std::move(files), hardware);
}

}  // namespace kfcheck
