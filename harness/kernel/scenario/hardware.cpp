#include "harness/kernel/scenario/hardware.h"

#include <fmt/core.h>

#include <cstdarg>

#include "harness/foreign/runtime/accesses.h"
#include "harness/kernel/instruction/arguments.h"
#include "harness/kernel/scenario/engine_core.h"
#include "harness/kernel/scenario/vector_cores.h"

namespace kfcheck::kernel {
namespace {

/// `Cores` are the issuers of the unit, with their decoders.
template <class Cores>
class DecodingHardware : public UnitHardware {
 public:
  /// `epilogue` is source that needs the intrinsics.
  explicit DecodingHardware(std::string_view epilogue = {}) : epilogue_(epilogue) {}

  [[nodiscard]] std::span<const EmbeddedFile> headers() const override { return hardwareSupportFiles(); }

  [[nodiscard]] std::string intrinsics() const override {
    std::string text = "#include \"harness/kernel/device/scenario_intrinsic.h\"\n";
    for (const auto& [name, decoder] : Cores::decoders()) {
      text += fmt::format("KFCHECK_SCENARIO_INTRINSIC({0})\n#define {0} kfcheck_decoded_{0}\n", name);
    }
    return text += epilogue_;
  }

  [[nodiscard]] std::shared_ptr<void> attachTo(const Watched& watched) const override {
    return std::make_shared<Cores>(watched);
  }

 private:
  std::string_view epilogue_;
};

}  // namespace

ReleaseHardware releaseHardware(EngineKind engine) {
  static const DecodingHardware<VectorCores> kVectorUnit("#include \"harness/kernel/device/registers.h\"\n");
  static const DecodingHardware<EngineCore> kCubeUnit;
  return {kVectorUnit, engine == EngineKind::Release ? &kCubeUnit : nullptr};
}

}  // namespace kfcheck::kernel

uint64_t kfcheck::hook::executeInScenario(const char* name, const kernel::ArgumentType* types, ...) {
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
  const CoreId core = activation.context.core.id();
  kernel::ScenarioIssuer& issuer =
      core == CoreId::Aic ? *kernel::EngineCore::current : kernel::VectorCores::current->issuerOf(core);
  return issuer.execute({name, arguments});
}
