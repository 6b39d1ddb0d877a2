#!/bin/sh
# Processor time and peak memory of one schedule, at 10,000 and at 100,000 calls on each vector core.
#
#   scaling.sh KFCHECK [OPTION...]
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
program=$1
shift

calls() {
  inputs='mm.SetTensorA(a); mm.SetTensorB(b);'
  case $1 in
    synchronous) echo "repeat $2 { $inputs mm.IterateAll(c); }" ;;
    asynchronous) echo "for i in 0..$2 { $inputs mm.IterateAll<false>(c[i * 256]); }" ;;
    written-out) seq "$2" | sed 's/.*/mm.SetTensorA(a&); mm.SetTensorB(b); mm.IterateAll(c&);/' ;;
  esac
}

for form in synchronous asynchronous written-out; do
  for count in 10000 100000; do
    cat >"$work/scenario.toml" <<END
matmul = [{ name = "mm", a = "half", b = "half", c = "float", tiling = { M = 16, N = 16, Ka = 16 } }]
calls.both = """$(calls $form $((count / 3)))"""
END
    /usr/bin/time -o "$work/used" -f '%U %S %M' "$program" run "$work/scenario.toml" --schedules 1 "$@" >/dev/null
    awk -v what="$form $count" '{ printf "%-20s %5.2f s %5.0f MiB\n", what, $1 + $2, $3 / 1024 }' "$work/used"
  done
done
