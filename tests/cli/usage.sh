#!/bin/bash
# Help, the version, and the manual page.
# shellcheck source=tests/cli/setup.sh
source "$(dirname "$0")/setup.sh"

expect 0 '^weft [0-9]+\.[0-9]+' "$weft" --version
expect 0 'doctor' "$weft" --help
expect 2 "unexpected argument 'dance'" "$weft" dance
for command in run compile cache doctor; do
    expect 0 "^usage: weft $command" "$weft" "$command" --help
    expect 2 '--bogus' "$weft" "$command" --bogus
done
expect 0 'doctor' "$weft" help
to_full_disk() {
    "$@" >/dev/full
}
expect 1 'cannot write the output' to_full_disk "$weft" --version

# The manual page has every option that the help has.
manual=$(tr -d \\\\ <"$project/src/cli/weft.1")
options=$({ "$weft" run --help && "$weft" compile --help; } | grep -o -- '--[a-z-]*' | sort -u)
expect 0 '--as-gpu.*--emit' echo "$options"
for option in $options; do
    expect 0 '^$' grep -q -- "$option" <<<"$manual"
done
