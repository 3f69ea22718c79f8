# weft-compiler. The driver library looks for it in its own folder.

llvm_map_components_to_libnames(llvm_libraries_of_lld debuginfodwarf dtlto lto option)

find_library(SPIRV_TOOLS_LIBRARY libSPIRV-Tools.a REQUIRED)

weft_sources(sources . ../frontend ../frontend/spirv)
add_executable(weft-compiler ${sources})
target_link_libraries(weft-compiler PRIVATE weft-codegen weft-clang ${SPIRV_TOOLS_LIBRARY}
  ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a ${llvm_libraries_of_lld})
set_target_properties(weft-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(CMAKE_CROSSCOMPILING) # see cmake/Cross.cmake
  set_target_properties(weft-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# Binding to the shared C++ library would add to the time of every start.
target_link_options(weft-compiler PRIVATE -static-libstdc++ -static-libgcc)

# lld initialises every target that LLVM was built with. Linking them all would double the program.
set(other_targets ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM other_targets X86 AArch64)
foreach(name ${other_targets})
  foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser)
    target_link_options(weft-compiler PRIVATE
      LINKER:--defsym=LLVMInitialize${name}${part}=lld_skip_target)
  endforeach()
endforeach()
