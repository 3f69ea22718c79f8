if(WEFT_SANITIZE)
  return()
endif()

add_executable(trace-workload workload.c)
target_compile_definitions(trace-workload PRIVATE SPIRV_ASSEMBLER="spirv-as")
target_link_libraries(trace-workload PRIVATE weft-test-support)
weft_add_test(trace/reports
  python3 ${CMAKE_CURRENT_SOURCE_DIR}/reports.py $<TARGET_FILE:weft-cli> $<TARGET_FILE:trace-workload>)
