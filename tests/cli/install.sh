#!/bin/bash
# An installed Weft finds its own files, and the vendor file names the driver.
# shellcheck source=tests/cli/setup.sh
source "$(dirname "$0")/setup.sh"

# Naming the component leaves the build's install_manifest.txt alone.
DESTDIR=$work/stage cmake --install "$build" --prefix '/opt/my weft' --component Unspecified
vendor_file=$(find stage -name weft.icd)
expect 0 '^/opt/my weft/lib.*/weft/libweft.so$' cat "$vendor_file"
driver=$work/stage$(<"$vendor_file")
installed="stage/opt/my weft/bin/weft"
expect 0 "driver +$driver.*ok +loader.*ok +self-test" "$installed" run "$installed" doctor
[[ -f ${driver%/*}/libsleef.so.3 && ! -L ${driver%/*}/libsleef.so.3 ]]
expect 0 '^\.TH WEFT 1' cat "stage/opt/my weft/share/man/man1/weft.1"
