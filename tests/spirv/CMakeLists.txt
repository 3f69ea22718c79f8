# The tests assemble their small modules as they run. kernels.cl goes through Clang's SPIR-V target,
# plain and optimised.

find_program(SPIRV_ASSEMBLER spirv-as REQUIRED)
find_program(SPIRV_COMPILER clang-22 REQUIRED)

set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl)
foreach(level 0 2)
  add_custom_command(OUTPUT kernels-O${level}.spv DEPENDS ${source} VERBATIM
    COMMAND ${SPIRV_COMPILER} --target=spirv64v1.4 -cl-std=CL1.2 -O${level} -c ${source}
      -o kernels-O${level}.spv)
endforeach()
add_custom_target(weft-spirv-modules DEPENDS kernels-O0.spv kernels-O2.spv)

add_compile_definitions(SPIRV_ASSEMBLER="${SPIRV_ASSEMBLER}")
weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})
add_dependencies(test-spirv-compiled weft-spirv-modules)
