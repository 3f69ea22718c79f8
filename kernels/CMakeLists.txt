# Packs each OpenCL C file on its own, merges the results, and wraps them in `weft-library`.

function(weft_embed_library archive)
  add_library(weft-library STATIC embed.c)
  set_source_files_properties(embed.c PROPERTIES
    OBJECT_DEPENDS ${archive} COMPILE_DEFINITIONS LIBRARY_ARCHIVE_PATH="${archive}")
endfunction()

if(CMAKE_CROSSCOMPILING)
  weft_embed_library(${WEFT_NATIVE_LIBRARY})
  return()
endif()

# Whoever builds through ccache wants this cached too.
set(default_cache "")
if(CMAKE_C_COMPILER_LAUNCHER MATCHES ccache AND DEFINED ENV{HOME})
  set(default_cache $ENV{HOME}/.cache/weft-build)
endif()
set(WEFT_LIBRARY_CACHE "${default_cache}" CACHE PATH
  "Where build trees share compiled files of the built-in library; empty for nowhere")

set(script ${PROJECT_SOURCE_DIR}/cmake/PackLibraryFile.cmake)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
set(parts)
foreach(source ${sources})
  set(part ${CMAKE_CURRENT_BINARY_DIR}/${source}.pack)
  list(APPEND parts ${part})
  add_custom_command(OUTPUT ${part}
    COMMAND ${CMAKE_COMMAND} -DPACKER=$<TARGET_FILE:weft-packer> -DROOT=${PROJECT_SOURCE_DIR}
      -DSOURCE=${source} -DOUTPUT=${part} -DLLVM_VERSION=${LLVM_PACKAGE_VERSION}
      -DSHARED=${WEFT_LIBRARY_CACHE} -P ${script}
    DEPENDS ${source} ${script} weft-packer
    DEPFILE ${part}.d
    COMMENT "Packing kernels/${source}"
    VERBATIM)
endforeach()

set(archive ${CMAKE_CURRENT_BINARY_DIR}/library.pack)
add_custom_command(OUTPUT ${archive}
  COMMAND weft-packer merge ${archive} ${parts}
  DEPENDS ${parts} weft-packer
  COMMENT "Merging the built-in library"
  VERBATIM)
weft_embed_library(${archive})
