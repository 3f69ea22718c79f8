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

# Of two symbols that are otherwise alike perf shows the longer, so a short name is the hard case.
record "$subject" -Dchurn=k 2000000 k
seen=$(perf report --input "$data" --stdio --sort symbol)
if [[ $seen != *kernel.k* || $seen == *weft_entry* ]]; then
    printf 'expected the samples under kernel.k:\n%s\n' "$seen"
    exit 1
fi
