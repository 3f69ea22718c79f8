# Each example checks its own result, so each is also a test.

find_package(OpenCL REQUIRED)

add_library(example-host STATIC support/host.c)
target_include_directories(example-host PUBLIC .)
target_compile_definitions(example-host PUBLIC
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(example-host PUBLIC OpenCL::OpenCL)

# Never built: it tells the linters how the packages' trials compile this file.
add_library(package-trial OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/packaging/trial.c)
target_link_libraries(package-trial PRIVATE example-host)

if(WEFT_SANITIZE)
  return()
endif()

weft_sources(programs .)
foreach(program ${programs})
  get_filename_component(name ${program} NAME_WE)
  add_executable(example-${name} ${program})
  target_link_libraries(example-${name} PRIVATE example-host)
  target_compile_definitions(example-${name} PRIVATE EXAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  set_target_properties(example-${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()

# Besides succeeding, an example must print what is expected, and nothing on standard error.
function(weft_add_example name expected)
  weft_add_test(examples/${name} ${PROJECT_SOURCE_DIR}/tests/expect-output ${expected} ${ARGN})
endfunction()

weft_add_example(vector_add "All sums are right" $<TARGET_FILE:example-vector_add>)
weft_add_example(grid "30 31 32 33" $<TARGET_FILE:example-grid>)
weft_add_example(binary_save "Saved" $<TARGET_FILE:example-binary> save cube.bin)
weft_add_example(binary_run "1 8 27 64" $<TARGET_FILE:example-binary> run cube.bin)
set_tests_properties(examples/binary_save PROPERTIES FIXTURES_SETUP saved_binary)
set_tests_properties(examples/binary_run PROPERTIES FIXTURES_REQUIRED saved_binary)
weft_add_example(histogram "All 1024 bins are right" $<TARGET_FILE:example-histogram>)
weft_add_example(headers "With -I: 42" $<TARGET_FILE:example-headers>)
weft_add_example(events "The callback saw CL_COMPLETE" $<TARGET_FILE:example-events>)
weft_add_example(printf "item 3: 1.50,3.00 stdout" $<TARGET_FILE:example-printf>)
weft_add_example(wants_gpu_on_cpu "No GPU" $<TARGET_FILE:example-wants_gpu>)
weft_add_example(wants_gpu "A GPU computed 42"
  env WEFT_DEVICE_TYPE=gpu $<TARGET_FILE:example-wants_gpu>)

weft_add_test(examples/all_platforms
  ${PROJECT_SOURCE_DIR}/tests/other-drivers $<TARGET_FILE:example-all_platforms> libpocl.so.2)
set_tests_properties(examples/all_platforms PROPERTIES SKIP_RETURN_CODE 77)

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(example-stencil mpi/stencil.c)
  target_link_libraries(example-stencil PRIVATE example-host MPI::MPI_C)
  set_target_properties(example-stencil PROPERTIES OUTPUT_NAME stencil)
  weft_add_test(examples/stencil ${PROJECT_SOURCE_DIR}/tests/mpi-ranks $<TARGET_FILE:example-stencil>)
endif()
