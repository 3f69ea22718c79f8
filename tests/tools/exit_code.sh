#!/bin/bash
# A finding makes `weft run --check` fail, even though the program itself succeeds.
set -eux
weft=$1 subject=$2

"$weft" run -- "$subject" '' 1
"$weft" run --check=race -- "$subject" '' 2
status=0
report=$("$weft" run --check=race -- "$subject" '' 1 2>&1) || status=$?
[[ $status == 1 && $report == *'data race in kernel churn'* ]]

"$weft" run --check -- "$subject" '' 2
status=0
report=$("$weft" run --check -- "$subject" -DSHIFT=1 2 2>&1) || status=$?
[[ $status == 1 && $report == *"offset 32 of argument 0 'out'"* ]]

"$weft" run --check=race -- sh -c 'exit 7' || status=$?
[[ $status == 7 ]]
