if(WEFT_SANITIZE)
  return()
endif()

add_library(cli-crashing-driver MODULE crashing_driver.c)
add_library(cli-empty-loader MODULE empty_loader.c)
foreach(topic usage run compile cache doctor install sources text)
  weft_add_test(cli/${topic}
    ${CMAKE_CURRENT_SOURCE_DIR}/${topic}.sh $<TARGET_FILE:weft-cli> $<TARGET_FILE:cli-crashing-driver>
    $<TARGET_FILE:cli-empty-loader>)
endforeach()
