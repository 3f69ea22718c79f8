if(NOT TARGET weft-codegen)
  return()
endif()

weft_sources(sources .)
add_executable(weft-differential ${sources})
target_include_directories(weft-differential PRIVATE ..)
target_link_libraries(weft-differential PRIVATE example-host weft-base m)
add_dependencies(weft-differential weft)

weft_add_test(differential/every_width weft-differential --count 30)
weft_add_test(differential/many_kernels weft-differential --seed 31 --count 150 --rotate)
weft_add_test(differential/no_false_reports
  weft-differential --seed 181 --count 40 --portable --size small WEFT_CHECK=1 WEFT_CHECK=race)
weft_add_test(differential/checked_full_code env WEFT_CHECK=1
  $<TARGET_FILE:weft-differential> --seed 221 --count 40 --portable --size small WEFT_CODE=full)
weft_add_test(differential/item_loops
  weft-differential --seed 300 --count 400 --item-loops --size small WEFT_CODE=full)
weft_add_test(differential/themes
  weft-differential --seed 1000 --count 800 --theme any --rotate --size small
  WEFT_CODE=full WEFT_SCHEDULE=1 WEFT_SCHEDULE=2 WEFT_SCHEDULE=3)
