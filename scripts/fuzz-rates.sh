#!/bin/sh
# The rate of one fuzzing job on a folder of headers, beside that of an empty libFuzzer target.
set -eu
cd "$(dirname "$0")/.."
headers=$1
seconds=${2:-20}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

empty=$(build/empty_fuzzer -max_total_time="$seconds" -print_final_stats=1 2>&1 | sed -n 's/^stat::average_exec_per_sec: *//p')
echo "empty target: $empty a second"
for fuzzer in message scenario; do
  rate=$(build/kfcheck fuzz "$fuzzer" --headers "$headers" --jobs 1 --time "$seconds" --out "$scratch" 2>/dev/null |
    sed -n 's/.* \([0-9]*\) a second for each worker.*/\1/p')
  echo "$fuzzer: $rate a second, 1/$((empty / rate)) of that"
done
