#!/bin/bash
# Measures the search beside that of an earlier commit. All times are processor time, so other load matters little.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

if [ $# -lt 1 ] || [ ! -f "$1/matmul_server.h" ]; then
  cat >&2 <<END
usage: $0 HEADERS [PART...], where HEADERS holds kfc_comm_gm.h and matmul_server.h
Parts, by default all:
  build     a first make of each commit
  rates     cases and messages a second, and memory, for RATE_SECONDS (20) each
  faults    the time to the 17 faults of the service, for SEEDS (5) seeds and at most FAULT_SECONDS (600) each
  verdicts  the time from a faulty edit to its verdict, for EDITS (20) mutants
EARLIER_KFCHECK names a program of the earlier commit, which is otherwise built once in build-bench/.
END
  exit 2
fi
headers=$(realpath "$1")
shift
parts=${*:-build rates faults verdicts}
earlier_commit=89b7e4d
kept=$PWD/build-bench
declare -A program=([earlier]=${EARLIER_KFCHECK:-$kept/kfcheck-$earlier_commit} [now]=$PWD/build/kfcheck)
work=$(mktemp -d)
campaign=
trap '[ -z "$campaign" ] || kill -KILL "$campaign"; rm -rf "$work"' EXIT

# Runs a command, and sets `seconds` and `megabytes`, the latter of its largest process. Findings are no failure.
measure() {
  local status=0
  /usr/bin/time -q -f '%U %S %M' -o "$work/time" "$@" >"$work/log" 2>&1 || status=$?
  if [ "$status" -gt 1 ]; then
    tail "$work/log" >&2
    exit 1
  fi
  read -r seconds megabytes < <(awk '{ print $1 + $2, int($3 / 1024) }' "$work/time")
}

calculate() { awk "BEGIN { printf \"$1\", $2 }"; }
median() { sort -g | awk '{ all[NR] = $1 } END { if (NR > 0) print (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2 }'; }
compare() { printf '%-46s %10s %10s %8s\n' "$1" "$2" "$3" "$(calculate %.2f "$3 / $2")"; }

unpack() {
  mkdir -p "$work/$1" "$kept"
  if [ "$1" = earlier ]; then
    git archive "$earlier_commit" | tar -x -C "$work/$1"
  else
    git ls-files -z | tar -c --null -T - | tar -x -C "$work/$1"
  fi
}

need_earlier_program() {
  if [ ! -x "${program[earlier]}" ]; then
    unpack earlier
    (cd "$work/earlier" && cmake --preset default -DCMAKE_UNITY_BUILD=ON && cmake --build build --target kfcheck) >&2
    cp "$work/earlier/build/kfcheck" "${program[earlier]}"
  fi
}

# Sets `fuzz` to the command of a campaign whose headers have been compiled.
prepare_campaign() {
  export XDG_CACHE_HOME=$kept/cache-$1
  [ -d "$XDG_CACHE_HOME" ] || measure "${program[$1]}" fuzz message --headers "$headers" --time 1 --out "$work/out"
  rm -rf "$work/out"
  fuzz=("${program[$1]}" fuzz --headers "$headers" --jobs 1 --out "$work/out")
}

part_build() {
  local -A took
  for side in earlier now; do
    unpack $side
    measure env -u MAKEFLAGS make -C "$work/$side"
    took[$side]=$seconds
  done
  cp "$work/earlier/build/kfcheck" "$kept/kfcheck-$earlier_commit"
  compare "first make, seconds" "${took[earlier]}" "${took[now]}"
}

part_rates() {
  local -A cases messages memory
  need_earlier_program
  measure build/empty_fuzzer -max_total_time="${RATE_SECONDS:-20}" -print_final_stats=1
  empty=$(calculate %.0f "$(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log") / $seconds")
  echo "An empty libFuzzer target runs $empty times a second."
  for fuzzer in message scenario; do
    for side in earlier now; do
      prepare_campaign $side
      measure "${fuzz[@]}" $fuzzer --time "${RATE_SECONDS:-20}" --json "$work/report"
      cases[$side]=$(jq ".stats.cases / $seconds | round" "$work/report")
      # A raw message is counted as its call.
      messages[$side]=$(jq ".stats.reached | ((.messages | add) + .calls.PostRaw) / $seconds | round" "$work/report")
      memory[$side]=$megabytes
    done
    compare "$fuzzer: cases a second" "${cases[earlier]}" "${cases[now]}"
    compare "$fuzzer: runs of the empty target for each" $((empty / cases[earlier])) $((empty / cases[now]))
    compare "$fuzzer: messages a second" "${messages[earlier]}" "${messages[now]}"
    compare "$fuzzer: largest process, MB" "${memory[earlier]}" "${memory[now]}"
  done
}

# Of a process, its workers and those that it has waited for.
seconds_so_far() {
  local worker stats=("/proc/$1/stat")
  for worker in $(pgrep -P "$1"); do
    stats+=("/proc/$worker/stat")
  done
  { cat "${stats[@]}" 2>/dev/null || true; } |
    awk -v ticks="$(getconf CLK_TCK)" '{ sub(/.*\) /, ""); sum += $12 + $13 + $14 + $15 } END { print sum / ticks }'
}

# A campaign saves a reproducer as soon as it has a finding. Each is replayed, to see which fault it shows.
time_to_faults() {
  local side=$1 limit=${FAULT_SECONDS:-600} missing file worker
  local -A replayed
  prepare_campaign "$side"
  : >"$work/found"
  "${fuzz[@]}" --seed "$2" --time 100h >/dev/null 2>&1 &
  campaign=$!
  while sleep 0.5; do
    local saved=("$work"/out/*.toml)
    seconds=$(seconds_so_far $campaign)
    # The worker waits for the replays, or the next look would come late.
    worker=$(pgrep -P $campaign || true)
    xargs -r kill -STOP <<<"$worker" 2>/dev/null || true
    for file in "${saved[@]}"; do
      if [ -z "${replayed[$file]:-}" ]; then
        replayed[$file]=1
        { "${program[$side]}" run "$file" --headers "$headers" --json - 2>/dev/null || true; } |
          jq -r '.findings[] | "\(.check), \(.function), \(.subject)"' >>"$work/found"
      fi
    done
    xargs -r kill -CONT <<<"$worker" 2>/dev/null || true
    missing=$(grep -v '^#' tests/mutants/documented_faults.txt | while read -r number pattern; do
      grep -qE "$pattern" "$work/found" || echo "$number"
    done | xargs)
    if [ -z "$missing" ] || [ "${seconds%.*}" -ge "$limit" ]; then
      break
    fi
  done
  kill -TERM $campaign
  wait $campaign || true
  campaign=
  echo "  $side, seed $2: $seconds s${missing:+, and still without $missing}"
  echo "$seconds" >>"$work/faults-$side"
}

part_faults() {
  need_earlier_program
  for seed in $(seq "${SEEDS:-5}"); do
    time_to_faults earlier "$seed"
    time_to_faults now "$seed"
  done
  compare "all 17 faults, median seconds" "$(median <"$work/faults-earlier")" "$(median <"$work/faults-now")"
}

part_verdicts() {
  local -A killed took waited
  need_earlier_program
  for side in earlier now; do
    printf '#!/bin/bash\nexec /usr/bin/time -q -a -o %q -f "%%x %%U %%S %%e" %q "$@"\n' "$work/verdicts-$side" \
      "${program[$side]}" >"$work/timed"
    chmod +x "$work/timed"
    { build/mutants --kfcheck "$work/timed" --headers "$headers" --count "${EDITS:-20}" || true; } | sed "s/^/  $side: /"
    killed[$side]=$(grep -c '^1 ' "$work/verdicts-$side")
    took[$side]=$(awk '$1 == 1 { print $2 + $3 }' "$work/verdicts-$side" | median)
    waited[$side]=$(awk '$1 == 1 { print $4 }' "$work/verdicts-$side" | median)
  done
  compare "edits killed" "${killed[earlier]}" "${killed[now]}"
  compare "edit to verdict, median seconds" "${took[earlier]}" "${took[now]}"
  compare "the same by the clock" "${waited[earlier]}" "${waited[now]}"
}

for part in $parts; do
  if ! declare -F "part_$part" >/dev/null; then
    echo "There is no part '$part'. The parts are build, rates, faults and verdicts." >&2
    exit 2
  fi
done
printf '%-46s %10s %10s %8s\n' "" "$earlier_commit" now ratio
for part in $parts; do
  "part_$part"
done
