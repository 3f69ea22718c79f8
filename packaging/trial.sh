# shellcheck shell=bash disable=SC2034 # the variables are for the trials
# Each trial of a package starts here, in an empty folder outside the checkout, and with no setting
# that would lead it back. Its argument is the package.
set -euo pipefail

if (($# != 1)); then
    echo "usage: $0 PACKAGE" >&2
    exit 2
fi
package=$(realpath -e "$1")
project=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
cd "$work"
unset "${!WEFT_@}" "${!OCL_ICD_@}" LD_LIBRARY_PATH CONDA_PREFIX
export XDG_CACHE_HOME=$work/cache

fail() {
    echo "FAILED: $1" >&2
    exit 1
}

# check_licences FOLDER: the documents in it include the licence of everything that is bundled.
check_licences() {
    diff -r "$project/packaging/licences" "$1/licences" || fail "licences are missing"
}

# check_nothing_left FOLDER...
check_nothing_left() {
    ! find "$@" -iname '*weft*' | grep . || fail "removing the package left files"
}

# build_trial COMPILER: makes ./trial from trial.c.
build_trial() {
    "$1" -DCL_TARGET_OPENCL_VERSION=300 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS -I"$project/examples" \
        "$project/packaging/trial.c" "$project/examples/support/host.c" -lOpenCL -o trial
}
