#include "harness/kernel/engine/engine_core.h"

#include <fmt/core.h>

#include <cstdarg>

#include "harness/checks/cube_checks.h"
#include "harness/foreign/runtime/accesses.h"
#include "harness/kernel/copies/atomic_mode.h"
#include "harness/kernel/copies/copy_decoders.h"
#include "harness/kernel/cube/cube_decoders.h"
#include "harness/kernel/device/engine_intrinsic.h"
#include "harness/kernel/engine/scenario_datapath.h"
#include "harness/kernel/instruction/arguments.h"
#include "harness/kernel/instruction/control.h"
#include "harness/support/not_modelled.h"

namespace kfcheck::kernel {
namespace {

uint64_t decodeL1Start(Issuer& core, const Instruction& call);

const std::map<std::string, Decoder, std::less<>>& engineDecoders() {
  static const auto kDecoders = [] {
    std::map<std::string, Decoder, std::less<>> all;
    for (const std::vector<Decoder>& table : {copyDecoders(), cubeDecoders(), controlDecoders()}) {
      for (const Decoder& decoder : table) {
        all.emplace(decoder.name, decoder);
      }
    }
    // Chip 3510 passes buffers from pipe to pipe with these. Here the work is in order anyway.
    for (const char* name : {"get_buf", "rls_buf"}) {
      all.emplace(name, Decoder{name, [](Issuer&, const Instruction&) { return uint64_t{0}; }});
    }
    all.emplace("kfcheck_l1_start", Decoder{"kfcheck_l1_start", decodeL1Start});
    return all;
  }();
  return kDecoders;
}

/// Work takes place when it is issued. Only what it writes for other cores lands later.
class EngineCore : public Issuer {
 public:
  explicit EngineCore(const Watched& watched) : watched_(watched), path_(watched) {
    control = initialControl(watched.machine.launch().chip);
    current = this;
  }
  EngineCore(const EngineCore&) = delete;
  EngineCore& operator=(const EngineCore&) = delete;
  ~EngineCore() override { current = nullptr; }

  static inline EngineCore* current = nullptr;

  uint64_t execute(const Instruction& instruction) {
    const Activation::Hook hook;
    hook->noteProgress();
    pipes_ = &hook->own.pipes;
    std::optional<Finding> finding;
    try {
      return decode(instruction);
    } catch (const CubeFault& fault) {
      if (fault.kind() == CubeFault::Kind::Unsupported) {
        throw NotModelled(fmt::format("kfcheck does not model this form of {}: {}.", instruction.name, fault.what()));
      }
      finding = findingOf(fault, fmt::format("the engine's {}", instruction.name));
    }
    // If the caller is the cause, a broken rule comes first and takes the blame.
    finding->blame = Blame::Implementation;
    hook->halt(std::move(*finding));
  }

  [[nodiscard]] uint64_t l1Start() const { return path_.l1Start(); }

  [[nodiscard]] Chip chip() const override { return watched_.machine.launch().chip; }
  [[nodiscard]] CoreId id() const override { return CoreId::Aic; }
  void issue(CorePipe pipe, Work work, std::optional<CorePipe> /*after*/) override { issueAndWait(pipe, work); }
  void issueAndWait(CorePipe pipe, const Work& work) override {
    static_assert(ordinal(CorePipe::Fix) == ordinal(hook::Pipe::Fix));
    const auto scenarioPipe = static_cast<hook::Pipe>(pipe);
    pipes_->awaitTurn(watched_.cube.core, scenarioPipe);
    if (pipe == CorePipe::Mte2) {
      // Inputs are read at this moment, so other actors get their chance to change them first.
      watched_.cube.core.yield();
    }
    path_.perform(work, queueOf(scenarioPipe), combine_);
  }
  void report(Finding finding) override { path_.report(std::move(finding)); }
  [[nodiscard]] CodeSite site() const override { return watched_.cube.core.site(); }

 private:
  uint64_t decode(const Instruction& instruction) {
    const Decoder& decoder = engineDecoders().find(instruction.name)->second;
    combine_ = nullptr;
    if (!instruction.name.ends_with("_to_gm")) {
      return decoder.decode(*this, instruction);
    }
    // An atomic write meets what memory holds when it lands, so the work itself makes a plain one.
    const GlobalWrite write = globalWriteOf(*this, instruction);
    combine_ = combinerFor(write.atomic, write.type);
    const uint64_t kept = std::exchange(control, withoutAtomicMode(control));
    decoder.decode(*this, instruction);
    control = kept;
    return 0;
  }

  const Watched& watched_;
  ScenarioDatapath path_;
  // Both are those of the instruction that is being decoded.
  const PipeOrder* pipes_ = nullptr;
  Combine combine_ = nullptr;
};

uint64_t decodeL1Start(Issuer& core, const Instruction& /*call*/) { return static_cast<EngineCore&>(core).l1Start(); }

class DecodingHardware : public EngineHardware {
 public:
  [[nodiscard]] std::span<const EmbeddedFile> headers() const override { return engineSupportFiles(); }

  [[nodiscard]] std::string intrinsics() const override {
    std::string text =
        "#include \"harness/kernel/device/intrinsic.h\"\n#include \"harness/kernel/device/engine_intrinsic.h\"\n";
    for (const auto& [name, decoder] : engineDecoders()) {
      text += fmt::format("KFCHECK_ENGINE_INTRINSIC({0})\n#define {0} kfcheck_engine_{0}\n", name);
    }
    return text;
  }

  [[nodiscard]] std::shared_ptr<void> attachTo(const Watched& watched) const override {
    return std::make_shared<EngineCore>(watched);
  }
};

}  // namespace

const EngineHardware& engineHardware() {
  static const DecodingHardware kHardware;
  return kHardware;
}

}  // namespace kfcheck::kernel

uint64_t kfcheck::hook::executeForEngine(const char* name, const kernel::ArgumentType* types, ...) {
  Activation& activation = *Activation::current;
  kernel::ArgumentRoom room;
  std::va_list places;
  va_start(places, types);
  const std::span<const kernel::Argument> arguments =
      kernel::readArguments(types, places, room, [&](const void* place, size_t bytes) {
        const Range range = hostRange(place, bytes);
        return activation.isLocal(range) ? hostBytes(range.begin) : loadElsewhere(activation, range, 0);
      });
  va_end(places);
  return kernel::EngineCore::current->execute({name, arguments});
}
