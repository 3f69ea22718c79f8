#!/bin/bash
# perf attributes a kernel's time to its name.
set -euo pipefail
subject=$1
data=$(mktemp)
trap 'rm -f "$data" "$data.old"' EXIT
record() {
    perf record --quiet --no-buildid --event cpu-clock:u --output "$data" -- "$@"
}
record true || exit 77

record "$subject" '' 2000000
seen=$(perf report --input "$data" --stdio --sort symbol)
if [[ $seen != *kernel.churn* || $seen == *weft_entry* ]]; then
    printf 'expected the samples under kernel.churn:\n%s\n' "$seen"
    exit 1
fi
