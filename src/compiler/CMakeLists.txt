add_subdirectory(frontend/clang)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(packer)
endif()
add_subdirectory(program)

weft_sources(sources ir lower races shape canonical simd group loops backend)
add_library(weft-codegen STATIC ${sources})
target_link_libraries(weft-codegen PUBLIC weft-library weft-protocol weft-llvm)
target_link_options(weft-codegen INTERFACE LINKER:--wrap=open) # see backend/link.c
