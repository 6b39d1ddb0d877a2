#include "harness/support/streams.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "harness/support/files.h"

namespace kfcheck {
namespace {

int realStandardOutput = STDOUT_FILENO;

/// Nobody reading the progress is no reason to lose the work.
ssize_t writeOrDrop(void* /*cookie*/, const char* text, size_t bytes) {
  writeAll(STDERR_FILENO, {text, bytes});
  return static_cast<ssize_t>(bytes);
}

}  // namespace

void guardStreams() {
  std::signal(SIGPIPE, SIG_IGN);
  // A write past a limit on file size then fails with a message, as one to a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  // The next file to be opened would take the number of a closed stream, and get its text.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
    }
  }
  realStandardOutput = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  if (std::FILE* lenient = fopencookie(nullptr, "w", {.write = writeOrDrop})) {
    std::setvbuf(lenient, nullptr, _IONBF, 0);
    stderr = lenient;
  }
}

int standardOutput() { return realStandardOutput; }

}  // namespace kfcheck
