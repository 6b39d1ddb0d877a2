#!/bin/sh
# Merges the shards of a campaign into one corpus, one JSON report and one SARIF file, with each finding once.
#
#   merge-shards.sh INTO SHARD...
#
# Each shard is a folder from: kfcheck fuzz --corpus SHARD/corpus --out SHARD/findings --json SHARD/report.json
# --sarif SHARD/report.sarif. The exit status is that of kfcheck, and a shard without reports leaves it undecided.
set -eu
[ $# -ge 2 ] || { echo "usage: $0 INTO SHARD..." >&2; exit 2; }
into=$1
shift
mkdir -p "$into/corpus"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
: >"$work/sarif"

for shard; do
  # An input is named by its hash, so copying is merging.
  [ ! -d "$shard/corpus" ] || cp -R "$shard/corpus/." "$into/corpus"
  if jq -en 'input.version == 1' "$shard/report.json" >/dev/null && jq -en 'input.runs' "$shard/report.sarif" >/dev/null; then
    cat "$shard/report.json" >>"$work/json"
    cat "$shard/report.sarif" >>"$work/sarif"
  else
    jq -n --arg shard "$shard" '{verdict: "undecided", findings: [], undecided: ["\($shard) left no report."]}' >>"$work/json"
  fi
done

jq -s '{
  version: 1,
  verdict: (if any(.verdict == "fail") then "fail" elif all(.verdict == "pass") then "pass" else "undecided" end),
  interrupted: any(.interrupted),
  seeds: map(.seed // empty),
  findings: (map(.findings[]) | group_by(.check, .function, .subject) | map(min_by(.status != "new", .severity))),
  undecided: map(.undecided[]),
  stats: {cases: (map(.stats.cases) | add), seconds: (map(.stats.seconds) | add)}
}' "$work/json" >"$into/report.json"

[ ! -s "$work/sarif" ] || jq -s 'map(.runs[0]) as $runs | .[0] | .runs[0] |= (del(.properties)
  | .invocations = ($runs | map(.invocations[]))
  | .tool.driver.rules = ($runs | map(.tool.driver.rules[]) | unique_by(.id))
  | .results = ($runs | map(.results[] | del(.ruleIndex)) | group_by(.partialFingerprints)
                | map(min_by(.baselineState, .level))))' "$work/sarif" >"$into/report.sarif"

jq -r '"\(.verdict): \(.stats.cases // 0) cases", (.findings[] | "  \(.status) \(.severity) \(.check) \(.reproducer | @json)"),
       "  " + (.undecided[] | @json)' "$into/report.json"
exit "$(jq '{pass: 0, fail: 1, undecided: 3}[.verdict]' "$into/report.json")"
