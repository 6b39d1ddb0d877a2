#!/bin/sh
# For any CI system: installs this checkout under PREFIX, unless PREFIX already holds a build of it for this system.
#
#   install-cached.sh PREFIX    keep PREFIX between jobs
#   install-cached.sh --key     prints a key for the CI system's cache
set -eu
[ $# -eq 1 ] || { echo "usage: $0 PREFIX | --key" >&2; exit 2; }
source=$(dirname "$0")/..

# The program needs the libraries and the compiler even if it need not be built.
"$source/scripts/install-packages.sh" build program >&2
edition=$(git -C "$source" rev-parse HEAD && git -C "$source" diff HEAD)
key=$({ echo "$edition" "${CONDA_PREFIX:-}"; uname -m; clang++ --version; cat /etc/os-release; } | sha256sum | cut -c1-32)
if [ "$1" = --key ]; then
  echo "$key"
  exit
fi

prefix=$(realpath -m "$1")
stamp=$prefix/share/kfcheck/build-key
if [ "$(cat "$stamp" 2>/dev/null)" != "$key" ] || ! "$prefix/bin/kfcheck" --version; then
  make -C "$source" install PREFIX="$prefix"
  echo "$key" >"$stamp"
fi
