foreach(program faults races subject)
  add_executable(test-tools-${program} ${program}.c)
  target_link_libraries(test-tools-${program} PRIVATE weft-test-support)
  add_dependencies(test-tools-${program} weft)
endforeach()
weft_add_test(tools/faults test-tools-faults)
weft_add_test(tools/faults_in_lanes env WEFT_WIDTH=8 $<TARGET_FILE:test-tools-faults>)
weft_add_test(tools/races test-tools-races)

if(WEFT_SANITIZE)
  return()
endif()
weft_add_test(tools/exit_code ${CMAKE_CURRENT_SOURCE_DIR}/exit_code.sh $<TARGET_FILE:weft-cli>
  $<TARGET_FILE:test-tools-subject>)
weft_add_test(tools/report ${CMAKE_CURRENT_SOURCE_DIR}/report.sh $<TARGET_FILE:weft-cli>)

# Each is skipped where its tool is missing or may not attach.
foreach(tool gdb perf)
  weft_add_test(tools/${tool} ${CMAKE_CURRENT_SOURCE_DIR}/${tool}.sh $<TARGET_FILE:test-tools-subject>)
  set_tests_properties(tools/${tool} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
