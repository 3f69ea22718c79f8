#!/bin/bash
# `weft run`. tests/tools and tests/trace check what its options make the driver do.
# shellcheck source=tests/cli/setup.sh
source "$(dirname "$0")/setup.sh"

mkdir nowhere
export OCL_ICD_VENDORS=$work/nowhere
expect 0 'Number of platforms +1.*Weft.*Device Type +CPU' "$weft" run clinfo
expect 0 'Device Type +GPU' "$weft" run --as-gpu -- clinfo
expect 7 '^$' "$weft" run -- sh -c 'exit 7'
expect 127 'absent: No such file' "$weft" run ./absent
expect 2 'usage' "$weft" run --as-gpu --
expect 126 'Permission denied' "$weft" run ./nowhere
expect 0 '^reference.info$' "$weft" run --reference --verbose printenv WEFT_EXECUTOR WEFT_LOG

expect 0 "^$work/a.json$" "$weft" run --trace a.json printenv WEFT_TRACE
expect 0 '^/b=c.json$' "$weft" run --trace=/b=c.json printenv WEFT_TRACE
expect 2 'needs a file' "$weft" run --trace
expect 2 'needs a file' "$weft" run --trace= true
expect 2 'needs a file' "$weft" run --trace --profile true

expect 0 '^misaligned,all:a.,data-race:b$' env WEFT_CHECK_IGNORE=misaligned \
    "$weft" run --ignore 'all:a*' --ignore=data-race:b printenv WEFT_CHECK_IGNORE
expect 2 'needs a list' "$weft" run --ignore -- true
expect 2 "'misalined' is no kind of report.* misaligned," "$weft" run --ignore all:k,misalined:k true
expect 2 "'all:' needs a kernel" "$weft" run --ignore all: true
expect 0 "ignoring WEFT_CHECK_IGNORE=k .'k' is no kind" "$weft" run env WEFT_CHECK_IGNORE=k clinfo

cat >finds <<'END'
#!/bin/sh
echo finding >>"$WEFT_CHECK_LOG"
END
chmod +x finds
echo earlier >log
expect 1 '^$' env WEFT_CHECK_LOG=log "$weft" run --check ./finds
expect 0 '^earlier.finding$' cat log

cat >interrupts <<'END'
#!/bin/sh
kill -INT $PPID
exit 7
END
chmod +x interrupts
expect 7 '^$' "$weft" run --check ./interrupts
expect 0 '^-15$' python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
    "$weft" run --check sh -c 'kill -TERM $$'

foreign=aarch64
[[ $(uname -m) != aarch64 ]] || foreign=sse2
expect 1 "WEFT_CPU is $foreign, which this CPU cannot run" env WEFT_CPU=$foreign WEFT_LOG=error \
    "$weft" run "$(dirname "$weft")/../examples/vector_add"

# What the Khronos loader and ocl-icd each ask of the library in OCL_ICD_FILENAMES.
expect 0 '^True False$' "$weft" run python3 -c '
import ctypes, os
find = ctypes.CDLL(os.environ["OCL_ICD_FILENAMES"]).clGetExtensionFunctionAddress
find.restype = ctypes.c_void_p
print(bool(find(b"clIcdGetPlatformIDsKHR")), bool(find(b"clGetPlatformInfo")))'
