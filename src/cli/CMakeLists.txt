# The `weft` command. It shares the driver's knowledge of the cache, and reaches the rest of the
# driver as any program does.

file(RELATIVE_PATH installed_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/weft)

weft_sources(sources .)
add_executable(weft-cli ${sources} ${PROJECT_SOURCE_DIR}/src/runtime/build/cache_folder.c)
target_compile_definitions(weft-cli PRIVATE
  WEFT_VERSION="${PROJECT_VERSION}" WEFT_INSTALLED_FOLDER="${installed_folder}")
target_link_libraries(weft-cli PRIVATE weft-base)
set_target_properties(weft-cli PROPERTIES
  OUTPUT_NAME weft RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(weft-relay MODULE ${PROJECT_SOURCE_DIR}/icd/relay.c)
set_target_properties(weft-relay PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(weft-cli weft-relay)
