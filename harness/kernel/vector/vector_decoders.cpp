#include "harness/kernel/vector/vector_decoders.h"

#include <fmt/core.h>

#include <map>

#include "harness/kernel/vector/decoder_groups.h"

namespace kfcheck::kernel {

// The chips give the same names to different instructions.
std::vector<Decoder> vectorDecoders() {
  using ByChip = std::map<Chip, decltype(Decoder::decode)>;
  std::map<std::string, ByChip> byName;
  const auto add = [&](Chip chip, std::initializer_list<std::vector<Decoder>> groups) {
    for (const std::vector<Decoder>& group : groups) {
      for (const Decoder& decoder : group) {
        byName[decoder.name][chip] = decoder.decode;
      }
    }
  };
  add(Chip::Ascend2201, {sharedVectorDecoders(), scatterDecoders(), elementwiseDecoders(), conversionDecoders(),
                         reductionDecoders(), moveDecoders()});
  add(Chip::Ascend3510, {sharedVectorDecoders(), scatterDecoders(), registerDecoders(), registerTransferDecoders()});

  std::vector<Decoder> decoders;
  decoders.reserve(byName.size());
  for (const auto& [name, byChip] : byName) {
    decoders.push_back({name, [forms = byChip](Issuer& core, const Instruction& instruction) {
                          const auto form = forms.find(core.chip());
                          if (form == forms.end()) {
                            instruction.refuse(fmt::format("chip {}", profile(core.chip()).name));
                          }
                          return form->second(core, instruction);
                        }});
  }
  return decoders;
}

}  // namespace kfcheck::kernel
