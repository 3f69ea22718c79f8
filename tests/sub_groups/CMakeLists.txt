weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})

# Launches as small as these get quick code unless a width is forced, which sub-groups then ignore.
foreach(topic khronos progress)
  set(program $<TARGET_FILE:test-sub_groups-${topic}>)
  weft_add_test(sub_groups/${topic}/reference
    ${CMAKE_COMMAND} -E env WEFT_EXECUTOR=reference ${program})
  weft_add_test(sub_groups/${topic}/full ${CMAKE_COMMAND} -E env WEFT_WIDTH=1 ${program})
endforeach()
