#!/bin/sh
# Installs a build, moves the installation, and uses it as a team would. Then does the same with the Debian package.
set -eux
build=$1
source=$(cd "$(dirname "$0")/../.." && pwd)
headers=$(cd "$source" && realpath -m "${KFCHECK_TEST_HEADERS:-../shared/headers}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CACHE_HOME="$work/cache"

cmake --install "$build" --prefix "$work/first" >/dev/null
prefix="$work/moved here"
mv first "$prefix"
if grep -rF -e "$source" -e "$build" "$prefix/lib/cmake"; then
  exit 1
fi
test "$(cd "$prefix/include" && find . -type f)" = ./kfcheck/kfcheck.h
zgrep -q '^.SS kfcheck run' "$prefix/share/man/man1/kfcheck.1.gz"
bash -n "$prefix/share/bash-completion/completions/kfcheck"
example=share/kfcheck/corpus/examples/tile-by-tile.toml
"$prefix/bin/kfcheck" run "$prefix/$example" --schedules 2

cp -r "$source/tests/install/project" project
cmake -S project -B project/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build project/build
ctest --test-dir project/build --output-on-failure

if command -v dpkg-shlibdeps >/dev/null; then
  cpack --config "$build/CPackConfig.cmake" -B package -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd >/dev/null
  dpkg-deb --field package/*.deb Depends >depends
  grep 'clang-[0-9]' depends
  grep libclang-rt depends
  grep libc6 depends
  dpkg-deb --extract package/*.deb root
  prefix=$work/root/usr
fi
# The program is stripped by now, and compiled headers must still find their hooks in it.
if [ -e "$headers/matmul_server.h" ]; then
  "$prefix/bin/kfcheck" run "$prefix/$example" --schedules 2 --headers "$headers"
fi
# The prover can read what its compiler writes, whatever the `clang++` on the path is.
mkdir other
ln -s /bin/false other/clang++
PATH=$work/other:$PATH "$prefix/bin/kfcheck" prove ring
