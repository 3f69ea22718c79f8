#!/bin/bash
# Source text reaches reports and debuggers, but neither binaries nor /tmp.
# shellcheck source=tests/cli/setup.sh
source "$(dirname "$0")/setup.sh"
subject=$build/tests/tools/test-tools-subject

echo 'kernel void k(global int *a) { a[get_global_id(0)] = 1; } // REMARK' > k.cl
expect 0 REMARK "$weft" compile k.cl --report
"$weft" compile k.cl -o k.bin
expect 1 '^0$' grep -c REMARK k.bin
expect 0 'k.cl:1' "$weft" compile k.bin --report

# The second run starts from a warm cache, and the third finds only the program there.
for _ in 1 2; do
    expect 1 'SHIFT\] = 0;' "$weft" run --check -- "$subject" -DSHIFT=1 2
done
rm cache/*.so
expect 1 'SHIFT\] = 0;' "$weft" run --check -- "$subject" -DSHIFT=1 2

"$weft" run -- "$subject" '-g -cl-opt-disable' 2
expect 0 'kernel void churn' cat cache/*.weft.source/source.cl
expect 0 'entries +0' "$weft" cache clear
expect 0 '^ledger$' ls cache
