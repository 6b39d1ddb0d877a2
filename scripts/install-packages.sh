#!/bin/sh
# Installs the Debian or Ubuntu packages of scripts/packages/NAME.txt that are missing. Elsewhere it lists them.
# A line `a | b` is met by the first of the two that the system offers.
set -eu

# The environment of environment.yml brings its own.
[ ! -x "${CONDA_PREFIX:-/nowhere}/bin/llvm-config" ] || exit 0

wanted=$(for group in "$@"; do sed 's/#.*//; s/ //g' "$(dirname "$0")/packages/$group.txt"; done | xargs)

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "kfcheck needs what these Debian packages provide: $wanted"
  echo "environment.yml has those of the program for conda. See docs/install.md."
  exit 0
fi

# shellcheck disable=SC2016 # dpkg-query expands the format.
is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }
is_offered() { LC_ALL=C apt-cache policy "$1" | grep -q 'Candidate: [0-9]'; }
is_usable() { is_installed "$1" || is_offered "$1"; }

# Prints the first package of a line that passes a test.
first_that() {
  for package in $(echo "$2" | tr '|' ' '); do
    if "$1" "$package"; then
      echo "$package"
      return
    fi
  done
}

missing=
for line in $wanted; do
  is_installed "${line%%|*}" || is_installed "$(first_that is_usable "$line")" || missing="$missing $line"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" -ne 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: $0 $*" >&2
    exit 1
  fi
  as_root=sudo
fi
$as_root apt-get update -qq

# One unknown name would make apt-get refuse them all.
offered=
for line in $missing; do
  package=$(first_that is_offered "$line")
  offered="$offered${package:+ $package}"
  [ -n "$package" ] || echo "This system offers no $line. Provide it yourself, or use environment.yml: see docs/install.md." >&2
done
[ -n "$offered" ] || exit 0
echo "Installing missing packages:$offered"
# shellcheck disable=SC2086 # One word for each package.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $offered
