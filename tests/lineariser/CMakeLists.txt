if(NOT TARGET weft-codegen)
  return()
endif()

weft_sources(sources .)
add_executable(weft-all-graphs ${sources})
target_include_directories(weft-all-graphs PRIVATE ..)
target_link_libraries(weft-all-graphs PRIVATE weft-codegen)

if(CMAKE_CROSSCOMPILING) # an emulator has time for no more
  weft_add_test(lineariser/four_blocks weft-all-graphs --blocks 4 --every-effect)
  return()
endif()
weft_add_test(lineariser/five_blocks weft-all-graphs --blocks 5 --every-effect)
weft_add_test(lineariser/six_blocks_without_loops weft-all-graphs --blocks 6 --acyclic --every-effect)
