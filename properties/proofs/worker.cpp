#include "properties/proofs/worker.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "harness/support/input_error.h"

namespace kfcheck::proof {
namespace {

using Kind = Worker::Outcome::Kind;

[[noreturn]] void workAndExit(const std::function<std::string()>& work, int output, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent's handlers would take a crash here for one of the code under test.
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT, SIGTERM}) {
    std::signal(signal, SIG_DFL);
  }
  Worker::Outcome outcome;
  try {
    outcome = {Kind::Returned, getppid() == parent ? work() : ""};
  } catch (const InputError& error) {
    outcome = {Kind::BadInput, error.what()};
  } catch (const std::exception& error) {
    outcome = {Kind::Failed, error.what()};
  }
  const bool written =
      write(output, outcome.text.data(), outcome.text.size()) == static_cast<ssize_t>(outcome.text.size());
  _exit(static_cast<int>(written ? outcome.kind : Kind::Failed));
}

}  // namespace

Worker::Worker(const std::function<std::string()>& work) : output_(memfd_create("kfcheck-proof", MFD_CLOEXEC)) {
  const pid_t parent = getpid();
  pid_ = output_ < 0 ? -1 : fork();
  if (pid_ == 0) {
    workAndExit(work, output_, parent);
  }
  if (pid_ < 0) {
    const int error = errno;
    close(output_);
    throw std::system_error(error, std::generic_category(), "cannot start a process for a proof");
  }
}

Worker::~Worker() {
  if (!outcome_) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(output_);
}

const std::optional<Worker::Outcome>& Worker::poll() {
  int status = 0;
  const pid_t ended = outcome_ ? 0 : waitpid(pid_, &status, WNOHANG);
  if (ended == 0) {
    return outcome_;
  }
  std::string text(static_cast<size_t>(lseek(output_, 0, SEEK_END)), '\0');
  const bool whole = pread(output_, text.data(), text.size(), 0) == static_cast<ssize_t>(text.size());
  if (ended == pid_ && whole && WIFEXITED(status) && WEXITSTATUS(status) <= static_cast<int>(Kind::Failed)) {
    outcome_ = {static_cast<Kind>(WEXITSTATUS(status)), std::move(text)};
  } else {
    outcome_ = {Kind::Failed, fmt::format("its process ended with wait status {}", status)};
  }
  return outcome_;
}

}  // namespace kfcheck::proof
