# weft-codegen embeds the library, so the packer cannot link to it.
weft_sources(sources .)
add_executable(weft-packer ${sources} ../ir/query.c)
target_link_libraries(weft-packer PRIVATE weft-base weft-clang)
