#include "fuzz/campaign/workers.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

namespace kfcheck {
namespace {

volatile std::sig_atomic_t interruptSeen = 0;

[[noreturn]] void failToStartWorker() {
  throw std::system_error(errno, std::generic_category(), "cannot start a worker");
}

}  // namespace

void catchInterrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interruptSeen = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return interruptSeen != 0; }

void Worker::Link::send(char kind, std::string_view text) const {
  const uint64_t size = text.size();
  std::string frame(1, kind);
  frame.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t written = write(pipe_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) {
      _exit(1);
    }
    rest.remove_prefix(static_cast<size_t>(std::max<ssize_t>(0, written)));
  }
}

// The destructors and the buffers are the parent's.
void Worker::Link::finish() { _exit(0); }

Worker::Worker(const std::function<void(Link&)>& body) {
  void* mapping = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::array<int, 2> ends{};
  if (mapping == MAP_FAILED || pipe2(ends.data(), O_CLOEXEC) != 0) {
    failToStartWorker();
  }
  shared_ = new (mapping) Shared;
  const pid_t parent = getpid();
  std::fflush(nullptr);
  pid_ = fork();
  if (pid_ < 0) {
    failToStartWorker();
  }
  if (pid_ > 0) {
    close(ends[1]);
    pipe_ = ends[0];
    fcntl(pipe_, F_SETFL, O_NONBLOCK);
    return;
  }
  // Ctrl-C reaches the whole group. The parent then stops its workers between two cases.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Link link(shared_->slate, shared_->stop, ends[1]);
  try {
    if (getppid() == parent) {
      body(link);
    }
  } catch (const std::exception& error) {
    link.send(kFault, error.what());
    _exit(1);
  }
  Link::finish();
}

Worker::~Worker() {
  if (pid_ > 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(pipe_);
  munmap(shared_, sizeof(Shared));
}

std::optional<int> Worker::drain(const Receiver& receive) {
  std::array<char, 16384> chunk{};
  ssize_t got = 0;
  while ((got = read(pipe_, chunk.data(), chunk.size())) > 0) {
    received_.append(chunk.data(), static_cast<size_t>(got));
  }
  constexpr size_t kFrameHead = 1 + sizeof(uint64_t);
  for (uint64_t size = 0; received_.size() >= kFrameHead; received_.erase(0, kFrameHead + size)) {
    std::memcpy(&size, &received_[1], sizeof size);
    if (received_.size() < kFrameHead + size) {
      break;
    }
    receive(received_[0], std::string_view(received_).substr(kFrameHead, size));
  }
  int status = 0;
  if (got != 0 || waitpid(pid_, &status, 0) != pid_) {
    return std::nullopt;
  }
  pid_ = 0;
  return status;
}

}  // namespace kfcheck
