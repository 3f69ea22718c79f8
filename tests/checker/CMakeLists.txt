# The host is an ordinary OpenCL program, so that other checkers can run the cases too.
add_executable(checker-host host.c)
target_link_libraries(checker-host PRIVATE OpenCL::OpenCL)
add_dependencies(checker-host weft)

foreach(mode check lanes race spirv)
  weft_add_test(checker/${mode}
    python3 ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${mode} --host $<TARGET_FILE:checker-host>)
endforeach()
weft_add_test(checker/loops python3 ${CMAKE_CURRENT_SOURCE_DIR}/loops.py $<TARGET_FILE:checker-host>)
