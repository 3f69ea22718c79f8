weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})

# Each topic also runs on the reference executor, and under both checkers, which must find nothing.
foreach(topic enqueue pipes)
  set(run ${CMAKE_COMMAND} -E env)
  set(program $<TARGET_FILE:test-device_side-${topic}>)
  weft_add_test(device_side/${topic}/reference ${run} WEFT_EXECUTOR=reference ${program})
  weft_add_test(device_side/${topic}/checked ${run} WEFT_CHECK=1 ${program})
  weft_add_test(device_side/${topic}/races ${run} WEFT_CHECK=race ${program})
endforeach()

# The long chain makes 100,000 fibres, and each is costly under ThreadSanitizer.
if(WEFT_SANITIZE STREQUAL thread)
  set_tests_properties(device_side/enqueue/reference device_side/enqueue/races
    PROPERTIES DISABLED TRUE)
endif()
