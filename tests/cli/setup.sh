# shellcheck shell=bash disable=SC2034 # the variables are for the tests
# Each test of `weft` starts here, in an empty folder. Its argument is the program in its build tree.
set -eu

weft=$1
build=$(realpath "$(dirname "$weft")/..")
project=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export WEFT_CACHE_DIR=$work/cache
unset CONDA_PREFIX VIRTUAL_ENV PYOPENCL_HOME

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
