#!/bin/bash
# `weft cache`.
# shellcheck source=tests/cli/setup.sh
source "$(dirname "$0")/setup.sh"

expect 0 'entries +0' "$weft" cache
expect 0 'All sums' "$weft" run "$build/examples/vector_add"
touch cache/notes.txt
expect 0 "$work/cache.*entries +[1-9]" "$weft" cache
expect 0 'entries +0' "$weft" cache clear
expect 0 '^ledger.notes.txt$' ls cache
chmod 777 cache
expect 1 'only you can write' "$weft" cache
