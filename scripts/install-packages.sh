#!/bin/sh
# Installs the Debian packages of scripts/packages/NAME.txt that are missing. Elsewhere it lists them.
set -eu

wanted=$(for group in "$@"; do sed 's/#.*//' "$(dirname "$0")/packages/$group.txt"; done | xargs)

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "kfcheck needs what these Debian packages provide: $wanted"
  exit 0
fi

missing=$(for package in $wanted; do
  # shellcheck disable=SC2016 # dpkg-query expands the format.
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
done | xargs)
[ -n "$missing" ] || exit 0

echo "Installing missing packages: $missing"
as_root=
if [ "$(id -u)" -ne 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "There is no sudo here. As root, run: apt-get install $missing" >&2
    exit 1
  fi
  as_root=sudo
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086 # One word for each package.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
