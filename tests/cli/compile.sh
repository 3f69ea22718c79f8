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
