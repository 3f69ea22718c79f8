# Each kernel file here states what the back end must make of it: see `check`.
if(NOT TARGET weft-codegen)
  return()
endif()

set(file_check ${LLVM_TOOLS_BINARY_DIR}/FileCheck)
if(EXISTS ${LLVM_INSTALL_PREFIX}/libexec/llvm/FileCheck) # conda-forge's place
  set(file_check ${LLVM_INSTALL_PREFIX}/libexec/llvm/FileCheck)
endif()

file(GLOB kernels CONFIGURE_DEPENDS *.cl)
foreach(kernel ${kernels})
  get_filename_component(name ${kernel} NAME_WE)
  weft_add_test(ir/${name} ${CMAKE_CURRENT_SOURCE_DIR}/check
    $<TARGET_FILE:weft-compiler> ${file_check} ${kernel})
endforeach()

weft_add_test(ir/every_instruction_set ${CMAKE_CURRENT_SOURCE_DIR}/compile-all
  $<TARGET_FILE:weft-compiler> ${PROJECT_SOURCE_DIR}/bench/kernels)
