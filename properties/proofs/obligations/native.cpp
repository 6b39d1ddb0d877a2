// Runs one obligation on given inputs: PROGRAM OBLIGATION AWAITED NAME=VALUE...
// AWAITED is a label, or one of the hazards below. When that fails, or at the end, the program prints its notes as
// "name=value" between zero bytes, and then the outcome in the same form.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "properties/proofs/obligations/obligation.h"

extern "C" const kfcheck::obligations::Obligation __start_kfcheck_obligations[], __stop_kfcheck_obligations[];

namespace kfcheck::obligations::native {

struct Note {
  const char* name;
  const char* text;
  uint64_t value;
};

constexpr size_t kMaxNotes = 256;
constexpr unsigned kMaxSeconds = 10;

Note notes[kMaxNotes];
size_t noteCount = 0;
const char* awaited = "";
char** inputs = nullptr;

bool same(const char* left, const char* right) { return std::strcmp(left, right) == 0; }

void record(Note note) {
  size_t index = 0;
  while (index < noteCount && !same(notes[index].name, note.name)) {
    ++index;
  }
  if (index < kMaxNotes) {
    notes[index] = note;
    noteCount += index == noteCount ? 1 : 0;
  }
}

[[noreturn]] void finish(const char* outcome) {
  std::putchar(0);
  for (const Note* note = notes; note != notes + noteCount; ++note) {
    if (note->text == nullptr) {
      std::printf("%s=%llu%c", note->name, static_cast<unsigned long long>(note->value), 0);
    } else if (*note->text != 0) {
      std::printf("%s=%s%c", note->name, note->text, 0);
    }
  }
  std::printf("outcome=%s%c", outcome, 0);
  std::fflush(stdout);
  _exit(0);
}

void failed(const char* what) {
  if (same(what, awaited)) {
    finish("failed");
  }
}

uint64_t input(const char* name, uint64_t otherwise) {
  const size_t length = std::strlen(name);
  for (char** given = inputs; *given != nullptr; ++given) {
    if (std::strncmp(*given, name, length) == 0 && (*given)[length] == '=') {
      return std::strtoull(*given + length + 1, nullptr, 10);
    }
  }
  return otherwise;
}

void onSignal(int signal) {
  if (signal != SIGALRM) {
    failed(signal == SIGSEGV || signal == SIGBUS ? "outside-object" : signal == SIGFPE ? "division-by-zero" : "trap");
  }
  finish(signal == SIGALRM ? "ran out of time" : "crashed");
}

}  // namespace kfcheck::obligations::native

namespace native = kfcheck::obligations::native;

extern "C" {

uint64_t kfcheckAny(const char* name, uint64_t least, uint64_t most) {
  const uint64_t value = native::input(name, least);
  kfcheckNote(name, value);
  kfcheckAssume(least <= value && value <= most, "");
  return value;
}
uint64_t kfcheckChoose(const char* name, uint64_t /*options*/) { return native::input(name, 0); }
void kfcheckAssume(bool condition, const char* /*text*/) {
  if (!condition) {
    native::finish("broke an assumption");
  }
}
void kfcheckRequire(bool condition, kfcheck::Check /*check*/, const char* label) {
  if (!condition) {
    native::failed(label);
  }
  kfcheckDescribe("got", "");
  kfcheckDescribe("expected", "");
}
void kfcheckAssert(bool condition) {
  if (!condition) {
    native::failed("assertion");
  }
}
void kfcheckLimitTurns(uint64_t /*turns*/) {}
void kfcheckNote(const char* name, uint64_t value) { native::record({name, nullptr, value}); }
void kfcheckDescribe(const char* name, const char* text) { native::record({name, text, 0}); }

#if __has_feature(address_sanitizer)
void __asan_on_error() {
  native::failed("outside-object");
  native::finish("crashed");
}
#else
void __ubsan_handle_add_overflow() { native::failed("signed-overflow"); }
void __ubsan_handle_sub_overflow() { native::failed("signed-overflow"); }
void __ubsan_handle_mul_overflow() { native::failed("signed-overflow"); }
void __ubsan_handle_negate_overflow() { native::failed("signed-overflow"); }
void __ubsan_handle_shift_out_of_bounds() { native::failed("shift-too-far"); }
void __ubsan_handle_divrem_overflow(void* /*site*/, uintptr_t /*dividend*/, uintptr_t divisor) {
  native::failed(divisor == 0 ? "division-by-zero" : "signed-overflow");
}
#endif
}

int main(int count, char** arguments) {
  if (count < 3) {
    return 2;
  }
  native::awaited = arguments[2];
  native::inputs = arguments + 3;
  for (const int signal : {SIGALRM, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) {
    std::signal(signal, native::onSignal);
  }
  alarm(native::kMaxSeconds);
  for (const auto* obligation = __start_kfcheck_obligations; obligation != __stop_kfcheck_obligations; ++obligation) {
    if (native::same(obligation->name, arguments[1])) {
      obligation->run();
      native::finish("passed");
    }
  }
  return 2;
}
