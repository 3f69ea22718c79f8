# Finds what the driver and its compiler are built from, and names all missing packages in one line.

set(missing_packages)

# Notes Debian's `package` as missing unless `found` is true.
macro(weft_need found package)
  if(NOT ${found})
    list(APPEND missing_packages ${package})
  endif()
endmacro()

function(weft_need_header header package)
  string(MAKE_C_IDENTIFIER FOLDER_OF_${header} folder)
  find_path(${folder} ${header})
  weft_need(${folder} ${package})
  if(${folder})
    include_directories(SYSTEM ${${folder}})
  endif()
  return(PROPAGATE missing_packages)
endfunction()

function(weft_need_llvm_file file package)
  file(GLOB found ${file})
  weft_need(found ${package})
  return(PROPAGATE missing_packages)
endfunction()

weft_need_header(CL/cl_icd.h opencl-headers)
weft_need_header(spirv/unified1/spirv.h spirv-headers)
weft_need_header(xxhash.h libxxhash-dev)

# Archives come first, so that an installed Weft needs no other package.
find_library(LIBFFI_LIBRARY NAMES libffi_pic.a libffi.a ffi NAMES_PER_DIR)
weft_need(LIBFFI_LIBRARY libffi-dev)
find_library(SPIRV_TOOLS_LIBRARY NAMES libSPIRV-Tools.a SPIRV-Tools NAMES_PER_DIR)
weft_need(SPIRV_TOOLS_LIBRARY spirv-tools)
# SLEEF 4 lacks entry points that kernels call.
find_library(SLEEF_LIBRARY libsleef.so.3)
weft_need(SLEEF_LIBRARY libsleef3)

find_package(LLVM 22.1 QUIET CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_FOUND)
  list(APPEND missing_packages llvm-22-dev libclang-22-dev libclang-common-22-dev liblld-22-dev
    lld-22 libpolly-22-dev)
else()
  weft_need_llvm_file(${LLVM_LIBRARY_DIR}/libclangCodeGen.a libclang-22-dev)
  weft_need_llvm_file(${LLVM_LIBRARY_DIR}/clang/22/include/opencl-c-base.h libclang-common-22-dev)
  weft_need_llvm_file(${LLVM_LIBRARY_DIR}/liblldELF.a liblld-22-dev)
  if(NOT CMAKE_CROSSCOMPILING)
    weft_need_llvm_file(${LLVM_TOOLS_BINARY_DIR}/ld.lld lld-22)
  endif()
  if(TARGET Polly)
    weft_need_llvm_file(${LLVM_LIBRARY_DIR}/libPolly.a libpolly-22-dev)
  endif()
  if(LLVM_ENABLE_ZLIB)
    weft_need(ZLIB_FOUND zlib1g-dev)
  endif()
  if(LLVM_ENABLE_ZSTD)
    weft_need(zstd_FOUND libzstd-dev)
  endif()
endif()

if(missing_packages)
  list(JOIN missing_packages " " names)
  # The leading space keeps CMake from wrapping the line.
  message(FATAL_ERROR " Building Weft needs the Debian packages ${names}, "
    "or their equivalents, or the conda environment of environment.yml.")
endif()
