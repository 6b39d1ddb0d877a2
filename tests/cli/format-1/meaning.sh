#!/bin/bash
# Prints what the `kfcheck` on the path makes of a scenario or a fuzzer's input.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

kfcheck run "$1" --schedules 1 --json "$work/report" --trace "$work/trace" --dump "$work/tensors" >/dev/null || [[ $? == 1 ]]
echo "$1"
jq -r '.stats.reached | [.calls, .messages | to_entries[] | select(.value > 0) | "\(.key) \(.value)"] | sort
       | "  calls and messages: \(join(", "))"' "$work/report"

case $1 in
  *.toml)
    jq -r --arg expected "$(sed -n 's/^expect = "\(.*\)"/\1/p' "$1")" \
      '"  gives: \(if any(.findings[]; .check == $expected) then $expected else .verdict end)"' "$work/report"
    # Which core sends (s) and takes (f) each message and event, in turn. The sending of a core's last message is left
    # out: a trace draws QUIT where it reaches memory, and the first release drew it before its store.
    jq -r '[.traceEvents[] | select(.ph == "s" or .ph == "f")]
           | . - [map(select(.ph == "s" and .cat == "message")) | group_by(.tid)[] | max_by(.ts)]
           | sort_by(.ts) | map(.ph + (.tid | tostring))
           | "  order: \(join(""))"' "$work/trace"
    ;;
  */cube-*)
    jq -r '"  statements: \([.traceEvents[] | select(.ph == "X") | .name | scan("^[A-Za-z0-9]+")] | join(" "))"' "$work/trace"
    ;;
esac
if grep -qs '^file = ' "$1"; then
  echo "  products: $(tail -q -c 1024 "$work"/tensors/aiv?.c*.npy | cksum)"
fi
