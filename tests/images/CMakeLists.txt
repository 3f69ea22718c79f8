weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})

# Launches as small as these would not earn vector code.
weft_add_test(images/sampling/vector ${CMAKE_COMMAND} -E env WEFT_WIDTH=8
  $<TARGET_FILE:test-images-sampling>)
weft_add_test(images/kernels/reference ${CMAKE_COMMAND} -E env WEFT_EXECUTOR=reference
  $<TARGET_FILE:test-images-kernels>)
