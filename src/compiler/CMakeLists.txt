add_subdirectory(frontend/clang)

weft_sources(sources ir lower shape simd group backend)
add_library(weft-codegen STATIC ${sources})
target_link_libraries(weft-codegen PUBLIC weft-protocol weft-llvm)
