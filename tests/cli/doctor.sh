#!/bin/bash
# `weft doctor`, in one broken set-up after another.
# shellcheck source=tests/cli/setup.sh
source "$(dirname "$0")/setup.sh"

mkdir nowhere
export OCL_ICD_VENDORS=$work/nowhere
expect 1 'PROBLEM +loader +programs see no platform.*no \.icd file.*ok +self-test' "$weft" doctor
echo /gone/libweft.so > nowhere/weft.icd
expect 1 "names '/gone/libweft.so', which does not exist" "$weft" doctor
printf '%s\r\n' "$build/libweft.so" > nowhere/weft.icd
expect 1 "libweft.so', which has a space or a Windows line end" "$weft" doctor
echo "$work/nowhere/weft.icd" > nowhere/weft.icd
expect 1 'which cannot be loaded:.*(too short|invalid ELF)' "$weft" doctor
echo libm.so.6 > nowhere/weft.icd
expect 1 'which is no OpenCL driver' "$weft" doctor
echo "$2" > nowhere/weft.icd
expect 1 'Aborted.*A registered driver crashes.*ok +self-test' "$weft" doctor
expect 1 'That is not a folder' env OCL_ICD_VENDORS=absent "$weft" doctor

export OCL_ICD_VENDORS=$build/vendors
expect 0 'ok +loader +programs see: Weft' "$weft" doctor
mkdir -p partial/bin
cp "$weft" partial/bin
cp "$build/libweft.so" partial
expect 1 'PROBLEM +compiler.*PROBLEM +math.*PROBLEM +self-test.*cannot start the compiler' partial/bin/weft doctor
expect 1 "another copy: $build/libweft.so" partial/bin/weft doctor
expect 0 'note +cache.*compiled anew.*ok +self-test' env WEFT_CACHE_DIR=/dev/null "$weft" doctor
expect 1 'PROBLEM +self-test.*Try without WEFT_BUILD_MEMORY=1M' env WEFT_BUILD_MEMORY=1M "$weft" doctor

libs=venv/lib/python3.13/site-packages/pyopencl/.libs
mkdir -p conda/{lib,conda-meta} $libs
cp "$3" conda/lib/libOpenCL.so.1
cp "$3" $libs/libOpenCL-1234.so.1
expect 1 "PROBLEM +conda +programs see no platform.*> '$work/conda/etc/OpenCL/vendors/weft.icd'" \
    env -u OCL_ICD_VENDORS CONDA_PREFIX="$work/conda" "$weft" doctor
# shellcheck disable=SC2016 # for the dynamic linker
echo '$ORIGIN/gone.so' >$libs/weft.icd
expect 1 "PROBLEM +PyOpenCL.*gone.so', which does not exist.*> '$work/$libs/weft.icd'" \
    env -u OCL_ICD_VENDORS VIRTUAL_ENV="$work/venv" "$weft" doctor

WEFT_THREADS=many "$weft" doctor >/dev/null 2>warnings
expect 0 '^weft: ignoring WEFT_THREADS=many \(expected: a positive number\)$' cat warnings

mkdir dpcpp
echo 'SYCL_DEVICE_ALLOWLIST=DeviceVendorId:0x8086' >dpcpp/sycl.conf
unset SYCL_DEVICE_ALLOWLIST
expect 0 "note +SYCL +dpcpp/sycl.conf hides" env LD_LIBRARY_PATH=dpcpp "$weft" doctor
expect 0 'ok +SYCL' env LD_LIBRARY_PATH=dpcpp "$weft" run "$weft" doctor
expect 0 'note +SYCL +SYCL_DEVICE_ALLOWLIST hides' \
    env SYCL_DEVICE_ALLOWLIST=DeviceType:gpu "$weft" run "$weft" doctor
