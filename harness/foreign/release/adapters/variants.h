// What the adapters must spell in more than one way, by the transport and by the kind of configuration.
#pragma once

namespace AscendC::kfcheck_adapter {

#ifdef KFCHECK_SSBUF
constexpr bool kUsesSsbuf = true;
using SlotPointer = __ssbuf__ KfcMsg*;
using ServerEndpoint = KfcCommServer<>;
#else
constexpr bool kUsesSsbuf = false;
using SlotPointer = KfcMsg*;
using ServerEndpoint = KfcCommServer;
#endif

/// A static tiling has its MatmulConfig as a member.
template <class Config>
constexpr bool kIsStatic = requires(Config config) {
  config.cfg;
};

template <class Config>
constexpr auto switchesOf(const Config& config) {
  if constexpr (kIsStatic<Config>) {
    return config.cfg;
  } else {
    return config;
  }
}

template <class Config>
constexpr bool isDualMaster(const Config& config) {
  if constexpr (requires { switchesOf(config).enableMixDualMaster; }) {
    return switchesOf(config).enableMixDualMaster;
  }
  return false;
}

}  // namespace AscendC::kfcheck_adapter
