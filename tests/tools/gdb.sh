#!/bin/bash
# gdb stops on a line of a kernel that was given as a string, and shows its variables and ids.
set -euo pipefail
subject=$1
gdb -nx -batch -ex run /bin/true 2>&1 | grep -q 'exited normally' || exit 77

for options in '-g' '-g -cl-opt-disable'; do
    seen=$(gdb -nx -batch -ex 'set breakpoint pending on' \
        -ex 'break source.cl:8 if weft_global_id[0] == 6' -ex run \
        -ex 'print value' -ex 'print tile' -ex 'print out[5]' -ex 'print weft_local_id' \
        -ex 'print weft_group_id' -ex backtrace --args "$subject" "$options" 0 2>&1) || true
    for expected in 'out[get_global_id(0)] = value;' '= 106' '= {104, 105, 106, 107}' '= 105' \
        '= {2, 0, 0}' '= {1, 0, 0}' 'rounds=0) at'; do
        if [[ $seen != *"$expected"* ]]; then
            printf 'with %s, expected "%s" in:\n%s\n' "$options" "$expected" "$seen"
            exit 1
        fi
    done
done
