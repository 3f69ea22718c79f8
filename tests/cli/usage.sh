#!/bin/bash
# Help, the version, the manual page and the table of settings.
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

# The reference table has exactly the settings that the driver reads.
grep -o '^| .WEFT_[A-Z_]*' "$project/docs/settings.md" | cut -c 4- | sort >documented
grep -o '{"WEFT_[A-Z_]*' "$project/src/base/settings.c" | cut -c 3- | sort >implemented
expect 0 'WEFT_LOG' cat documented
expect 0 '^$' diff documented implemented
