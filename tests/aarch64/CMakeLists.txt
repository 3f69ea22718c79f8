if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})
endif()
