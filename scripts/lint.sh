#!/bin/sh
# clang-format, shellcheck and clang-tidy. An argument narrows clang-tidy to the libraries whose path matches it.
set -eu
cd "$(dirname "$0")/.."

sources() { find model harness properties fuzz corpus cli tests \( -name '*.h' -o -name '*.cpp' \) -print0; }

sources | xargs -0 clang-format --dry-run --Werror
shellcheck .ci/run .clusterfuzzlite/build.sh scripts/*.sh tests/*/*.sh

cmake --preset lint >/dev/null
# Generated sources must exist, although they are not ours to lint.
cmake --build build-lint --target embedded >/dev/null
find build-lint -name 'unity_*.cxx' | grep -E "${1:-.}" | xargs -P "$(nproc)" -n 1 clang-tidy -p build-lint --quiet
