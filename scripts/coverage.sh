#!/bin/sh
# Runs the corpus on the headers in a folder, and lists the lines of them that llvm-cov saw no scenario execute.
set -eu
headers=$(realpath "${1:?usage: coverage.sh HEADERS}")
cd "$(dirname "$0")/.."

out=$PWD/build/coverage
rm -rf "$out"
mkdir -p "$out"
export XDG_CACHE_HOME="$out/cache" LLVM_PROFILE_FILE="$out/profiles/%m-%p.profraw"
# Header modules are linked without libc, which the profile runtime needs.
export KFCHECK_CXXFLAGS="-fprofile-instr-generate -fcoverage-mapping -Wl,-u,atexit -lc"

# Exit status 1 means findings, which much of the corpus is there to give.
run() { build/kfcheck run --headers "$headers" --schedules 20 "$@" >>"$out/run.log" || [ $? -eq 1 ]; }
run corpus/*/*.toml
run -D __MSTX_DFX_REPORT__=1 corpus/features/idle-cores.toml

llvm-profdata merge -o "$out/corpus.profdata" "$out"/profiles/*.profraw
set --
for module in "$out"/cache/kfcheck/*/*.out; do
  set -- "$@" -object "$module"
done
shift # The first module is named without the option.
copies=$(find "$out"/cache/kfcheck/*/copies -name kfc_comm_gm.h -o -name matmul_server.h)
# shellcheck disable=SC2086 # One word for each header.
llvm-cov show -instr-profile "$out/corpus.profdata" "$@" $copies >"$out/lines.txt"

# A row is "line|count|source", with no count where there is no code. In llvm-cov's sum over a template, an instance
# that returns early hides the counts of the others. So the rows of each instance, which are indented, count too.
awk -F'|' '
  function summarise(line, lines, missed) {
    for (line = 1; line <= last; ++line) {
      if (line in source && ++lines && !(line in executed) && ++missed) printf "%s:%d:%s\n", file, line, source[line]
    }
    if (file != "") printf "%s: %d of %d lines executed\n\n", file, lines - missed, lines
    split("", source); split("", executed); last = 0
  }
  /^\/.*:$/ { summarise(); file = $0; sub(/.*\//, "", file); sub(/:$/, "", file); next }
  { sub(/^  \|/, "") }
  $1 ~ /^ *[0-9]+$/ && $2 ~ /[0-9]/ {
    line = $1 + 0
    if (line > last) last = line
    if ($2 + 0 > 0) executed[line] = 1
    sub(/^[^|]*\|[^|]*\|/, "")
    source[line] = $0
  }
  END { summarise() }
' "$out/lines.txt"
echo "Counts for every line: build/coverage/lines.txt"
