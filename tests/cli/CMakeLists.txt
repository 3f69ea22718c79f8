if(WEFT_SANITIZE)
  return()
endif()
weft_add_test(cli/weft ${CMAKE_CURRENT_SOURCE_DIR}/weft.sh $<TARGET_FILE:weft-cli>)
