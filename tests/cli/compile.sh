#!/bin/bash
# `weft compile`, from source and from a binary.
# shellcheck source=tests/cli/setup.sh
source "$(dirname "$0")/setup.sh"

mkdir kernels
echo '#define STEP 3' > kernels/step.h
printf '#include "step.h"\nkernel void add(global int *a) { a[get_global_id(0)] += STEP * N; }\n' \
    > kernels/add.cl
expect 1 'kernels/add.cl:2:64: error: .*undeclared' "$weft" compile kernels/add.cl
expect 0 '^$' "$weft" compile kernels/add.cl --options -DN=4111
expect 0 '^$' "$weft" compile kernels/add.cl --options -DN=4111 -o add.bin
expect 0 'define .*kernel\.add.*12333' "$weft" compile add.bin --emit ir
expect 0 'kernel\.add:.*ret' "$weft" compile add.bin --emit assembly --cpu aarch64
expect 1 "no kernel 'sub'" "$weft" compile add.bin --emit ir --kernel sub
expect 1 'cannot read absent.cl' "$weft" compile absent.cl
expect 2 'wrong value for --emit' "$weft" compile add.bin --emit poetry
head -c 100 add.bin > cut.bin
expect 1 'binary is damaged' "$weft" compile cut.bin -o add.bin
expect 0 '^$' "$weft" compile add.bin

mkdir 'my headers'
echo '#define FIRST 4' > 'my headers/first.h'
printf '#include <first.h>\nkernel void one(global char *a) { *a = FIRST + sizeof(TEXT) * N; }
kernel void two(global int *a) { *a = 2; }\n' > pair.cl
options=(-I 'my headers' -D 'TEXT="a b"' --options -DN=10 --options -w)
expect 0 'store i8 44' "$weft" compile pair.cl "${options[@]}" --emit front-end
"$weft" compile - "${options[@]}" -o - < pair.cl > pair.bin
expect 0 'kernel one:.*kernel two:' "$weft" compile pair.bin --report
expect 1 "no kernel 'three'" "$weft" compile pair.bin --kernel three
expect 1 'choose it with --kernel' "$weft" compile pair.bin --emit shared -o pair.so
expect 0 '^$' "$weft" compile pair.bin --emit shared --kernel two -o pair.so
expect 0 '^.ELF$' head -c 4 pair.so
expect 1 'has no kernel$' "$weft" compile /dev/null --report

ln -s pair.cl link.cl
expect 2 'would replace the input' "$weft" compile pair.cl "${options[@]}" -o link.cl
expect 0 'kernel void two' cat pair.cl

for wrong in --cpu=z80 --width=3 --width=128 --local-size=0 --local-size=64,65 --word=9=1 \
    --local-size=4194304,4194304,1048576 --flags=quick,slow --flags=; do
    expect 2 "wrong value for ${wrong%%=*}: '${wrong#*=}'" "$weft" compile pair.bin "$wrong"
done
