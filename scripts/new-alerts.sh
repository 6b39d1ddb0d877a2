#!/bin/sh
# Prints a SARIF report without its known findings. GitHub would open an alert for each, although it is suppressed.
set -eu
jq '.runs[].results |= map(select(.baselineState != "unchanged"))' "${1:?usage: new-alerts.sh REPORT.sarif}"
