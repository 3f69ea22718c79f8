# For rattler-build, which needs --experimental to read the version from CMakeLists.txt.
context:
  version: ${{ load_from_file("../../CMakeLists.txt") | split("project(Weft VERSION ") | last | split(" ") | first }}

package:
  name: weft-opencl
  version: ${{ version }}

source:
  path: ../..

build:
  script:
    - export LDFLAGS="-Wl,-rpath,$PREFIX/lib/weft $LDFLAGS"
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DBUILD_TESTING=OFF -DWEFT_STANDALONE=ON
      -DWEFT_VENDORS_DIR=etc/OpenCL/vendors
    - cmake --build build --parallel $CPU_COUNT
    - cmake --install build --strip
    - cp $PREFIX/lib/libSPIRV-Tools.so $PREFIX/lib/weft

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
  host:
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
    - spirv-tools 2023.* # as in environment.yml
  run:
    - ocl-icd
  # These are linked in or copied, so that Weft constrains no other package's choice of them.
  ignore_run_exports:
    from_package: [llvmdev, clangdev, lld, zlib, zstd-static, xxhash, libffi, sleef, spirv-tools]

tests:
  - script:
      - weft doctor

about:
  summary: An OpenCL driver for CPUs
  license: MIT AND Apache-2.0 WITH LLVM-exception AND Apache-2.0 AND BSL-1.0 AND BSD-2-Clause AND BSD-3-Clause AND Zlib
  license_file:
    - LICENSE
    - packaging/licences/
