#include "harness/support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "harness/support/emergency.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"
#include "harness/support/streams.h"

namespace kfcheck {

namespace fs = std::filesystem;

std::string readFile(const fs::path& path, int64_t limitBytes) {
  const auto cannotRead = [&] {
    return InputError(path.string(), 0, fmt::format("cannot read: {}", std::strerror(errno)));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) {
    throw cannotRead();
  }
  const auto requireWithinLimit = [&](uintmax_t bytes) {
    if (bytes > static_cast<uintmax_t>(limitBytes)) {
      throw InputError(path.string(), 0, fmt::format("larger than the limit of {} bytes", limitBytes));
    }
  };
  std::error_code isStream;
  if (const uintmax_t bytes = fs::file_size(path, isStream); !isStream) {
    requireWithinLimit(bytes);
  }
  std::string contents;
  std::string chunk(size_t{1} << 16, '\0');
  while (const size_t got = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    contents.append(chunk, 0, got);
    requireWithinLimit(contents.size());
  }
  if (std::ferror(file.get()) != 0) {
    throw cannotRead();
  }
  return contents;
}

std::string readText(const fs::path& path) {
  const std::string raw = readFile(path, limits::kFileBytes);
  if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF") || raw.find('\0') != std::string::npos) {
    throw InputError(path.string(), 1, "the encoding is not UTF-8 (it looks like UTF-16 or binary); save it as UTF-8");
  }
  std::string text;
  text.reserve(raw.size());
  for (size_t i = raw.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < raw.size(); ++i) {
    if (raw[i] != '\r') {
      text += raw[i];
    } else if (raw[i + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

int writeAll(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(descriptor, contents.data(), contents.size());
    if (written >= 0) {
      contents.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EAGAIN) {
      // Some CI runners hand out pipes that do not block.
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

int writeInPlace(const char* path, std::string_view contents) {
  if (path == kStandardOutput) {
    return writeAll(standardOutput(), contents);
  }
  const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) {
    return errno;
  }
  const int writeError = writeAll(file, contents);
  return close(file) == 0 ? writeError : errno;
}

void writeFile(const fs::path& path, std::string_view contents) {
  std::error_code ignored;
  if (path.has_parent_path()) {
    fs::create_directories(path.parent_path(), ignored);
  }
  // Renaming over a device, a pipe or a link would replace it.
  const fs::file_status status = fs::symlink_status(path, ignored);
  int error = 0;
  if (path == kStandardOutput || (fs::exists(status) && !fs::is_regular_file(status))) {
    error = writeInPlace(path.c_str(), contents);
  } else {
    const std::string draft = fmt::format("{}.{}.tmp", path.string(), getpid());
    const EmergencyStep removeDraft([&] { unlink(draft.c_str()); });
    error = writeInPlace(draft.c_str(), contents);
    if (error == 0 && std::rename(draft.c_str(), path.c_str()) != 0) {
      error = errno;
    }
    if (error != 0) {
      unlink(draft.c_str());
    }
  }
  if (error != 0) {
    throw InputError(path == kStandardOutput ? "standard output" : path.string(), 0,
                     fmt::format("cannot write: {}", std::strerror(error)));
  }
}

}  // namespace kfcheck
