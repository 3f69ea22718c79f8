if(WEFT_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_package(Threads REQUIRED)

weft_sources(sources harness cases)
add_executable(weft-bench ${sources})
target_include_directories(weft-bench PRIVATE .)
target_compile_definitions(weft-bench PRIVATE BENCH_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
target_link_libraries(weft-bench PRIVATE example-host Threads::Threads m ${CMAKE_DL_LIBS})

# The native loops stand for what this machine can do.
set_source_files_properties(cases/native.c PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")

add_executable(weft-bench-tiny tiny_program.c)
target_link_libraries(weft-bench-tiny PRIVATE example-host)

weft_sources(sources probe)
add_library(weft-bench-probe MODULE ${sources})
target_include_directories(weft-bench-probe PRIVATE .)
target_compile_definitions(weft-bench-probe PRIVATE
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(weft-bench-probe PRIVATE Threads::Threads)

weft_sources(sources large)
add_executable(weft-bench-large ${sources} harness/data.c harness/measure.c)
target_include_directories(weft-bench-large PRIVATE .)
target_link_libraries(weft-bench-large PRIVATE example-host m)

add_dependencies(weft-bench weft-bench-probe weft-bench-large)
