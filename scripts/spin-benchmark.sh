#!/bin/bash
# Times kfcheck on the vendor's headers and SPIN on tests/spin/ring.pml, each from source to verdict with nothing
# cached, on the correct protocol and on three planted faults. Fails if the verdicts differ.
set -euo pipefail

if [ $# -ne 2 ] || [ ! -f "$2/kfc_comm_gm.h" ]; then
  echo "usage: $0 KFCHECK HEADERS, where HEADERS holds kfc_comm_gm.h and matmul_server.h" >&2
  exit 2
fi
kfcheck=$(realpath "$1")
headers=$(realpath "$2")
models=$(realpath "$(dirname "$0")/../tests/spin")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%U %S'

# Each takes the fault's name, and prints its verdict and the number of states.
with_spin() {
  spin "-D$1" -a "$models/ring.pml" >/dev/null
  gcc -O2 -DSAFETY -DNOFAIR -w -o pan pan.c
  ./pan -m100000 | awk '/errors:/ { errors = $NF } /too small|out of memory/ { cut = 1 } /states, stored/ { states = $1 }
    END { print (errors > 0 ? "fail" : (cut || errors == "" ? "undecided" : "pass")), states }'
}

with_kfcheck() {
  XDG_CACHE_HOME=$PWD/cache "$kfcheck" explore "$models/ring.toml" --headers edited --fail-fast >report || true
  echo "$(awk 'NR == 1 { print tolower($1) }' report) $(grep -o -m 1 '[0-9]* states' report | cut -d ' ' -f 1)"
}

# The fault's name, the sed script that plants it in the header, and the verdict that is right.
compare() {
  mkdir -p "$work/$1/edited"
  cd "$work/$1"
  cp "$headers/matmul_server.h" edited/
  sed -e "$2" "$headers/kfc_comm_gm.h" >edited/kfc_comm_gm.h
  if [ -n "$2" ] && cmp -s "$headers/kfc_comm_gm.h" edited/kfc_comm_gm.h; then
    echo "$1 cannot be planted in this version of the header" >&2
    exit 2
  fi
  { time with_spin "$1" >spin.out 2>spin.log; } 2>spin.time
  { time with_kfcheck >kfcheck.out 2>kfcheck.log; } 2>kfcheck.time
  cat spin.out spin.time kfcheck.out kfcheck.time | xargs | awk -v name="$1" -v right="$3" '{
    printf "| %s | %s, %d states, %.1f s | %s, %d states, %.1f s | %.2f |\n", name, $1, $2, $3 + $4, $5, $6, $7 + $8,
      ($7 + $8) / ($3 + $4)
    exit $1 != right || $5 != right }'
}

echo "| Protocol | SPIN | kfcheck | Ratio of CPU times |"
echo "|---|---|---|---|"
compare CORRECT '' pass
compare NO_INVALIDATE '/RcvMessageImpl(/,/^}/{/dcci(/d}' fail
compare NO_WRITE_BACK '/FreeMessageImpl(/,/^}/{/dcci(/d}' fail
compare NO_WAIT '/AllocMessageImpl(/,/^}/s/while (.*) {/while (false) {/' fail
