weft_sources(sources .)
add_library(weft-base STATIC ${sources})
set_target_properties(weft-base PROPERTIES POSITION_INDEPENDENT_CODE ON)
