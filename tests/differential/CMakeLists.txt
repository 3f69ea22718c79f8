if(WEFT_SANITIZE)
  return()
endif()

weft_sources(sources .)
add_executable(weft-differential ${sources})
target_include_directories(weft-differential PRIVATE ..)
target_link_libraries(weft-differential PRIVATE example-host weft-base m)
add_dependencies(weft-differential weft)

weft_add_test(differential/quick weft-differential --count 100)
