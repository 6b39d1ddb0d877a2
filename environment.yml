# What kfcheck needs, for systems without Debian's packages. See docs/install.md.
name: kfcheck
channels:
  - conda-forge
  - nodefaults
dependencies:
  # These four must be of one release.
  - clangxx=19
  - compiler-rt=19
  - lld=19
  - llvmdev=19
  # The host needs this glibc or a later one.
  - sysroot_linux-64=2.34
  - cmake>=3.22
  - make
  - ninja
  - pkg-config
  - cereal
  - cli11
  - fmt
  - libboost-devel
  - libz3
  - nlohmann_json
  - rapidcheck
  - tomlplusplus
  - xxhash
