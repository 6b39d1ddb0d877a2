#pragma once

#include "harness/checks/watched.h"
#include "harness/foreign/runtime/activation.h"
#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

using DecoderTable = std::map<std::string, Decoder, std::less<>>;

DecoderTable tableOf(std::initializer_list<std::vector<Decoder>> groups);

/// A core of a scenario. Work takes place when it is issued, and only what it writes for other cores lands later.
class ScenarioIssuer : public Issuer {
 public:
  ScenarioIssuer(const Watched& watched, CoreId core);

  /// A fault of the instruction ends the case with a finding. Throws NotModelled.
  uint64_t execute(const Instruction& instruction);

  [[nodiscard]] Chip chip() const override { return watched_.machine.launch().chip; }
  [[nodiscard]] CoreId id() const override { return core_; }
  void issue(CorePipe pipe, Work work, std::optional<CorePipe> /*after*/) override { issueAndWait(pipe, work); }
  void report(Finding finding) override { watched_.reportHere(core_, std::move(finding)); }
  [[nodiscard]] CodeSite site() const override { return watched_.machine.core(core_).site(); }

 protected:
  virtual uint64_t decode(const Instruction& instruction) = 0;

  const Watched& watched_;
  /// That of the instruction that is being decoded.
  Activation* activation_ = nullptr;

 private:
  CoreId core_;
};

}  // namespace kfcheck::kernel
