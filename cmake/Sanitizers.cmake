# -DWEFT_SANITIZE=address,undefined (or thread) builds the driver and its tests with sanitizers.
# Such a build makes no compiler: it borrows WEFT_COMPILER, the weft-compiler of an ordinary build.

set(WEFT_SANITIZE "" CACHE STRING "Sanitizers for the driver and its tests, as for -fsanitize")
set(WEFT_COMPILER ${PROJECT_SOURCE_DIR}/build/weft-compiler CACHE FILEPATH
  "The compiler that a sanitized build uses")

if(WEFT_SANITIZE)
  add_compile_options(-fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -g)
  add_compile_definitions(WEFT_VERIFY_EVERY_PASS)
  add_link_options(-fsanitize=${WEFT_SANITIZE})
  file(CREATE_LINK ${WEFT_COMPILER} ${PROJECT_BINARY_DIR}/weft-compiler SYMBOLIC)
endif()
