weft_add_test_programs(${CMAKE_CURRENT_SOURCE_DIR})

add_library(test-launch-plugin MODULE support/plugin.c)
add_dependencies(test-launch-variants test-launch-plugin)
target_compile_definitions(test-launch-variants PRIVATE
  PLUGIN_PATH="$<TARGET_FILE:test-launch-plugin>")
target_link_options(test-launch-variants PRIVATE LINKER:--export-dynamic-symbol=plugin_is_starting)

# These topics also run on the reference executor, and on full code, which launches as small as
# theirs would not earn.
foreach(topic ndrange printf shapes)
  set(program $<TARGET_FILE:test-launch-${topic}>)
  weft_add_test(launch/${topic}/reference ${CMAKE_COMMAND} -E env WEFT_EXECUTOR=reference ${program})
  weft_add_test(launch/${topic}/vector ${CMAKE_COMMAND} -E env WEFT_WIDTH=8 ${program})
endforeach()

# ThreadSanitizer takes half a minute over a million launches, and over thousands of fibres.
if(WEFT_SANITIZE STREQUAL thread)
  set_tests_properties(launch/limits launch/ndrange/reference PROPERTIES DISABLED TRUE)
endif()
