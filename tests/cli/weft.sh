#!/bin/bash
# Uses each command of `weft` as a person would. The argument is the program, in its build tree.
set -eu

weft=$1
build=$(dirname "$weft")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export WEFT_CACHE_DIR=$work/cache

# expect CODE PATTERN COMMAND...: the command ends with the code, and its whole output matches.
expect() {
    local wanted=$1 pattern=$2 code=0 output
    shift 2
    output=$("$@" 2>&1) || code=$?
    if [[ $code != "$wanted" || ! $output =~ $pattern ]]; then
        printf 'FAILED: %s\nwanted %s and /%s/, got %s and:\n%s\n' \
            "$*" "$wanted" "$pattern" "$code" "$output"
        exit 1
    fi
}

expect 0 '^weft [0-9]+\.[0-9]+' "$weft" --version
expect 0 'doctor' "$weft" --help
expect 2 "unexpected argument 'dance'" "$weft" dance
for command in run compile cache doctor; do
    expect 0 "^usage: weft $command" "$weft" "$command" --help
    expect 2 '--bogus' "$weft" "$command" --bogus
done

mkdir nowhere
export OCL_ICD_VENDORS=$work/nowhere
expect 0 'Number of platforms +1.*Weft.*Device Type +CPU' "$weft" run clinfo
expect 0 'Device Type +GPU' "$weft" run --as-gpu -- clinfo
expect 7 '^$' "$weft" run -- sh -c 'exit 7'
expect 127 'absent: No such file' "$weft" run ./absent
expect 2 'usage' "$weft" run --as-gpu --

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

expect 1 'PROBLEM +loader +programs see no platform.*no \.icd file.*ok +self-test' "$weft" doctor
echo /gone/libweft.so > nowhere/weft.icd
expect 1 "names '/gone/libweft.so', which does not exist" "$weft" doctor
export OCL_ICD_VENDORS=$build/vendors
expect 0 'ok +loader +programs see: Weft' "$weft" doctor
mkdir -p partial/bin
cp "$weft" partial/bin
cp "$build/libweft.so" partial
expect 1 'PROBLEM +compiler.*PROBLEM +self-test.*cannot start the compiler' partial/bin/weft doctor

touch cache/notes.txt
expect 0 "$work/cache.*entries +[1-9]" "$weft" cache
expect 0 'entries +0' "$weft" cache clear
expect 0 '^ledger.notes.txt$' ls cache
chmod 777 cache
expect 1 'only you can write' "$weft" cache
