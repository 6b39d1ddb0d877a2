#include "fuzz/campaign/workers.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "harness/support/files.h"
#include "harness/support/resource_error.h"

namespace kfcheck {
namespace {

struct MessageHead {
  uint64_t kind;
  uint64_t labelBytes;
  uint64_t textBytes;
};

[[noreturn]] void failForWorker(std::string_view action, int error) {
  throw ResourceError(std::string(action) + ": " + std::strerror(error) +
                      ". Lower --jobs, or raise the limit on memory, on open files or on file size");
}

}  // namespace

Worker::Worker(const std::function<void(Worker&)>& body) : messages_(memfd_create("kfcheck-worker", MFD_CLOEXEC)) {
  void* mapping = mmap(nullptr, sizeof(WorkerState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED || messages_ < 0) {
    failForWorker("cannot start a worker", errno);
  }
  state_ = new (mapping) WorkerState;
  process_.emplace(ChildJob([&] {
    body(*this);
    return std::string();
  }));
}

Worker::~Worker() {
  process_.reset();
  close(messages_);
  munmap(state_, sizeof(WorkerState));
}

void Worker::send(const WorkerMessage& message) const {
  const MessageHead head{ordinal(message.kind), message.label.size(), message.text.size()};
  const std::string record = std::string(reinterpret_cast<const char*>(&head), sizeof head) + message.label;
  if (const int error = writeAll(messages_, record + message.text); error != 0) {
    failForWorker("a worker cannot report", error);
  }
}

std::vector<WorkerMessage> Worker::receive() {
  std::vector<WorkerMessage> messages;
  MessageHead head{};
  while (pread(messages_, &head, sizeof head, received_) == sizeof head) {
    std::string body(head.labelBytes + head.textBytes, '\0');
    if (pread(messages_, body.data(), body.size(), received_ + static_cast<off_t>(sizeof head)) != std::ssize(body)) {
      break;
    }
    received_ += static_cast<off_t>(sizeof head + body.size());
    messages.push_back(
        {static_cast<WorkerMessage::Kind>(head.kind), body.substr(0, head.labelBytes), body.substr(head.labelBytes)});
  }
  return messages;
}

}  // namespace kfcheck
