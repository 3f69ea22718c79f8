add_library(weft-test-lanes STATIC support/lanes.c)
target_link_libraries(weft-test-lanes PUBLIC weft-test-support)
link_libraries(weft-test-lanes)
weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})

# Without instructions for half, rounding or fused multiply-add, quite different code runs.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(topic conversions geometric)
    weft_add_test(builtins/${topic}-sse2
      ${CMAKE_COMMAND} -E env WEFT_CPU=sse2 $<TARGET_FILE:test-builtins-${topic}>)
  endforeach()
endif()
