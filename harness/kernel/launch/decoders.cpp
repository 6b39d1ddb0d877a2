#include "harness/kernel/launch/decoders.h"

#include <unordered_map>

#include "harness/kernel/copies/copy_decoders.h"
#include "harness/kernel/cube/cube_decoders.h"
#include "harness/kernel/instruction/control.h"
#include "harness/kernel/matmul/matmul_decoders.h"
#include "harness/kernel/vector/vector_decoders.h"

namespace kfcheck::kernel {
namespace {

const std::map<std::string, Decoder>& allDecoders() {
  static const std::map<std::string, Decoder> kDecoders = [] {
    std::map<std::string, Decoder> all;
    for (const auto table :
         {flagDecoders, scalarDecoders, controlDecoders, copyDecoders, cubeDecoders, vectorDecoders, matmulDecoders}) {
      for (const Decoder& decoder : table()) {
        if (!all.try_emplace(decoder.name, decoder).second) {
          throw std::logic_error("two tables decode " + decoder.name);
        }
      }
    }
    return all;
  }();
  return kDecoders;
}

}  // namespace

std::vector<std::string> intrinsicNames() {
  std::vector<std::string> names;
  for (const auto& [name, decoder] : allDecoders()) {
    names.push_back(name);
  }
  return names;
}

const Decoder& decoderNamed(const char* name) {
  static std::unordered_map<const char*, const Decoder*> byAddress;
  const Decoder*& decoder = byAddress[name];
  decoder = decoder != nullptr ? decoder : &allDecoders().at(name);
  return *decoder;
}

}  // namespace kfcheck::kernel
