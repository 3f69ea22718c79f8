if(WEFT_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(bench-faults MODULE faults.c)
target_link_libraries(bench-faults PRIVATE ${CMAKE_DL_LIBS})
weft_add_test(bench/suites
  ${CMAKE_CURRENT_SOURCE_DIR}/suites.py ${PROJECT_BINARY_DIR} $<TARGET_FILE:bench-faults>)
weft_add_test(bench/rewrites ${CMAKE_CURRENT_SOURCE_DIR}/rewrites.py ${PROJECT_BINARY_DIR})
