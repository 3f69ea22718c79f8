# -DWEFT_SANITIZE=address,undefined (or thread) builds the driver and its tests with sanitizers.
# Such a build borrows WEFT_COMPILER, the weft-compiler of an ordinary build. With
# -DWEFT_SANITIZE_COMPILER=ON it makes its own, and borrows only that build's built-in library.

set(WEFT_SANITIZE "" CACHE STRING "Sanitizers for the driver and its tests, as for -fsanitize")
set(WEFT_COMPILER ${PROJECT_SOURCE_DIR}/build/weft-compiler CACHE FILEPATH
  "The compiler that a sanitized or cross build uses")
option(WEFT_SANITIZE_COMPILER "Also build the compiler with the sanitizers" OFF)

if(NOT WEFT_SANITIZE)
  return()
endif()

# The C++ bridges stay as they are: LLVM's inline code would poison memory that its libraries use.
set(options -fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${options}>")
add_compile_definitions(WEFT_VERIFY_EVERY_PASS)
add_link_options(-fsanitize=${WEFT_SANITIZE})

if(WEFT_SANITIZE_COMPILER)
  get_filename_component(ordinary_build ${WEFT_COMPILER} DIRECTORY)
  add_library(weft-library STATIC IMPORTED)
  set_target_properties(weft-library PROPERTIES
    IMPORTED_LOCATION ${ordinary_build}/kernels/libweft-library.a)
else()
  file(CREATE_LINK ${WEFT_COMPILER} ${PROJECT_BINARY_DIR}/weft-compiler SYMBOLIC)
endif()
