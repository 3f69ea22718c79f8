# The pool alone, on a pretended machine, with every atomic operation counted.

# The meter's lock would hide every race.
if(WEFT_SANITIZE STREQUAL thread)
  return()
endif()

set(runtime ${PROJECT_SOURCE_DIR}/src/runtime)
weft_sources(pool ${runtime}/pool)
foreach(name cgroup fork lock machine pages thread topology trace)
  list(APPEND pool ${runtime}/host/${name}.c)
endforeach()
add_library(weft-counted-pool OBJECT ${pool})
target_compile_options(weft-counted-pool PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/counted.h)
set_target_properties(weft-counted-pool PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(test-contention launches.c machine.c meter.c)
target_link_libraries(test-contention PRIVATE weft-counted-pool weft-protocol weft-test-support)
target_link_options(test-contention PRIVATE
  LINKER:--wrap=clock_gettime,--wrap=aligned_alloc,--wrap=futex_wake_all)
weft_add_test(contention/launches test-contention)
set_tests_properties(contention/launches PROPERTIES RUN_SERIAL ON)
