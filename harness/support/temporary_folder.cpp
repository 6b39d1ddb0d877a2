#include "harness/support/temporary_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

/// std::filesystem::remove_all allocates, which a signal handler must not.
void removeTree(int parent, const char* name) {
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) {
    unlinkat(parent, name, 0);
    return;
  }
  alignas(dirent64) std::array<char, 1024> entries{};
  for (ssize_t bytes = 0; (bytes = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (const char* entry = entries.data(); entry < entries.data() + bytes;) {
      const char* inner = entry + offsetof(dirent64, d_name);
      if (std::strcmp(inner, ".") != 0 && std::strcmp(inner, "..") != 0) {
        removeTree(folder, inner);
      }
      decltype(dirent64::d_reclen) length = 0;
      std::memcpy(&length, entry + offsetof(dirent64, d_reclen), sizeof length);
      entry += length;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

}  // namespace

TemporaryFolder::TemporaryFolder(std::string_view purpose) : owner_(getpid()) {
  const char* given = std::getenv("TMPDIR");
  const std::filesystem::path root = std::filesystem::absolute(given != nullptr && *given != '\0' ? given : "/tmp");
  std::string name = root / fmt::format("kfcheck-{}-XXXXXX", purpose);
  const SignalBlock block;
  if (mkdtemp(name.data()) == nullptr) {
    throw InputError(root.string(), 0,
                     fmt::format("cannot make a temporary folder: {}. Set TMPDIR to a folder that can be written",
                                 std::strerror(errno)));
  }
  path_ = name;
  removal_.emplace([this] { removeTree(AT_FDCWD, path_.c_str()); });
}

TemporaryFolder::~TemporaryFolder() {
  if (owner_ == getpid()) {
    removeTree(AT_FDCWD, path_.c_str());
  }
}

}  // namespace kfcheck
