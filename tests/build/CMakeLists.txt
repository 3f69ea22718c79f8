weft_sources(sources support)
add_library(weft-test-build-support STATIC ${sources})
target_link_libraries(weft-test-build-support PUBLIC weft-test-support weft-protocol)

link_libraries(weft-test-build-support)
weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})
