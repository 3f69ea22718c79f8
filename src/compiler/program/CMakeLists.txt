# weft-compiler. The driver library looks for it in its own folder.

llvm_map_components_to_libnames(llvm_libraries_of_lld debuginfodwarf lto option)

weft_sources(sources . ../frontend)
add_executable(weft-compiler ${sources})
target_link_libraries(weft-compiler PRIVATE weft-codegen weft-clang
  ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a ${llvm_libraries_of_lld})
set_target_properties(weft-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
