if(NOT TARGET weft-codegen)
  return()
endif()

weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})

# Every x86 CPU can run this, and it takes the paths for CPUs without masks or gathers.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  weft_add_test(vectoriser/transformations/sse2
    ${CMAKE_COMMAND} -E env WEFT_CPU=sse2 $<TARGET_FILE:test-vectoriser-transformations>)
endif()

# Left to itself, the driver would run these short launches on quick code.
weft_add_test(vectoriser/long_code/full
  ${CMAKE_COMMAND} -E env WEFT_CODE=full $<TARGET_FILE:test-vectoriser-long_code>)
