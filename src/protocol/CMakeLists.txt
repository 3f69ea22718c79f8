weft_sources(sources .)
add_library(weft-protocol STATIC ${sources})
set_target_properties(weft-protocol PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(weft-protocol PUBLIC weft-base weft-isa)
