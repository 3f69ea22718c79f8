# Defines `weft-llvm`, the static libraries of LLVM 22. A static compiler starts about 20 ms
# sooner than one linked to the shared libraries, and needs no LLVM on the user's machine.

if(CMAKE_CROSSCOMPILING) # the linker, Clang and FileCheck run on this machine
  string(REPLACE "${CMAKE_SYSROOT}" "" LLVM_TOOLS_BINARY_DIR ${LLVM_TOOLS_BINARY_DIR})
endif()

option(WEFT_STANDALONE "Link the compiler for shipping: small, and with zlib and zstd in it" OFF)
if(WEFT_STANDALONE)
  find_library(ZLIB_ARCHIVE libz.a REQUIRED)
  find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
  get_target_property(libraries LLVMSupport INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM libraries REPLACE "^ZLIB::.*" ${ZLIB_ARCHIVE})
  list(TRANSFORM libraries REPLACE "^zstd::.*" ${ZSTD_ARCHIVE})
  set_target_properties(LLVMSupport PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
endif()

llvm_map_components_to_libnames(llvm_libraries
  analysis bitreader bitwriter core irreader linker object passes target transformutils
  X86CodeGen X86AsmParser AArch64CodeGen AArch64AsmParser)

add_library(weft-llvm INTERFACE)
target_include_directories(weft-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(weft-llvm INTERFACE ${llvm_libraries})
target_link_options(weft-llvm INTERFACE
  -B${LLVM_TOOLS_BINARY_DIR} -fuse-ld=lld -no-pie LINKER:--gc-sections)
