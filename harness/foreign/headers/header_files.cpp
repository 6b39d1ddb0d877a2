#include "harness/foreign/headers/header_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "harness/support/files.h"
#include "harness/support/input_error.h"

namespace kfcheck {

namespace fs = std::filesystem;

HeaderFile HeaderFile::read(const fs::path& path) { return {path, readText(path)}; }

std::optional<HeaderFile> findHeader(const fs::path& folder, std::string_view name, std::string_view marker) {
  std::error_code error;
  const auto isMarked = [&](const fs::path& file) {
    return marker.empty() || readFile(file, INT64_MAX).find(marker) != std::string::npos;
  };
  // Only a common name needs its marker at the top too. A file that has lost the marker is otherwise still tested.
  if (fs::is_regular_file(folder / name, error) && (name != "mem.h" || isMarked(folder / name))) {
    return HeaderFile::read(folder / name);
  }
  std::vector<std::string> found;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename() == name && isMarked(entry->path())) {
      found.push_back(entry->path());
    }
  }
  if (error) {
    throw InputError(folder.string(), 0, "cannot read the folder: " + error.message());
  }
  if (found.empty()) {
    return std::nullopt;
  }
  std::sort(found.begin(), found.end());
  HeaderFile first = HeaderFile::read(found.front());
  if (std::any_of(found.begin() + 1, found.end(),
                  [&](const std::string& other) { return readText(other) != first.text; })) {
    throw InputError(folder.string(), 0,
                     fmt::format("there are several different {}: {}. {}", name, fmt::join(found, ", "),
                                 marker.empty() ? "Name one with --queue-header or --service-header"
                                                : "Put the one to test at the top of the folder"));
  }
  return first;
}

HeaderFiles HeaderFiles::find(const fs::path& folder, const fs::path& queue, const fs::path& service) {
  if (std::optional<Release> release =
          folder.empty() || !queue.empty() || !service.empty() ? std::nullopt : Release::find(folder)) {
    const std::optional<fs::path> structs = release->file("kernel_struct_mm.h");
    return {.cubeStructs =
                structs ? std::optional(HeaderFile{release->root() / *structs, release->read(*structs)}) : std::nullopt,
            .release = std::make_shared<Release>(std::move(*release))};
  }
  const auto one = [&](const fs::path& named, std::string_view name) -> std::optional<HeaderFile> {
    if (!named.empty()) {
      return HeaderFile::read(named);
    }
    if (folder.empty()) {
      return std::nullopt;
    }
    return findHeader(folder, name);
  };
  HeaderFiles files{one(queue, kQueueHeaderName), one(service, kServiceHeaderName)};
  // A pass for half of what the user meant to check would be a false one.
  if (!folder.empty() && (!files.queue || !files.service)) {
    throw InputError(folder.string(), 0,
                     fmt::format("no {} in or under this folder. To test one header alone, name it with --queue-header "
                                 "or --service-header. {}",
                                 files.queue ? kServiceHeaderName : kQueueHeaderName, Release::explainAbsence(folder)));
  }
  if (!folder.empty()) {
    files.cubeStructs = findHeader(folder, "kernel_struct_mm.h", "MmadParams");
    files.cubeBuffers = findHeader(folder, "mem.h", "AsdopsBuffer");
    files.folder = folder;
    for (const fs::path& header : headersUnder(folder)) {
      if (Release::isProtocolFile(header)) {
        files.otherProtocolFiles.push_back(folder / header);
      }
    }
  }
  return files;
}

std::vector<HeaderFile> HeaderFiles::protocolHeaders() const {
  std::vector<HeaderFile> list;
  for (const std::optional<HeaderFile>& file : {queue, service}) {
    if (file) {
      list.push_back(*file);
    }
  }
  return list;
}

}  // namespace kfcheck
