# The sweep tests generated code, which sanitizers do not see.
if(WEFT_SANITIZE)
  return()
endif()

weft_sources(sources .)
add_executable(test-math-accuracy ${sources})
target_link_libraries(test-math-accuracy PRIVATE weft-test-support)
add_dependencies(test-math-accuracy weft)

# A forced width gives these small launches the fully optimised code.
weft_add_test(math/scalar ${CMAKE_COMMAND} -E env WEFT_WIDTH=16
  $<TARGET_FILE:test-math-accuracy> scalar)
weft_add_test(math/vector test-math-accuracy vector)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Takes the library's other paths: no FMA, no F16C and no AVX-512.
  weft_add_test(math/sse2 ${CMAKE_COMMAND} -E env WEFT_CPU=sse2
    $<TARGET_FILE:test-math-accuracy> scalar)
endif()
