#!/bin/bash
# `weft compile --report` on a deliberately slow kernel.
set -euo pipefail
weft=$1
cd "$(dirname "$0")"

"$weft" compile --report --cpu avx2 --width 8 --kernel slow slow.cl | tail -n +2 | diff -u slow.txt -

report=$("$weft" compile --report --cpu avx2 --kernel sparse slow.cl)
[[ $report == *"store to local memory is contiguous"*"stays scalar: gathers"*"would be scattered"* ]]

# Lines may end in any of the three ways.
report=$(tr '\n' '\r' <slow.cl | "$weft" compile --report --cpu avx2 --width 8 --kernel slow -)
diff -u <(grep -v '^  [^ ]' slow.txt) <(tail -n +2 <<<"$report" | grep -v '^  [^ ]')
