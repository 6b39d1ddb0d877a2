#!/bin/sh
# For any CI system: verifies the headers of a git checkout against the commit from which its branch left BASE.
#
#   verify-change.sh BASE HEADERS [OPTION...]
#
# HEADERS is a folder, relative to the root of the checkout. The options go to `kfcheck verify`, whose exit status this
# has. The reports and reproducers go to kfcheck-out/ in that root.
set -eu
refuse() {
  echo "$0: $1" >&2
  exit 2
}
if [ $# -lt 2 ] || [ -z "$2" ]; then
  refuse "give the base and the folder of the headers: BASE HEADERS [OPTION...]"
fi
base=$1
headers=$2
shift 2

root=$(git rev-parse --show-toplevel) || refuse "run it in a git checkout"
cd "$root"
# A report of an earlier run must not stand for this one.
rm -f kfcheck-out/report.*
case $headers in
  /* | .. | ../* | */../* | */..) refuse "$headers must be a path down from the root of the checkout" ;;
esac
commit=$(git merge-base "$base" HEAD) || refuse "no common ancestor of $base and HEAD. Fetch $base, and enough history"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The shell waits for kfcheck, which gets the same signal and writes its reports.
trap 'exit 3' HUP INT TERM
# An index of its own leaves the checkout's index and its list of work trees alone.
GIT_INDEX_FILE=$work/index git read-tree "$commit"
GIT_INDEX_FILE=$work/index git checkout-index --all --prefix="$work/base/"

kfcheck verify --headers "$headers" --against "$work/base/$headers" --json kfcheck-out/report.json \
  --junit kfcheck-out/report.xml --sarif kfcheck-out/report.sarif --markdown kfcheck-out/report.md "$@"
