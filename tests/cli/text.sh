#!/bin/bash
# Whatever bytes names and options hold, Weft prints valid UTF-8 without control characters.
# shellcheck source=tests/cli/setup.sh
source "$(dirname "$0")/setup.sh"
subject=$build/tests/tools/test-tools-subject
export LC_ALL=C.UTF-8

bad=$'x\e[2J\r\xff\xc2\x9b\xe2\x80\xae\xe2\x82\xac'
shown='x?[2J????€'

# shows TEXT COMMAND...: the output has the text, and nothing that a terminal would act on.
shows() {
    local text=$1
    shift
    "$@" > output 2>&1 || true
    if ! grep -qaF -- "$text" output || grep -qavxP '[^\x00-\x1f\x7f-\x9f]*' output; then
        printf 'FAILED: %q\nwanted "%s" in clean text, got:\n' "$*" "$text"
        cat -v output
        exit 1
    fi
}

shows "$shown" "$weft" "$bad"
shows "$shown" "$weft" run -- "$bad"
shows "$shown" env WEFT_CACHE_DIR="$bad" "$weft" cache
shows "$shown" "$weft" compile "$bad"
shows "$shown" "$weft" compile "--$bad"
shows "$shown" "$weft" compile k.cl --cpu "$bad"

printf '#line 5 "x\\033[2J\\r\\377\\302\\233\\342\\200\\256€"\n' > line.h
{ cat line.h; echo 'int f(void) { return absent; }'; } > broken.cl
shows '[2J' "$weft" compile broken.cl
{ cat line.h; echo 'kernel void k(global int *a) { a[get_global_id(0)] = 1; }'; } > named.cl
shows "$shown:5" "$weft" compile named.cl --report

# The quoted line is cut within a run of three-byte characters.
for padding in '' ' ' '  '; do
    printf 'kernel void k(global int *a) { a[get_global_id(0)] = 1; }%s\t// \e %s\n' "$padding" \
        "$(printf '€%.0s' {1..99})" > long.cl
    shows '// ? €€' "$weft" compile long.cl --report
    expect 1 '^0$' grep -c '€?' output
done

shows "$shown (expected" env WEFT_WIDTH="$bad" "$weft" run -- "$subject" '' 2
shows "two lines" env WEFT_WIDTH=$'two\nlines' "$weft" run -- "$subject" '' 2
shows "$shown" env WEFT_LOG=error "$weft" run -- "$subject" '' 2 "$bad"
shows "unknown build option '-x?[2J" "$weft" run -- "$subject" "-$bad" 2
