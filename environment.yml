# What Weft needs to build and test, from conda-forge. Away from Debian the scripts create this
# environment themselves, in build-environment/. scripts/packages.txt is its Debian twin.
name: weft
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc 14.*
  - gxx 14.*
  - sysroot_linux-64 2.28.* # the oldest glibc that the packages run on
  - cmake >=3.25
  - ninja
  - llvmdev 22.1.*
  - clangdev 22.1.*
  - lld 22.1.*
  - zlib
  - zstd-static
  - xxhash
  - libffi
  - sleef 3.*
  - opencl-headers
  - spirv-headers
  - spirv-tools 2023.* # later validators refuse modules that DPC++ and Clang make
  # For the tests.
  - ocl-icd
  - cmocka
  - clhpp
  - clinfo
  - python >=3.11
  # For scripts/package.
  - pip
  - scikit-build-core >=0.11
  - auditwheel
  - patchelf
  - rattler-build
