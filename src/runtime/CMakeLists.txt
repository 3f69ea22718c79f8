# libweft.so, the driver that the ICD loader opens, and build/vendors/weft.icd, which names it.

weft_sources(sources host pool build variants shadow core output reference queue api)
add_library(weft SHARED ${sources})
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft PRIVATE weft-protocol ${LIBFFI_LIBRARY})

# Programs key their caches of binaries on CL_DRIVER_VERSION, so it must change with the code.
set(revision ${CMAKE_CURRENT_BINARY_DIR}/generated/runtime/api/revision.h)
add_custom_target(weft-revision BYPRODUCTS ${revision}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${revision}
    -P ${PROJECT_SOURCE_DIR}/cmake/Revision.cmake)
add_dependencies(weft weft-revision)
target_include_directories(weft PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# The driver opens SLEEF in its own folder.
file(CREATE_LINK ${SLEEF_LIBRARY} ${PROJECT_BINARY_DIR}/libsleef.so.3 SYMBOLIC)

# -Bsymbolic: the exported entry points share their names with the loader's.
# nodelete: workers and exit handlers may outlive the loader's dlclose.
set(exports ${PROJECT_SOURCE_DIR}/icd/exports.map)
target_link_options(weft PRIVATE
  LINKER:--version-script=${exports},-Bsymbolic,-z,defs,-z,nodelete,--gc-sections)
set_target_properties(weft PROPERTIES
  LINK_DEPENDS ${exports} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/weft.icd CONTENT "$<TARGET_FILE:weft>\n")
