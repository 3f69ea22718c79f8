# A cross build borrows from an ordinary build of the same source, whose compiler is WEFT_COMPILER.
# It takes the built-in library, which is the same for every CPU, and its tests use that compiler,
# which generates code for any CPU and needs no emulator.

if(NOT CMAKE_CROSSCOMPILING)
  return()
endif()

cmake_path(GET WEFT_COMPILER PARENT_PATH native_build)
set(WEFT_NATIVE_LIBRARY ${native_build}/kernels/library.pack)
if(NOT EXISTS ${WEFT_NATIVE_LIBRARY})
  message(FATAL_ERROR "A cross build needs ${WEFT_NATIVE_LIBRARY}. "
    "Run scripts/build first, or name another build's weft-compiler in -DWEFT_COMPILER.")
endif()
file(CREATE_LINK ${WEFT_COMPILER} ${PROJECT_BINARY_DIR}/weft-compiler SYMBOLIC)
