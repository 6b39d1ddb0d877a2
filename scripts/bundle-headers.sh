#!/bin/sh
# Compiles headers into a folder beside the stand-alone fuzzers, which then test them on a machine without a compiler.
set -eu
[ $# -ge 2 ] || { echo "usage: $0 FOLDER_OF_FUZZERS HEADERS [BASELINE]" >&2; exit 2; }
bundle=$1/kfcheck-bundle
rm -rf "$bundle"
mkdir -p "$bundle/cache"
cp -RL "$2" "$bundle/headers"
[ -z "${3:-}" ] || cp "$3" "$bundle/baseline.json"

# A fuzzer compiles all that any input needs before it tries the first. Each engine runs a file that it is given.
printf '\0' >"$bundle/first-input"
env -u KFCHECK_HEADERS "$1/queue_fuzzer" "$bundle/first-input"
rm "$bundle/first-input"
