#!/bin/sh
# clang-format, shellcheck and clang-tidy. An argument narrows clang-tidy to the libraries whose path matches it.
set -eu
cd "$(dirname "$0")/.."

find model harness properties fuzz corpus cli tests scripts \( -name '*.h' -o -name '*.cpp' \) -print0 |
  xargs -0 clang-format --dry-run --Werror
find .ci/run .clusterfuzzlite scripts tests \( -name '*.sh' -o -path .ci/run \) -print0 | xargs -0 shellcheck

cmake --preset lint >/dev/null
# Generated sources must exist, although they are not ours to lint.
cmake --build build-lint --target embedded >/dev/null

plugin=$PWD/build-lint/skip_system_headers.so
if [ -z "$(find "$plugin" -newer scripts/skip_system_headers.cpp 2>/dev/null)" ]; then
  llvm=$(dirname "$(realpath "$(command -v clang-tidy)")")/..
  "$llvm/bin/clang++" -std=c++17 -shared -fPIC -fno-rtti -isystem "$llvm/include" scripts/skip_system_headers.cpp -o "$plugin"
fi

# clang-tidy goes on without a plugin that it cannot load, and is then only slower.
find build-lint -name 'unity_*.cxx' | grep -E "${1:-.}" |
  xargs -P "$(nproc)" -n 1 clang-tidy --load "$plugin" -p build-lint --quiet
