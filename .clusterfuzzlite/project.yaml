language: c++
# Older images have no package of toml++.
base_os_version: ubuntu-24-04
# No memory sanitizer: the system's libraries are not built with it.
sanitizers: [address, undefined]
