weft_sources(sources .)
add_executable(weft-packer ${sources})
target_link_libraries(weft-packer PRIVATE weft-base weft-clang)
