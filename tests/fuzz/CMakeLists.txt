# libFuzzer targets for the parsers that run inside the host. They need Clang, so they are compiled
# apart from the rest. The tests run each briefly; for longer, run build/tests/fuzz/fuzz-NAME.

if(WEFT_SANITIZE)
  return()
endif()
find_program(FUZZ_COMPILER clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

set(options_sources options)
set(binary_sources binary signature record digest)
file(GLOB headers ${PROJECT_SOURCE_DIR}/src/protocol/*.h)

foreach(name options binary)
  list(TRANSFORM ${name}_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/protocol/\\0.c"
    OUTPUT_VARIABLE sources)
  list(APPEND sources ${PROJECT_SOURCE_DIR}/src/base/bytes.c ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c)
  add_custom_command(OUTPUT fuzz-${name} DEPENDS ${sources} ${headers} VERBATIM
    COMMAND ${FUZZ_COMPILER} -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
      -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include ${sources}
      -o fuzz-${name})
  add_custom_target(weft-fuzz-${name} ALL DEPENDS fuzz-${name})
  add_test(NAME fuzz/${name} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/fuzz-${name} -seed=1 -runs=30000)
endforeach()

# Never built: it tells the linters and editors how these files are compiled.
add_library(weft-fuzz-sources OBJECT EXCLUDE_FROM_ALL options.c binary.c)
