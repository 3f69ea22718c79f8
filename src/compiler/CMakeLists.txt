add_subdirectory(frontend/clang)
add_subdirectory(packer)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/backend/pipeline.c)
  add_subdirectory(program)
endif()

weft_sources(sources ir lower shape simd group backend)
add_library(weft-codegen STATIC ${sources})
target_link_libraries(weft-codegen PUBLIC weft-library weft-protocol weft-llvm)
