# weft-compiler. The driver library looks for it in its own folder.

llvm_map_components_to_libnames(llvm_libraries_of_lld debuginfodwarf dtlto lto option)

weft_sources(sources . ../frontend ../frontend/spirv)
add_executable(weft-compiler ${sources})
target_link_libraries(weft-compiler PRIVATE weft-codegen weft-clang ${SPIRV_TOOLS_LIBRARY}
  ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a ${llvm_libraries_of_lld})
set_target_properties(weft-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CMAKE_CROSSCOMPILING) # see cmake/Cross.cmake
  set_target_properties(weft-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# Binding to the shared C++ library would add to the time of every start. A shared SPIRV-Tools
# brings its own, which must not see this one.
target_link_options(weft-compiler PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)

if(WEFT_STANDALONE)
  target_link_options(weft-compiler PRIVATE
    LINKER:--icf=all,-O2,-T,${CMAKE_CURRENT_SOURCE_DIR}/no_unwinding.ld)
endif()

# lld initialises every target that LLVM was built with. Linking them all would double the program.
set(other_targets ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM other_targets X86 AArch64)
foreach(name ${other_targets})
  foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser)
    target_link_options(weft-compiler PRIVATE
      LINKER:--defsym=LLVMInitialize${name}${part}=lld_skip_target)
  endforeach()
endforeach()
