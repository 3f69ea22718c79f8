# libFuzzer targets for the parsers of what applications pass in. They need Clang, so they are
# compiled apart from the rest. The tests run each briefly; for longer, run
# build/tests/fuzz/fuzz-NAME.

if(WEFT_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_program(FUZZ_COMPILER clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

# SOURCES are patterns under src/, without their ".c". FLAGS go to Clang, and RUN to the test.
function(weft_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;FLAGS;RUN")
  list(TRANSFORM fuzzer_SOURCES REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/\\0.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources ${patterns} ${PROJECT_SOURCE_DIR}/src/base/bytes.c
    ${PROJECT_SOURCE_DIR}/src/base/text.c ${name}.c)
  list(TRANSFORM patterns REPLACE "[^/]+$" "*.h")
  file(GLOB headers ${patterns})
  add_custom_command(OUTPUT fuzz-${name} DEPENDS ${sources} ${headers} VERBATIM
    COMMAND ${FUZZ_COMPILER} -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
      -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include ${sources}
      ${fuzzer_FLAGS} -o fuzz-${name})
  add_custom_target(weft-fuzz-${name} ALL DEPENDS fuzz-${name})
  add_test(NAME fuzz/${name} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/fuzz-${name} -seed=1 ${fuzzer_RUN})
endfunction()

weft_add_fuzzer(options SOURCES protocol/options RUN -runs=30000)
weft_add_fuzzer(binary SOURCES protocol/binary protocol/signature protocol/record protocol/digest
  protocol/variables RUN -runs=30000)

find_program(SPIRV_ASSEMBLER spirv-as REQUIRED)
add_custom_command(OUTPUT seed.spv DEPENDS seed.cl VERBATIM
  COMMAND ${FUZZ_COMPILER} --target=spirv64v1.4 -cl-std=CL2.0 -O2
    -c ${CMAKE_CURRENT_SOURCE_DIR}/seed.cl -o seed.spv)
add_custom_command(OUTPUT sycl.spv DEPENDS sycl.spvasm VERBATIM
  COMMAND ${SPIRV_ASSEMBLER} --target-env spv1.5 ${CMAKE_CURRENT_SOURCE_DIR}/sycl.spvasm -o sycl.spv)
add_custom_target(weft-fuzz-seed DEPENDS seed.spv sycl.spv)

# A seed that the reader refused would take the fuzzer nowhere.
add_test(NAME fuzz/sycl-seed COMMAND weft-compiler --emit front-end sycl.spv)

set(modules ${PROJECT_BINARY_DIR}/tests/spirv/kernels)
weft_add_fuzzer(spirv
  SOURCES compiler/frontend/spirv/* compiler/frontend/job compiler/ir/query
    runtime/build/il protocol/spirv_support
    protocol/capabilities base/arena base/map base/vector
  FLAGS -O0 -isystem ${LLVM_INCLUDE_DIRS} ${SPIRV_TOOLS_LIBRARY} -L${LLVM_LIBRARY_DIR} -lLLVM
  RUN -runs=300 -seed_inputs=${modules}-O0.spv,${modules}-O2.spv,seed.spv,sycl.spv)
add_dependencies(weft-fuzz-spirv weft-spirv-modules weft-fuzz-seed)

# Never built: it tells the linters and editors how these files are compiled.
add_library(weft-fuzz-sources OBJECT EXCLUDE_FROM_ALL options.c binary.c spirv.c)
target_include_directories(weft-fuzz-sources SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
